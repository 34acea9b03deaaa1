package joust.runner;

/**
 * Makes identity hash codes differ from one run to the next.
 *
 * <p>HotSpot gives the same codes in every run of the same code. So a test that depends on them would pass the five
 * runs, and then fail for any change that creates one more object or loads one more class.
 */
final class IdentityHashes {
    private IdentityHashes() {}

    /** Advances the JVM's sequences of hash codes. Two runs with different {@code steps} get different codes. */
    static void shift(int steps) {
        for (int step = 0; step < steps; step++) {
            // Each thread has a sequence of its own, and each new thread takes its seed from a common one.
            System.identityHashCode(new Object());
            Thread thread = new Thread("shift");
            thread.start();
            try {
                thread.join();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
