package joust.runner;

/**
 * HotSpot gives the same identity hash codes in every run of the same code. A test that depends on them would pass the
 * five runs, and then fail for any change that makes one more object or loads one more class.
 */
final class IdentityHashes {
    private IdentityHashes() {}

    /** Makes all later codes differ from those of a run with any other shift. */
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
