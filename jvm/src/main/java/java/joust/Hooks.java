package java.joust;

/** What classes call that the worker or the loop prover has hooked, and the loops of the mutant schema. */
public final class Hooks {
    /** Told what the hooks see. */
    public interface Listener {
        void readRoot(Object value, int root);

        void assigningRoot(int root);

        void enterInitialiser(int type);

        void exitInitialiser();

        /** Called, only within a static initialiser, for code that needs a class to be initialised. */
        void usingClass(int type);

        void caught(Throwable thrown);

        void unsafeCall(String call);

        /** Called before a call whose result can differ when nothing in the heap does, such as a new object's hash code. */
        void nondeterministicCall();

        /** Called instead of {@link #chance} where the result is meant to differ from run to run. */
        void randomCall();

        /** Takes a loop's state, and returns what the loop is to pass as {@code memory} the next time. */
        Object sampleLoop(Object detector, int head, Object[] numbers, Object[] counters, Object[] objects);

        /** Called when {@link Hooked#fuel} has run out. */
        void refuel();
    }

    /** How many counters of one method are told apart. */
    public static final int MAX_COUNTERS = 8;
    /** How often any method has read its counter of each number. */
    public static final long[] COUNTER_READS = new long[MAX_COUNTERS];

    /** Loop iterations left until the listener is asked for more. */
    public static int fuel;
    /** Whether loops are to show their state. */
    public static boolean sampling;
    public static boolean inInitialiser;
    public static Listener listener;

    private Hooks() {}

    public static void loopIteration() {
        if (--fuel < 0) {
            listener.refuel();
        }
    }

    public static void readingCounter(int number) {
        COUNTER_READS[number]++;
    }

    public static Object sampleLoop(Object detector, int head, Object[] numbers, Object[] counters, Object[] objects) {
        return listener.sampleLoop(detector, head, numbers, counters, objects);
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

    public static void readRoot(Object value, int root) {
        listener.readRoot(value, root);
    }

    public static void assigningRoot(int root) {
        listener.assigningRoot(root);
    }

    public static void enterInitialiser(int type) {
        listener.enterInitialiser(type);
    }

    public static void exitInitialiser() {
        listener.exitInitialiser();
    }

    public static void usingClass(int type) {
        if (inInitialiser) {
            listener.usingClass(type);
        }
    }

    public static void caught(Throwable thrown) {
        listener.caught(thrown);
    }

    public static void nondeterministicCall() {
        listener.nondeterministicCall();
    }

    public static void randomCall() {
        listener.randomCall();
    }

    public static void unsafeCall(String call) {
        listener.unsafeCall(call);
    }
}
