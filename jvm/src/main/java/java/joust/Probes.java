package java.joust;

import java.util.function.IntConsumer;

/**
 * What instrumented classes call. It sits on the boot class path in a {@code java} package, because that is the one
 * kind of class that no class loader can define again: code reloaded by a test, as EvoSuite's is, still reports here.
 */
public final class Probes {
    /** No mutant. */
    public static final int NO_MUTANT = -1;

    /** The mutant that is switched on. */
    public static int activeMutant = NO_MUTANT;
    /** JaCoCo's probes for each class under test. Every copy of a class shares them. */
    public static boolean[][] coverage;
    /** For each site, whether it was reached since this array was last cleared. */
    public static boolean[] reached;
    /** Told of each site before it is marked as reached. */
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
