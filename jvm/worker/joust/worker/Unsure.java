package joust.worker;

/** The worker cannot tell what a new JVM would see. */
final class Unsure extends Exception {
    private static final long serialVersionUID = 1;

    /** Whether this JVM is unfit for further mutants. */
    final boolean spent;

    Unsure(String reason, boolean spent) {
        super(reason, null, false, false);
        this.spent = spent;
    }
}
