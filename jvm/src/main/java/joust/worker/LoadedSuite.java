package joust.worker;

import java.joust.Hooks;
import java.joust.Probes;
import java.util.BitSet;
import java.util.List;
import joust.runner.Failures;
import joust.runner.PlainClass;
import joust.runner.PlannedClass;

/** The subject and the tests in a class loader of their own, and so with their own static state. It runs tests. */
final class LoadedSuite {
    /** Decides after each test whether the run goes on. */
    interface AfterTest {
        boolean proceed(int test, TestTrace trace);
    }

    // With a mutant, a test may take SLOWDOWN_FACTOR times its usual iterations and time, plus these spare amounts.
    private static final long SPARE_ITERATIONS = 30_000;
    private static final long SPARE_NANOS = 300_000_000;
    private static final long SLOWDOWN_FACTOR = 10;

    final TestTracer tracer;
    private final List<PlannedClass> plan;
    private final HookInstrumenter instrumenter;
    private final ClassLoader loader;
    private final PlainClass[] classes;
    private final long limitNanos;
    private final Runnable heartbeat;

    /** @param limitNanos how long a test may take here and still be sure to end in time in a new JVM */
    LoadedSuite(List<PlannedClass> plan, HookInstrumenter instrumenter, long limitNanos, Runnable heartbeat) {
        this.plan = plan;
        this.instrumenter = instrumenter;
        this.limitNanos = limitNanos;
        this.heartbeat = heartbeat;
        loader = new HookingLoader(instrumenter);
        tracer = new TestTracer(instrumenter, new StaticState(instrumenter, loader));
        classes = new PlainClass[plan.size()];
    }

    /**
     * Runs the chosen tests in the suite's order.
     *
     * @param profile what each test does without a mutant, which sets its limits; null for no limits
     */
    void run(int mutant, BitSet chosen, SuiteProfile profile, AfterTest afterTest) throws UndecidedException {
        Hooks.listener = tracer;
        Probes.siteListener = tracer;
        Probes.activeMutant = mutant;
        tracer.stopReason = null;
        boolean goOn = true;
        for (int index = 0; index < classes.length && goOn; index++) {
            int first = chosen.nextSetBit(plan.get(index).firstTest);
            if (first >= 0 && first < plan.get(index).endTest) {
                goOn = run(load(index), chosen, profile, afterTest);
            }
        }
        if (tracer.stopReason != null) {
            throw new UndecidedException(tracer.stopReason);
        }
        if (instrumenter.failure != null) {
            throw new UndecidedException(instrumenter.failure, true, null);
        }
    }

    private boolean run(PlainClass plain, BitSet chosen, SuiteProfile profile, AfterTest afterTest) {
        for (int test : plain.order) {
            if (!chosen.get(test)) {
                continue;
            }
            heartbeat.run();
            if (profile == null) {
                tracer.begin(Long.MAX_VALUE, Long.MAX_VALUE);
            } else {
                // The time limit comes from the slowest test, since any test may have to run static initialisers.
                tracer.begin(SPARE_ITERATIONS + SLOWDOWN_FACTOR * profile.traces[test].iterations,
                        SPARE_NANOS + SLOWDOWN_FACTOR * profile.slowestNanos);
            }
            ClassLoader own = Thread.currentThread().getContextClassLoader();
            Thread.currentThread().setContextClassLoader(loader);
            Throwable failure = plain.runTest(test);
            Thread.currentThread().setContextClassLoader(own);
            TestTrace trace = tracer.end();
            trace.failure = failure;
            trace.overran |= !trace.endless && trace.nanos > limitNanos;
            trace.exhausted |= failure != null && Failures.isExhaustion(failure);
            if (tracer.stopReason != null || !afterTest.proceed(test, trace)) {
                return false;
            }
        }
        return true;
    }

    private PlainClass load(int index) throws UndecidedException {
        PlannedClass planned = plan.get(index);
        try {
            if (classes[index] == null) {
                classes[index] = PlainClass.of(planned, Class.forName(planned.name, false, loader));
            }
        } catch (ClassNotFoundException | LinkageError | SecurityException e) {
            throw new UndecidedException(
                    planned.name + " does not load in the worker: " + Failures.message(e), true, null);
        }
        if (classes[index] == null) {
            throw new UndecidedException(planned.name + " needs JUnit's runner", true, null);
        }
        return classes[index];
    }
}
