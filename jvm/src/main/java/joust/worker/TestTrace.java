package joust.worker;

import java.util.BitSet;

/** What one test was seen to do. */
final class TestTrace {
    final BitSet reachedSites = new BitSet();
    /** The roots that it read or wrote. */
    final BitSet usedRoots = new BitSet();
    /** The roots that it assigned, or under which it left something different. */
    final BitSet changedRoots = new BitSet();
    /** Whether it used any state that code could change at all. */
    boolean usedMutableState;
    /** Whether it read a random number or the clock. */
    boolean usedRandom;
    long iterations;
    long nanos;
    /** Whether it was stopped for running far longer than it does without the mutant. */
    boolean overran;
    /** Whether it was stopped in a loop that is proven endless. */
    boolean endless;
    /** Whether it ran out of stack or memory, even if it hid that. */
    boolean exhausted;
    Throwable failure;

    boolean passed() {
        return failure == null && !overran && !endless;
    }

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
