package joust.worker;

import java.util.BitSet;

/** What one test was seen to do. */
final class Footprint {
    final BitSet sites = new BitSet();
    /** The roots that it read or wrote. */
    final BitSet used = new BitSet();
    /** The roots that it assigned, or under which it left something different. */
    final BitSet changed = new BitSet();
    /** Whether it used any state that code could change at all. */
    boolean usedMutable;
    /** Whether it read a random number or the clock. */
    boolean drew;
    long loops;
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

    void add(Footprint other) {
        sites.or(other.sites);
        used.or(other.used);
        changed.or(other.changed);
        usedMutable |= other.usedMutable;
        drew |= other.drew;
        loops += other.loops;
        nanos += other.nanos;
    }
}
