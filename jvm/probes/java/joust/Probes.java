package java.joust;

import java.util.HashMap;
import java.util.Map;

/**
 * What instrumented classes call. It sits on the boot class path in a {@code java} package, because that is the one
 * kind of class that no class loader can define again: code reloaded by a test, as EvoSuite's is, still reports here.
 */
public final class Probes {
    /** No mutant. */
    public static final int NONE = -1;

    /** Told what the fast engine's instrumentation sees. */
    public interface Listener {
        void reached(int site);

        void read(Object value, int field);

        void assigning(int field);

        void initialising(int type);

        void initialised();

        void reflecting(Object member);

        void escaping(String call);

        /** Called before a call whose result can differ when nothing in the heap does, such as a new object's hash code. */
        void chance();

        /** Called instead of {@link #chance} where the result is meant to differ from run to run. */
        void draw();

        /** Takes a loop's state, and returns what the loop is to pass as {@code memory} the next time. */
        Object sample(Object memory, int head, Object[] numbers, Object[] objects);

        /** Called when {@link Probes#fuel} has run out. */
        void refuel();
    }

    /** The mutant that is switched on. */
    public static int active = NONE;
    /** For each mutation site, whether it was reached since this array was last cleared. */
    public static boolean[] reached;
    /** Loop iterations left until the listener is asked for more. */
    public static int fuel;
    /** Whether loops are to show their state. */
    public static boolean sampling;
    public static Listener listener;

    private static final Map<String, boolean[]> COVERAGE = new HashMap<>();

    private Probes() {}

    /** JaCoCo's probes for a class. Every copy of the class shares them. */
    public static synchronized boolean[] coverage(String type, int count) {
        if (!COVERAGE.containsKey(type)) {
            COVERAGE.put(type, new boolean[count]);
        }
        return COVERAGE.get(type);
    }

    public static synchronized Map<String, boolean[]> coverage() {
        return new HashMap<>(COVERAGE);
    }

    /** Notes that a mutation site is reached, and says which mutant to run there. */
    public static int at(int site) {
        if (!reached[site]) {
            arrive(site);
        }
        return active;
    }

    private static void arrive(int site) {
        if (listener != null) {
            listener.reached(site);
        }
        reached[site] = true;
    }

    public static void loop() {
        if (--fuel < 0) {
            listener.refuel();
        }
    }

    public static void read(Object value, int field) {
        listener.read(value, field);
    }

    public static boolean sampling() {
        return sampling;
    }

    public static Object sample(Object memory, int head, Object[] numbers, Object[] objects) {
        return listener.sample(memory, head, numbers, objects);
    }

    public static Object box(int value) {
        return value;
    }

    public static Object box(long value) {
        return value;
    }

    public static Object box(float value) {
        return Float.floatToRawIntBits(value);
    }

    public static Object box(double value) {
        return Double.doubleToRawLongBits(value);
    }

    public static void chance() {
        listener.chance();
    }

    public static void draw() {
        listener.draw();
    }

    public static void assigning(int field) {
        listener.assigning(field);
    }

    public static void initialising(int type) {
        listener.initialising(type);
    }

    public static void initialised() {
        listener.initialised();
    }

    public static void reflecting(Object member) {
        listener.reflecting(member);
    }

    public static void escaping(String call) {
        listener.escaping(call);
    }
}
