package joust.worker;

import java.joust.Hooks;
import java.util.Arrays;
import java.util.Objects;

/**
 * Detects that a loop returns to a state that it has been in, which proves it endless.
 *
 * <p>There is one detector for each call of a method. It uses Brent's algorithm: it saves the state at steps 16, 32, 64
 * and so on, and compares every later state with the last one saved.
 */
final class CycleDetector {
    /** What the samples so far prove. */
    enum Finding {
        NOTHING,
        ENDLESS,
        /** It goes round for ever, and each time adds to a text that it never reads. */
        FILLS_HEAP
    }

    private final HookInstrumenter instrumenter;
    // The saved state.
    private int head;
    private Object[] numbers;
    private Object[] counters;
    private long[] counterReads;
    private Object[] objects;
    private HeapSnapshot heap;
    private long externalEvents;
    /** Null unless texts are watched. */
    private HeapSnapshot heapWithoutTexts;
    private long textReads;

    private int steps;
    /** It starts at 16, because an endless loop may call many short loops, and a heap snapshot for each is slow. */
    private int nextSaveStep = 16;

    CycleDetector(HookInstrumenter instrumenter) {
        this.instrumenter = instrumenter;
    }

    /**
     * Takes the state at a loop's head, and compares it with the saved state.
     *
     * @param head the loop's position in its method
     * @param numbers the primitive variables that can steer the loop
     * @param counters the counters, which steer it only when they are read
     * @param objects all reference variables
     * @param externalEvents a count that grows whenever the loop may have got input from outside its own variables
     */
    Finding sample(int head, Object[] numbers, Object[] counters, Object[] objects, long externalEvents) {
        if (heap != null && head == this.head && externalEvents == this.externalEvents
                && Arrays.equals(numbers, this.numbers)
                && countersMatch(counters) && HeapSnapshot.sameElements(objects, this.objects)) {
            if (heap.isUnchanged()) {
                return Finding.ENDLESS;
            }
            if (heapWithoutTexts != null && textReads == Hooks.textReads && heapWithoutTexts.hasOnlyGrown()) {
                return Finding.FILLS_HEAP;
            }
        }
        steps++;
        if (steps == nextSaveStep) {
            nextSaveStep *= 2;
            this.head = head;
            this.numbers = numbers;
            this.counters = counters;
            counterReads = Hooks.COUNTER_READS.clone();
            this.objects = objects;
            this.externalEvents = externalEvents;
            heap = new HeapSnapshot(objects, instrumenter);
            heapWithoutTexts = instrumenter.watchesTexts ? HeapSnapshot.withLengthsOfTexts(objects, instrumenter) : null;
            textReads = Hooks.textReads;
        }
        return Finding.NOTHING;
    }

    int steps() {
        return steps;
    }

    /**
     * A counter may differ if nothing has read it since the state was saved: the next cycle will not read it either.
     */
    private boolean countersMatch(Object[] now) {
        for (int number = 0; number < now.length; number++) {
            if (counterReads[number] != Hooks.COUNTER_READS[number] && !Objects.equals(now[number], counters[number])) {
                return false;
            }
        }
        return true;
    }
}
