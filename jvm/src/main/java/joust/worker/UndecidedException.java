package joust.worker;

/** The worker cannot tell what a new JVM would see, so a slower engine must decide. */
final class UndecidedException extends Exception {
    private static final long serialVersionUID = 1;

    /** Whether this JVM can judge no further mutant. */
    final boolean needsNewWorker;
    /** The test that ran out of time, stack or memory, or null. No instrumented run can judge such a mutant. */
    final Integer exhaustedTest;
    /** Whether it was time that the test ran out of. */
    boolean overran;

    UndecidedException(String reason, boolean needsNewWorker, Integer exhaustedTest) {
        super(reason, null, false, false);
        this.needsNewWorker = needsNewWorker;
        this.exhaustedTest = exhaustedTest;
    }

    UndecidedException(String reason) {
        this(reason, false, null);
    }
}
