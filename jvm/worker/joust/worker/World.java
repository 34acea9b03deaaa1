package joust.worker;

import java.joust.Probes;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.TimeoutException;
import joust.runner.Failures;
import joust.runner.PlannedClass;
import org.junit.runners.model.TestTimedOutException;

/** One copy of the subject and the tests, with static state of its own, and the watch over it. */
final class World {
    /** Decides after each test, or a fixture that failed or changed something, whether the run goes on. */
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
    private final Driver[] drivers;
    private final Runnable pulse;

    World(List<PlannedClass> plan, Hooks hooks, ClassLoader loader, Runnable pulse) {
        this.plan = plan;
        this.hooks = hooks;
        this.loader = loader;
        this.pulse = pulse;
        watch = new Watch(hooks, new Statics(hooks, hooks.evoSuite == null ? loader : null));
        drivers = new Driver[plan.size()];
    }

    boolean isolatesTests(int classIndex) {
        return drivers[classIndex].isolatesTests();
    }

    /**
     * Runs the chosen tests in the suite's order.
     *
     * @param usual what each test does without a mutant, which sets its allowance; null for no limits
     */
    void run(int mutant, BitSet chosen, Profile usual, Judge judge) throws Unsure {
        Probes.listener = watch;
        Probes.active = mutant;
        watch.escape = null;
        Run run = new Run(usual, judge);
        run.begin(PlannedClass.NO_TEST);
        try {
            for (int index = 0; index < drivers.length && run.going; index++) {
                PlannedClass planned = plan.get(index);
                int first = chosen.nextSetBit(planned.firstTest);
                if (first >= 0 && first < planned.endTest) {
                    if (drivers[index] == null) {
                        drivers[index] = new Driver(planned, loader);
                    }
                    drivers[index].run(chosen, run);
                }
            }
        } catch (Throwable e) {
            throw new Unsure("JUnit could not run a class: " + Failures.message(e), true);
        }
        run.endSetUp();
        if (run.strayThread) {
            throw new Unsure("a test passed its own time limit", true);
        }
        if (watch.escape != null) {
            throw new Unsure("uses " + watch.escape, false);
        }
        if (hooks.blindSpot != null) {
            throw new Unsure(hooks.blindSpot, true);
        }
    }

    private final class Run implements Driver.Observer {
        final Profile usual;
        final Judge judge;
        boolean going = true;
        boolean strayThread;

        Run(Profile usual, Judge judge) {
            this.usual = usual;
            this.judge = judge;
        }

        void begin(int test) {
            boolean isTest = test != PlannedClass.NO_TEST;
            if (usual == null) {
                watch.begin(isTest, Long.MAX_VALUE, Long.MAX_VALUE);
            } else {
                // In a new world, any test may be the one that pays for static initialisers.
                Footprint footprint = isTest ? usual.tests[test] : usual.whole;
                long nanos = isTest ? usual.slowest : usual.whole.nanos;
                watch.begin(isTest, SPARE_LOOPS + FACTOR * footprint.loops, SPARE_NANOS + FACTOR * nanos);
            }
        }

        void endSetUp() {
            Footprint footprint = watch.end();
            if (usual == null || footprint.overran || footprint.endless || !footprint.changed.isEmpty()) {
                tell(PlannedClass.NO_TEST, footprint);
            }
        }

        @Override
        public void before(int test) {
            pulse.run();
            endSetUp();
            begin(test);
        }

        @Override
        public boolean after(int test, Throwable failure) {
            Footprint footprint = watch.end();
            footprint.failure = failure;
            strayThread |= Failures.find(failure, TestTimedOutException.class) != null
                    || Failures.find(failure, TimeoutException.class) != null;
            tell(test, footprint);
            begin(PlannedClass.NO_TEST);
            return going;
        }

        private void tell(int test, Footprint footprint) {
            going = going && !strayThread && watch.escape == null && judge.proceed(test, footprint);
        }
    }
}
