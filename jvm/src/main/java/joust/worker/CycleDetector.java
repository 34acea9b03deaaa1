package joust.worker;

import java.joust.Hooks;
import java.util.Arrays;
import java.util.Objects;

/**
 * Watches the loops of one call of a method for a state that comes round again, by Brent's method. Code that is back
 * where it was, with all that it can see unchanged, will go round for ever.
 */
final class CycleDetector {
    private final HookInstrumenter instrumenter;
    private int head;
    private Object[] numbers;
    private Object[] counters;
    private long[] counterReads;
    private Object[] objects;
    private HeapSnapshot heap;
    private long externalEvents;
    private int steps;
    /** Short loops that an endless one calls are not worth a snapshot. */
    private int nextSaveStep = 16;

    CycleDetector(HookInstrumenter instrumenter) {
        this.instrumenter = instrumenter;
    }

    /**
     * Takes the state at a loop's head, and returns whether it was seen before.
     *
     * @param outside a number that changes whenever the loop could have learnt something from beyond its own objects
     */
    boolean repeats(int head, Object[] numbers, Object[] counters, Object[] objects, long externalEvents) {
        if (heap != null && head == this.head && externalEvents == this.externalEvents && Arrays.equals(numbers, this.numbers)
                && countersMatch(counters) && HeapSnapshot.sameElements(objects, this.objects) && heap.isUnchanged()) {
            return true;
        }
        if (++steps == nextSaveStep) {
            nextSaveStep *= 2;
            this.head = head;
            this.numbers = numbers;
            this.counters = counters;
            counterReads = Hooks.COUNTER_READS.clone();
            this.objects = objects;
            this.externalEvents = externalEvents;
            heap = new HeapSnapshot(objects, instrumenter);
        }
        return false;
    }

    /** A counter may differ if nothing has read it on the way round, since then nothing will on the next. */
    private boolean countersMatch(Object[] now) {
        for (int number = 0; number < now.length; number++) {
            if (counterReads[number] != Hooks.COUNTER_READS[number] && !Objects.equals(now[number], counters[number])) {
                return false;
            }
        }
        return true;
    }
}
