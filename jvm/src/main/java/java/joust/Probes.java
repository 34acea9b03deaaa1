package java.joust;

import java.util.function.IntConsumer;

/**
 * What instrumented classes call. It sits on the boot class path in a {@code java} package, because that is the one
 * kind of class that no class loader can define again: code reloaded by a test, as EvoSuite's is, still reports here.
 */
public final class Probes {
    /** No mutant. */
    public static final int NONE = -1;

    /** The mutant that is switched on. */
    public static int active = NONE;
    /** JaCoCo's probes for each class under test. Every copy of a class shares them. */
    public static boolean[][] coverage;
    /** For each site, whether it was reached since this array was last cleared. */
    public static boolean[] reached;
    /** Told of each site before it is marked as reached. */
    public static IntConsumer arrivals;

    private Probes() {}

    /** Notes that a site is reached, and says which mutant to run there. */
    public static int at(int site) {
        if (!reached[site]) {
            arrive(site);
        }
        return active;
    }

    private static void arrive(int site) {
        arrivals.accept(site);
        reached[site] = true;
    }

    public static void ifSame(int a, int b, int site) {
        if (a == b && !reached[site]) {
            arrive(site);
        }
    }

    public static void unlessSame(int a, int b, int site) {
        if (a != b && !reached[site]) {
            arrive(site);
        }
    }

    public static void unlessSame(long a, long b, int site) {
        if (a != b && !reached[site]) {
            arrive(site);
        }
    }

    public static void unlessSame(float a, float b, int site) {
        unlessSame(Float.floatToRawIntBits(a), Float.floatToRawIntBits(b), site);
    }

    public static void unlessSame(double a, double b, int site) {
        unlessSame(Double.doubleToRawLongBits(a), Double.doubleToRawLongBits(b), site);
    }

    public static void unlessSame(Object a, Object b, int site) {
        if (a != b && !reached[site]) {
            arrive(site);
        }
    }
}
