package java.joust;

/**
 * The static methods that hooked code calls. Each one forwards to the {@link Listener}.
 *
 * <p>The worker and the loop prover add hooks to the subject and the tests. The mutant schema has hooks in its loops. A
 * <em>root</em> is a static field, or the state of an enum's constants. Roots and classes are passed by number.
 */
public final class Hooks {
    /** Receives what the hooks report. */
    public interface Listener {
        /** Code has read a root. The value is null for a primitive field. */
        void readRoot(Object value, int root);

        /** Code is about to assign to a root. */
        void assigningRoot(int root);

        /** The static initialiser of a class begins. */
        void enterInitialiser(int type);

        /** The innermost static initialiser returns normally. */
        void exitInitialiser();

        /** A static initialiser uses a class that has a static initialiser, perhaps its own class. */
        void usingClass(int type);

        /** A handler that can catch a stack overflow or a lack of memory has caught something. */
        void caught(Throwable thrown);

        /** Code is about to make a call that may touch files, threads or the JVM's settings. */
        void unsafeCall(String call);

        /** Code is about to use this method, constructor or field, or to make an instance of this class. */
        void reflectiveCall(Object receiver);

        /** Code is about to make a call whose result can differ although no object has changed, such as hashCode(). */
        void nondeterministicCall();

        /** Code is about to read a random number or the clock. {@link #nondeterministicCall} is then not called. */
        void randomCall();

        /**
         * Takes the local variables at the head of a loop.
         *
         * @param detector what the last sample in this call of the method returned, or null for the first sample
         * @return the {@code detector} for the next sample
         */
        Object sampleLoop(Object detector, int head, Object[] numbers, Object[] counters, Object[] objects);

        /** Called when {@link Hooks#fuel} has run out. */
        void refuel();
    }

    /** The most counters that are tracked in one method. A counter is a local variable that a loop increments. */
    public static final int MAX_COUNTERS = 8;
    /** For each counter number, how often it has been read. All methods share these totals. */
    public static final long[] COUNTER_READS = new long[MAX_COUNTERS];

    /** How many calls have been made that may depend on what a StringBuilder or a StringBuffer holds. */
    public static long textReads;

    /** How many loop iterations are left until {@link Listener#refuel} is called. */
    public static int fuel;
    /** Whether the loops of the mutant schema call {@link #sampleLoop} in each iteration. */
    public static boolean sampling;
    /** Whether a static initialiser is running. */
    public static boolean inInitialiser;
    public static Listener listener;

    private Hooks() {}

    /** Called at each backward jump. */
    public static void loopIteration() {
        fuel--;
        if (fuel < 0) {
            listener.refuel();
        }
    }

    public static void mayReadText() {
        textReads++;
    }

    public static void readingCounter(int number) {
        COUNTER_READS[number]++;
    }

    public static Object sampleLoop(Object detector, int head, Object[] numbers, Object[] counters, Object[] objects) {
        return listener.sampleLoop(detector, head, numbers, counters, objects);
    }

    /** Boxes a local variable for a sample, so that two boxes are equal only if their bits are. */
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

    public static void reflectiveCall(Object receiver) {
        listener.reflectiveCall(receiver);
    }

    public static void unsafeCall(String call) {
        listener.unsafeCall(call);
    }
}
