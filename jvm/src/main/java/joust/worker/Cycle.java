package joust.worker;

import java.joust.Hooked;
import java.util.Arrays;
import java.util.Objects;

/**
 * Watches the loops of one call of a method for a state that comes round again, by Brent's method. Code that is back
 * where it was, with all that it can see unchanged, will go round for ever.
 */
final class Cycle {
    private final Hooks hooks;
    private int head;
    private Object[] numbers;
    private Object[] counters;
    private long[] counterReads;
    private Object[] objects;
    private Snapshot heap;
    private long outside;
    private int steps;
    /** Short loops that an endless one calls are not worth a snapshot. */
    private int nextKeep = 16;

    Cycle(Hooks hooks) {
        this.hooks = hooks;
    }

    /**
     * Takes the state at a loop's head, and returns whether it was seen before.
     *
     * @param outside a number that changes whenever the loop could have learnt something from beyond its own objects
     */
    boolean repeats(int head, Object[] numbers, Object[] counters, Object[] objects, long outside) {
        if (heap != null && head == this.head && outside == this.outside && Arrays.equals(numbers, this.numbers)
                && steerAlike(counters) && Snapshot.sameElements(objects, this.objects) && heap.isIntact()) {
            return true;
        }
        if (++steps == nextKeep) {
            nextKeep *= 2;
            this.head = head;
            this.numbers = numbers;
            this.counters = counters;
            counterReads = Hooked.COUNTER_READS.clone();
            this.objects = objects;
            this.outside = outside;
            heap = new Snapshot(objects, hooks);
        }
        return false;
    }

    /** A counter may differ if nothing has read it on the way round, since then nothing will on the next. */
    private boolean steerAlike(Object[] now) {
        for (int number = 0; number < now.length; number++) {
            if (counterReads[number] != Hooked.COUNTER_READS[number] && !Objects.equals(now[number], counters[number])) {
                return false;
            }
        }
        return true;
    }
}
