package joust.worker;

import java.joust.Hooked;
import java.joust.Probes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.function.IntConsumer;

/** Receives the hooks' reports and the sites that are reached, and sums them up for each test. */
class Watch implements Hooked.Listener, IntConsumer {
    /** Unwinds a test that must not go on. Each further hook throws it again, should the test catch it. */
    private static final class Stop extends Error {
        private static final long serialVersionUID = 1;

        Stop() {
            super(null, null, false, false);
        }
    }

    private static final Stop STOP = new Stop();
    private static final int REFILL = 512;

    final Statics statics;
    /** The sites and roots that any static initialiser has used. */
    final Footprint setUp = new Footprint();
    /** Why the test was stopped as beyond what can be watched, if it was. */
    String escape;
    /** Whether a static initialiser failed to finish, which leaves its class unusable. */
    boolean brokenClass;

    private final Hooks hooks;
    private final List<Statics.Seen> inUse = new ArrayList<>();
    private final Deque<Integer> initialising = new ArrayDeque<>();
    private final BitSet initialised = new BitSet();
    private Footprint current = new Footprint();
    private long maxLoops;
    private long maxNanos;
    private long began;
    /** Counts what could make a loop's next round differ although its own objects do not. */
    private long outside;

    Watch(Hooks hooks, Statics statics) {
        this.hooks = hooks;
        this.statics = statics;
    }

    /** Starts a test, with its allowances. */
    void begin(long loops, long nanos) {
        current = new Footprint();
        maxLoops = loops;
        maxNanos = nanos;
        Hooked.fuel = REFILL;
        Hooked.sampling = false;
        Arrays.fill(Probes.reached, false);
        began = System.nanoTime();
    }

    Footprint end() {
        current.nanos = System.nanoTime() - began;
        current.loops += REFILL - Hooked.fuel;
        for (Statics.Seen state : inUse) {
            if (!state.snapshot.isIntact()) {
                current.changed.or(state.roots);
            }
        }
        inUse.clear();
        brokenClass |= !initialising.isEmpty();
        initialising.clear();
        Hooked.inInitialiser = false;
        return current;
    }

    private boolean inSetUp() {
        return !initialising.isEmpty();
    }

    @Override
    public void accept(int site) {
        current.sites.set(site);
        if (inSetUp()) {
            setUp.sites.set(site);
        }
    }

    @Override
    public void read(Object value, int field) {
        if (!use(field) || Snapshot.isLeaf(value)) {
            return;
        }
        Statics.Seen state = statics.seen(value, field);
        if (state == null) {
            outside++;
            return;
        }
        state.readSinceSample = true;
        if (state.lastUser != current && !state.snapshot.isImmutable()) {
            state.lastUser = current;
            current.usedMutable = true;
            inUse.add(state);
        }
    }

    @Override
    public void assigning(int field) {
        outside++;
        if (use(field)) {
            statics.assigning(hooks.roots.get(field));
            current.changed.set(field);
        }
    }

    /** False while the field's own class is being initialised: that is how its state begins, not a change. */
    private boolean use(int field) {
        Hooks.Root root = hooks.roots.get(field);
        if (!initialising.isEmpty() && initialising.contains(root.owner)) {
            return false;
        }
        current.used.set(field);
        current.usedMutable |= root.assignable;
        if (inSetUp()) {
            setUp.used.set(field);
        }
        return true;
    }

    @Override
    public void initialising(int type) {
        outside++;
        initialising.push(type);
        Hooked.inInitialiser = true;
        Arrays.fill(Probes.reached, false);
    }

    @Override
    public void initialised() {
        Integer type = initialising.poll();
        if (type != null) {
            initialised.set(type);
        }
        Hooked.inInitialiser = !initialising.isEmpty();
    }

    /** Initialisers give the same in any order, unless one sees a class that is neither ready nor its own. */
    @Override
    public void using(int type) {
        if (!initialised.get(type) && initialising.peek() != type) {
            stop("static initialisers depend on one another");
        }
    }

    @Override
    public void caught(Throwable thrown) {
        current.exhausted |= thrown instanceof VirtualMachineError;
    }

    @Override
    public void escaping(String call) {
        stop("uses " + call);
    }

    private void stop(String reason) {
        if (escape == null) {
            escape = reason;
        }
        Hooked.fuel = 0;
        throw STOP;
    }

    @Override
    public void chance() {
        outside++;
    }

    @Override
    public void draw() {
        outside++;
        current.drew |= !inSetUp();
    }

    @Override
    public Object sample(Object memory, int head, Object[] numbers, Object[] counters, Object[] objects) {
        Cycle cycle = memory == null ? new Cycle(hooks) : (Cycle) memory;
        for (Statics.Seen state : inUse) {
            // Static state can steer the loop only if it is read, and then it must be as it was at the last sample.
            boolean intact = state.snapshot.isIntact();
            if (state.readSinceSample && !(intact && state.intactAtSample)) {
                outside++;
            }
            state.readSinceSample = false;
            state.intactAtSample = intact;
        }
        if (!current.overran && cycle.repeats(head, numbers, counters, objects, outside)) {
            repeated();
        }
        return cycle;
    }

    /** Called when a loop has come back to a state that it has been in. */
    void repeated() {
        current.endless = true;
        Hooked.fuel = 0;
        throw STOP;
    }

    /** A test that passes its allowance gets as much again, in which its loops are sampled. Then it is stopped. */
    @Override
    public void refuel() {
        current.loops += REFILL;
        long nanos = System.nanoTime() - began;
        Hooked.sampling = current.loops > maxLoops || nanos > maxNanos;
        current.overran |= !current.endless && (current.loops / 2 > maxLoops || nanos / 2 > maxNanos);
        if (current.overran || current.endless || escape != null) {
            Hooked.fuel = 0;
            throw STOP;
        }
        Hooked.fuel = REFILL;
    }
}
