package joust.worker;

import java.util.BitSet;

/** What the hooks and probes saw one test do. */
final class TestTrace {
    final BitSet reachedSites = new BitSet();
    /** The roots (see {@link HookInstrumenter.StaticRoot}) that it read or assigned. */
    final BitSet usedRoots = new BitSet();
    /** The roots that it assigned, or from which an object is reachable that it left changed. */
    final BitSet changedRoots = new BitSet();
    /** Whether it used a root that can be assigned, or from which a changeable object is reachable. */
    boolean usedMutableState;
    /** Whether it read a random number or the clock. */
    boolean usedRandom;
    long iterations;
    long nanos;
    /** Whether it was stopped for running far longer than it does without the mutant. */
    boolean overran;
    /** Whether it was stopped in a loop that is proven endless. */
    boolean endless;
    /** Whether it ran out of stack or memory, even if it caught the error. */
    boolean exhausted;
    /** Whether the mutant had infected the run when the test ended. {@link KillerSearch} sets it. */
    boolean infected;
    Throwable failure;

    boolean passed() {
        return failure == null && !overran && !endless;
    }

    /** Adds the other's use of sites, state and time to this trace. The outcome is not added. */
    void add(TestTrace other) {
        reachedSites.or(other.reachedSites);
        usedRoots.or(other.usedRoots);
        changedRoots.or(other.changedRoots);
        usedMutableState |= other.usedMutableState;
        usedRandom |= other.usedRandom;
        iterations += other.iterations;
        nanos += other.nanos;
    }
}
