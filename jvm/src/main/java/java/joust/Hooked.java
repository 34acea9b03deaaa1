package java.joust;

/** What classes call that the worker or the loop prover has hooked, and the loops of the mutant schema. */
public final class Hooked {
    /** Told what the hooks see. */
    public interface Listener {
        void read(Object value, int field);

        void assigning(int field);

        void initialising(int type);

        void initialised();

        /** Called, only within a static initialiser, for code that needs a class to be initialised. */
        void using(int type);

        void caught(Throwable thrown);

        void escaping(String call);

        /** Called before a call whose result can differ when nothing in the heap does, such as a new object's hash code. */
        void chance();

        /** Called instead of {@link #chance} where the result is meant to differ from run to run. */
        void draw();

        /** Takes a loop's state, and returns what the loop is to pass as {@code memory} the next time. */
        Object sample(Object memory, int head, Object[] numbers, Object[] counters, Object[] objects);

        /** Called when {@link Hooked#fuel} has run out. */
        void refuel();
    }

    /** How many counters of one method are told apart. */
    public static final int COUNTERS = 8;
    /** How often any method has read its counter of each number. */
    public static final long[] COUNTER_READS = new long[COUNTERS];

    /** Loop iterations left until the listener is asked for more. */
    public static int fuel;
    /** Whether loops are to show their state. */
    public static boolean sampling;
    public static boolean inInitialiser;
    public static Listener listener;

    private Hooked() {}

    public static void loop() {
        if (--fuel < 0) {
            listener.refuel();
        }
    }

    public static void readingCounter(int number) {
        COUNTER_READS[number]++;
    }

    public static Object sample(Object memory, int head, Object[] numbers, Object[] counters, Object[] objects) {
        return listener.sample(memory, head, numbers, counters, objects);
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

    public static void read(Object value, int field) {
        listener.read(value, field);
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

    public static void using(int type) {
        if (inInitialiser) {
            listener.using(type);
        }
    }

    public static void caught(Throwable thrown) {
        listener.caught(thrown);
    }

    public static void chance() {
        listener.chance();
    }

    public static void draw() {
        listener.draw();
    }

    public static void escaping(String call) {
        listener.escaping(call);
    }
}
