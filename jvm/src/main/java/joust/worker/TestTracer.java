package joust.worker;

import java.joust.Hooks;
import java.joust.Probes;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.function.IntConsumer;

/** Builds each test's {@link TestTrace} from the hooks and probes, and stops a test that is unsafe or runs too long. */
class TestTracer implements Hooks.Listener, IntConsumer {
    /**
     * Ends a test that must not go on. If the test catches it, the next loop iteration or unsafe call throws it again.
     */
    private static final class StopTest extends Error {
        private static final long serialVersionUID = 1;

        StopTest() {
            super(null, null, false, false);
        }
    }

    private static final StopTest STOP = new StopTest();
    private static final int FUEL_REFILL = 512;

    final StaticState staticState;
    /** The sites and roots that any static initialiser has used. */
    final TestTrace initialiserTrace = new TestTrace();
    /** Why the test was stopped for doing something that the worker cannot follow, or null. */
    String stopReason;
    /** Whether a static initialiser failed to finish, which leaves its class unusable. */
    boolean initialiserFailed;

    private final HookInstrumenter instrumenter;
    /** The changeable values that the current test has read. */
    private final List<StaticState.TrackedValue> inUse = new ArrayList<>();
    private final Deque<Integer> runningInitialisers = new ArrayDeque<>();
    private final BitSet initialisedTypes = new BitSet();
    private TestTrace current = new TestTrace();
    private long maxIterations;
    private long maxNanos;
    private long startNanos;
    /** Counts the events that can make a loop's next iteration differ although its own variables do not. */
    private long externalEvents;

    TestTracer(HookInstrumenter instrumenter, StaticState staticState) {
        this.instrumenter = instrumenter;
        this.staticState = staticState;
    }

    /** Starts a test. Its loops are sampled once it exceeds either limit, and it is stopped at twice the limit. */
    void begin(long iterations, long nanos) {
        current = new TestTrace();
        maxIterations = iterations;
        maxNanos = nanos;
        Hooks.fuel = FUEL_REFILL;
        Hooks.sampling = false;
        Arrays.fill(Probes.reached, false);
        startNanos = System.nanoTime();
    }

    TestTrace end() {
        current.nanos = System.nanoTime() - startNanos;
        current.iterations += FUEL_REFILL - Hooks.fuel;
        for (StaticState.TrackedValue state : inUse) {
            if (!state.snapshot.isUnchanged()) {
                current.changedRoots.or(state.roots);
            }
        }
        inUse.clear();
        initialiserFailed |= !runningInitialisers.isEmpty();
        runningInitialisers.clear();
        Hooks.inInitialiser = false;
        return current;
    }

    private boolean inInitialiser() {
        return !runningInitialisers.isEmpty();
    }

    /** Called when a site is reached. */
    @Override
    public void accept(int site) {
        current.reachedSites.set(site);
        if (inInitialiser()) {
            initialiserTrace.reachedSites.set(site);
        }
    }

    @Override
    public void readRoot(Object value, int rootNumber) {
        boolean counts = recordUse(rootNumber);
        if (!counts || HeapSnapshot.isLeaf(value)) {
            return;
        }
        StaticState.TrackedValue state = staticState.track(value, rootNumber);
        if (state == null) {
            externalEvents++;
            return;
        }
        state.readSinceSample = true;
        if (state.lastUser != current && !state.snapshot.isImmutable()) {
            state.lastUser = current;
            current.usedMutableState = true;
            inUse.add(state);
        }
    }

    @Override
    public void assigningRoot(int rootNumber) {
        externalEvents++;
        boolean counts = recordUse(rootNumber);
        if (counts) {
            staticState.beforeAssignment(instrumenter.roots.get(rootNumber));
            current.changedRoots.set(rootNumber);
        }
    }

    /**
     * Records that the test uses a root. Returns false, and records nothing, while the root's own class is being
     * initialised: that creates the initial state, and is no change.
     */
    private boolean recordUse(int rootNumber) {
        HookInstrumenter.StaticRoot root = instrumenter.roots.get(rootNumber);
        if (!runningInitialisers.isEmpty() && runningInitialisers.contains(root.owner)) {
            return false;
        }
        current.usedRoots.set(rootNumber);
        current.usedMutableState |= root.assignable;
        if (inInitialiser()) {
            initialiserTrace.usedRoots.set(rootNumber);
        }
        return true;
    }

    @Override
    public void enterInitialiser(int type) {
        externalEvents++;
        runningInitialisers.push(type);
        Hooks.inInitialiser = true;
        // A site is reported only once. This makes it report again if the initialiser reaches it.
        Arrays.fill(Probes.reached, false);
    }

    @Override
    public void exitInitialiser() {
        Integer type = runningInitialisers.poll();
        if (type != null) {
            initialisedTypes.set(type);
        }
        Hooks.inInitialiser = !runningInitialisers.isEmpty();
    }

    /** Static initialisers give the same result in any order, unless one uses another class that is not finished. */
    @Override
    public void usingClass(int type) {
        if (!initialisedTypes.get(type) && runningInitialisers.peek() != type) {
            stop("static initialisers depend on one another");
        }
    }

    @Override
    public void caught(Throwable thrown) {
        Throwable inner = thrown;
        while (inner != null && inner.getClass() == InvocationTargetException.class) {
            inner = inner.getCause();
        }
        current.exhausted |= inner instanceof VirtualMachineError;
    }

    @Override
    public void reflectiveCall(Object receiver) {
        ReflectiveCalls.check(receiver, instrumenter, this);
    }

    @Override
    public void unsafeCall(String call) {
        stop("uses " + call);
    }

    private void stop(String reason) {
        if (stopReason == null) {
            stopReason = reason;
        }
        Hooks.fuel = 0;
        throw STOP;
    }

    @Override
    public void nondeterministicCall() {
        externalEvents++;
    }

    @Override
    public void randomCall() {
        externalEvents++;
        current.usedRandom |= !inInitialiser();
    }

    @Override
    public Object sampleLoop(Object detector, int head, Object[] numbers, Object[] counters, Object[] objects) {
        CycleDetector cycleDetector = detector == null ? new CycleDetector(instrumenter) : (CycleDetector) detector;
        for (StaticState.TrackedValue state : inUse) {
            // Static state can steer the loop only if it is read, and then it must be as it was at the last sample.
            boolean unchanged = state.snapshot.isUnchanged();
            if (state.readSinceSample && !(unchanged && state.unchangedAtSample)) {
                externalEvents++;
            }
            state.readSinceSample = false;
            state.unchangedAtSample = unchanged;
        }
        CycleDetector.Finding finding = current.overran ? CycleDetector.Finding.NOTHING
                : cycleDetector.sample(head, numbers, counters, objects, externalEvents);
        if (finding != CycleDetector.Finding.NOTHING) {
            loopRepeated(finding);
        }
        return cycleDetector;
    }

    /** Called when a loop has come back to a state that it has been in. */
    void loopRepeated(CycleDetector.Finding finding) {
        current.endless = true;
        Hooks.fuel = 0;
        throw STOP;
    }

    /** Enforces the limits that {@link #begin} has set. */
    @Override
    public void refuel() {
        current.iterations += FUEL_REFILL;
        long nanos = System.nanoTime() - startNanos;
        Hooks.sampling = current.iterations > maxIterations || nanos > maxNanos;
        current.overran |= !current.endless && (current.iterations / 2 > maxIterations || nanos / 2 > maxNanos);
        if (current.overran || current.endless || stopReason != null) {
            Hooks.fuel = 0;
            throw STOP;
        }
        Hooks.fuel = FUEL_REFILL;
    }
}
