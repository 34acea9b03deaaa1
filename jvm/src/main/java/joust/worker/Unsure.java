package joust.worker;

/** The worker cannot tell what a new JVM would see. */
final class Unsure extends Exception {
    private static final long serialVersionUID = 1;

    /** Whether this JVM is unfit for further mutants. */
    final boolean spent;
    /** The test that ran out of time, stack or memory, or null. No instrumented run can judge such a mutant. */
    final Integer exhausted;

    Unsure(String reason, boolean spent, Integer exhausted) {
        super(reason, null, false, false);
        this.spent = spent;
        this.exhausted = exhausted;
    }

    Unsure(String reason) {
        this(reason, false, null);
    }
}
