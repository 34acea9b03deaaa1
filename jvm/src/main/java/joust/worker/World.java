package joust.worker;

import java.joust.Hooked;
import java.joust.Probes;
import java.util.BitSet;
import java.util.List;
import joust.runner.Failures;
import joust.runner.PlainClass;
import joust.runner.PlannedClass;

/** One copy of the subject and the tests, with static state of its own, and the watch over it. */
final class World {
    /** Decides after each test whether the run goes on. */
    interface Judge {
        boolean proceed(int test, Footprint footprint);
    }

    private static final long SPARE_LOOPS = 30_000;
    private static final long SPARE_NANOS = 300_000_000;
    private static final long FACTOR = 10;

    final Watch watch;
    private final List<PlannedClass> plan;
    private final Hooks hooks;
    private final ClassLoader loader;
    private final PlainClass[] classes;
    private final long limitNanos;
    private final Runnable pulse;

    /** @param limitNanos how long a test may take here and still be sure to end in time in a new JVM */
    World(List<PlannedClass> plan, Hooks hooks, long limitNanos, Runnable pulse) {
        this.plan = plan;
        this.hooks = hooks;
        this.limitNanos = limitNanos;
        this.pulse = pulse;
        loader = new Loader(hooks);
        watch = new Watch(hooks, new Statics(hooks, loader));
        classes = new PlainClass[plan.size()];
    }

    /**
     * Runs the chosen tests in the suite's order.
     *
     * @param usual what each test does without a mutant, which sets its allowance; null for no limits
     */
    void run(int mutant, BitSet chosen, Profile usual, Judge judge) throws Unsure {
        Hooked.listener = watch;
        Probes.arrivals = watch;
        Probes.active = mutant;
        watch.escape = null;
        boolean going = true;
        for (int index = 0; index < classes.length && going; index++) {
            int first = chosen.nextSetBit(plan.get(index).firstTest);
            if (first >= 0 && first < plan.get(index).endTest) {
                going = run(load(index), chosen, usual, judge);
            }
        }
        if (watch.escape != null) {
            throw new Unsure(watch.escape);
        }
        if (hooks.blindSpot != null) {
            throw new Unsure(hooks.blindSpot, true, null);
        }
    }

    private boolean run(PlainClass plain, BitSet chosen, Profile usual, Judge judge) {
        for (int test : plain.order) {
            if (!chosen.get(test)) {
                continue;
            }
            pulse.run();
            if (usual == null) {
                watch.begin(Long.MAX_VALUE, Long.MAX_VALUE);
            } else {
                // In a new world, any test may be the one that pays for static initialisers.
                watch.begin(SPARE_LOOPS + FACTOR * usual.tests[test].loops, SPARE_NANOS + FACTOR * usual.slowest);
            }
            Throwable failure = plain.attempt(test);
            Footprint footprint = watch.end();
            footprint.failure = failure;
            footprint.overran |= !footprint.endless && footprint.nanos > limitNanos;
            footprint.exhausted |= failure != null && Failures.isExhaustion(failure);
            if (watch.escape != null || !judge.proceed(test, footprint)) {
                return false;
            }
        }
        return true;
    }

    private PlainClass load(int index) throws Unsure {
        PlannedClass planned = plan.get(index);
        try {
            if (classes[index] == null) {
                classes[index] = PlainClass.of(planned, Class.forName(planned.name, false, loader));
            }
        } catch (ClassNotFoundException | LinkageError | SecurityException e) {
            throw new Unsure(planned.name + " does not load in the worker: " + Failures.message(e), true, null);
        }
        if (classes[index] == null) {
            throw new Unsure(planned.name + " needs JUnit's runner", true, null);
        }
        return classes[index];
    }
}
