package joust.worker;

import java.util.Arrays;

/**
 * Watches the loops of one call of a method for a state that comes round again, by Brent's method. Code that is back
 * where it was, with all that it can see unchanged, will go round for ever.
 */
final class Cycle {
    private int head;
    private Object[] numbers;
    private Object[] objects;
    private Snapshot heap;
    private long outside;
    private int steps;
    /** Short loops that an endless one calls are not worth a snapshot. */
    private int nextKeep = 16;

    /**
     * Takes the state at a loop's head, and returns whether it was seen before.
     *
     * @param outside a number that changes whenever the loop could have learnt something from beyond its own objects
     */
    boolean repeats(int head, Object[] numbers, Object[] objects, long outside) {
        if (heap != null && head == this.head && outside == this.outside && Arrays.equals(numbers, this.numbers)
                && Snapshot.sameElements(objects, this.objects) && heap.isIntact()) {
            return true;
        }
        if (++steps == nextKeep) {
            nextKeep *= 2;
            this.head = head;
            this.numbers = numbers;
            this.objects = objects;
            this.outside = outside;
            heap = new Snapshot(objects);
        }
        return false;
    }
}
