package java.joust;

import java.util.function.IntConsumer;

/**
 * The state and the static methods that the mutant schema and JaCoCo's probes use.
 *
 * <p>A <em>site</em> is a numbered event in an instrumented class: a mutated instruction is reached, or a mutant
 * infects the run there.
 *
 * <p>This class is on the boot class path and in a {@code java} package, because no class loader can define such a
 * class again. So code that a test reloads, as EvoSuite's tests do, still reports here.
 */
public final class Probes {
    public static final int NO_MUTANT = -1;

    /** The mutant that is switched on. */
    public static int activeMutant = NO_MUTANT;
    /** JaCoCo's probes for each class under test. A class that is loaded twice uses the same array. */
    public static boolean[][] coverage;
    /** For each site, whether it was reached since this array was last cleared. */
    public static boolean[] reached;
    /** Called when a site is reached that is not yet marked in {@link #reached}. */
    public static IntConsumer siteListener;

    private Probes() {}

    /** Notes that a site is reached, and says which mutant to run there. */
    public static int reach(int site) {
        if (!reached[site]) {
            report(site);
        }
        return activeMutant;
    }

    private static void report(int site) {
        siteListener.accept(site);
        reached[site] = true;
    }

    /** This and the methods below are the infection checks. Each reports its site if its condition holds. */
    public static void reportIfSame(int a, int b, int site) {
        if (a == b && !reached[site]) {
            report(site);
        }
    }

    public static void reportUnlessSame(int a, int b, int site) {
        if (a != b && !reached[site]) {
            report(site);
        }
    }

    public static void reportUnlessSame(long a, long b, int site) {
        if (a != b && !reached[site]) {
            report(site);
        }
    }

    public static void reportUnlessSame(float a, float b, int site) {
        reportUnlessSame(Float.floatToRawIntBits(a), Float.floatToRawIntBits(b), site);
    }

    public static void reportUnlessSame(double a, double b, int site) {
        reportUnlessSame(Double.doubleToRawLongBits(a), Double.doubleToRawLongBits(b), site);
    }

    public static void reportUnlessSame(Object a, Object b, int site) {
        if (a != b && !reached[site]) {
            report(site);
        }
    }
}
