package joust.worker;

import java.joust.Probes;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import joust.runner.Failures;
import joust.runner.PlannedClass;
import joust.wire.Json;

/** Tries each mutant in the cheapest way that gives what the whole suite would give in a new JVM. */
final class Trials {
    private static final long PULSE_NANOS = 100_000_000;
    /** How long tests may overrun, in all, before the search for one that plainly fails is left to a new JVM. */
    private static final long MAX_OVERRUN_NANOS = 1_000_000_000;

    private final List<PlannedClass> plan;
    private final Hooks hooks;
    private final Runnable alive;
    private final ClassLoader evoSuiteLoader;
    private final BitSet setUpSites = new BitSet();
    private boolean confirmedInNewWorld;
    private long lastPulse;
    private Profile profile;
    /** Whether set-up depends on state that tests change, so that no test can be left out. */
    private boolean alwaysWhole;
    /** A world whose state is as the profile found it, but for the varying roots. Null after a mutant has spoilt it. */
    private World shared;
    private boolean sawVmError;

    Trials(List<PlannedClass> plan, ClassPath path, Runnable alive) {
        this.plan = plan;
        this.alive = alive;
        hooks = new Hooks(path, EvoSuite.of(plan, path));
        evoSuiteLoader = hooks.evoSuite == null ? null : new Loader(path, hooks);
    }

    Map<String, Object> baseline() {
        try {
            shared = newWorld();
            profile = new Profile(plan, shared);
            setUpSites.or(shared.watch.setUp.sites);
            alwaysWhole = shared.watch.brokenClass || shared.watch.setUp.used.intersects(profile.varying);
            List<Integer> reached = profile.whole.sites.stream().boxed().collect(Collectors.toList());
            List<Integer> drawing = profile.all.stream().filter(test -> profile.tests[test].drew).boxed().collect(Collectors.toList());
            return Json.object("profiled", Json.object("sites", reached, "drawing", drawing, "slowest_ms", profile.slowest / 1_000_000));
        } catch (Unsure unsure) {
            return Json.object("unsuitable", unsure.getMessage());
        }
    }

    /** With {@code all}, it lists every test that fails. */
    Map<String, Object> mutant(int number, List<Integer> siteList, boolean whole, boolean all) {
        BitSet sites = new BitSet();
        siteList.forEach(sites::set);
        try {
            Search search = new Search(number, sites);
            boolean skipping = !whole && !alwaysWhole && !sites.intersects(setUpSites);
            if (all) {
                search.killers = new BitSet();
                if (!(skipping && search.inOrder(false))) {
                    search.inOrder(true);
                }
                List<Integer> tests = search.killers.stream().boxed().collect(Collectors.toList());
                return Json.object("killers", Json.object("tests", tests, "complete", search.doubt == null));
            }
            boolean alone = skipping && search.alone();
            if (!alone && !(skipping && !search.spoilt && search.inOrder(false))) {
                search.inOrder(true);
            }
            Integer test = search.killer == PlannedClass.NO_TEST ? null : search.killer;
            return Json.object("ran", Json.object("in_order", !alone, "failed", search.failed, "endless", search.endless, "test", test));
        } catch (Unsure unsure) {
            shared = shared != null && shared.watch.escape == null ? shared : null;
            return Json.object("unsure", Json.object("reason", unsure.getMessage(), "spent", unsure.spent));
        }
    }

    private World shared() throws Unsure {
        if (shared == null) {
            shared = newWorld();
        }
        return shared;
    }

    private World newWorld() throws Unsure {
        try {
            if (evoSuiteLoader != null && !EvoSuite.reloads(hooks.hookedTypes(), evoSuiteLoader)) {
                throw new Unsure("EvoSuite's runner does not reload every class", false);
            }
        } catch (ReflectiveOperationException e) {
            throw new Unsure("this release of EvoSuite's runtime is not known", false);
        }
        return new World(plan, hooks, evoSuiteLoader == null ? new Loader(hooks.path, hooks) : evoSuiteLoader, this::pulse);
    }

    /** A world in which no test has left a trace: the shared one put back, or if that cannot be, a new one. */
    private World pristine() throws Unsure {
        return !alwaysWhole && profile.isolated && shared().watch.statics.restore() ? shared : newWorld();
    }

    private void pulse() {
        if (System.nanoTime() - lastPulse > PULSE_NANOS) {
            lastPulse = System.nanoTime();
            alive.run();
        }
    }

    /** The search for a test that fails with one mutant. */
    private final class Search {
        final int mutant;
        final BitSet sites;
        final BitSet reaching;
        boolean failed;
        boolean endless;
        int killer = PlannedClass.NO_TEST;
        /** Whether the mutant has changed state that the profile took for constant. */
        boolean spoilt;
        /** Whether a test that comes earlier could not be judged alone. */
        boolean gap;
        /** Tests that have passed with the mutant and without using a varying root, so that no order matters to them. */
        final BitSet cleared = new BitSet();
        long overrunNanos;
        String doubt;
        /** Null unless every failing test is wanted. */
        BitSet killers;

        Search(int mutant, BitSet sites) {
            this.mutant = mutant;
            this.sites = sites;
            reaching = profile.reaching(sites);
        }

        /** Runs the tests that reach the mutant and depend on no other. Returns whether that settles it. */
        boolean alone() throws Unsure {
            BitSet chosen = (BitSet) reaching.clone();
            chosen.andNot(profile.dependent);
            int firstDependent = reaching.intersects(profile.dependent)
                    ? reaching.stream().filter(profile.dependent::get).map(test -> profile.position[test]).min().getAsInt()
                    : Integer.MAX_VALUE;
            World world = shared();
            world.run(mutant, chosen, profile, (test, footprint) -> {
                if (spoils(world, footprint)) {
                    return false;
                }
                boolean clean = footprint.failure == null && !footprint.overran && !footprint.endless;
                if (clean && test != PlannedClass.NO_TEST && !footprint.used.intersects(profile.varying)) {
                    cleared.set(test);
                    return true;
                }
                // What was left out may have changed state with the mutant's help, so only a test without state counts.
                boolean afterGap = gap || test != PlannedClass.NO_TEST && profile.position[test] > firstDependent;
                if (footprint.used.intersects(profile.varying) || afterGap && footprint.usedMutable) {
                    gap = true;
                    return true;
                }
                return note(test, footprint) || !failed && overrunNanos < MAX_OVERRUN_NANOS;
            });
            setUpSites.or(world.watch.setUp.sites);
            if (spoilt || world.watch.brokenClass || sites.intersects(world.watch.setUp.sites)) {
                shared = null;
                return false;
            }
            if (failed) {
                confirm(world, upTo(killer, new BitSet()));
                return true;
            }
            requireNoDoubt();
            return !gap && firstDependent == Integer.MAX_VALUE;
        }

        /**
         * Runs the suite from its start and from its first state, whole or without the tests that the mutant cannot
         * affect. Returns whether that settles it.
         */
        boolean inOrder(boolean whole) throws Unsure {
            BitSet chosen = (BitSet) (whole ? profile.all : profile.dependent).clone();
            chosen.or(reaching);
            if (!whole) {
                chosen.andNot(cleared);
            }
            failed = false;
            endless = false;
            if (killers != null) {
                killers.clear();
            }
            World world = whole ? newWorld() : pristine();
            world.run(mutant, chosen, profile, (test, footprint) -> (whole || !spoils(world, footprint)) && goesOn(test, footprint));
            // A change can be made through a root that varies anyway, to an object that another root holds too.
            if (!whole && (spoilt || (!failed || killers != null) && strays(world.watch.statics.changed()))) {
                shared = world == shared ? null : shared;
                return false;
            }
            requireNoDoubt();
            if (failed && world == shared) {
                confirm(pristine(), killers == null ? upTo(killer, profile.dependent) : chosen);
            } else if (failed && !confirmedInNewWorld) {
                confirm(newWorld(), profile.all);
                confirmedInNewWorld = true;
            }
            return true;
        }

        private boolean goesOn(int test, Footprint footprint) {
            killer = killers == null ? killer : PlannedClass.NO_TEST;
            boolean passed = note(test, footprint);
            if (passed || killers == null) {
                return passed;
            }
            if (killer != PlannedClass.NO_TEST) {
                killers.set(killer);
            } else {
                doubt = "a test or a fixture has no verdict of its own";
            }
            return overrunNanos < MAX_OVERRUN_NANOS;
        }

        private boolean spoils(World world, Footprint footprint) {
            Watch watch = world.watch;
            spoilt |= strays(footprint.changed) || watch.brokenClass || sites.intersects(watch.setUp.sites)
                    || watch.setUp.used.intersects(profile.varying);
            return spoilt;
        }

        /** Whether some of these roots are constant without the mutant. */
        private boolean strays(BitSet changed) {
            return !changed.isEmpty() && changed.stream().anyMatch(root -> !profile.varying.get(root));
        }

        /** Takes in a test's outcome, and returns whether it passed. */
        private boolean note(int test, Footprint footprint) {
            Throwable failure = footprint.failure;
            if (footprint.endless) {
                failed = true;
                endless = true;
                killer = test;
            } else if (footprint.overran) {
                overrunNanos += footprint.nanos;
                doubt = "a test runs far longer with the mutant";
            } else if (failure == null) {
                return true;
            } else if (Failures.find(failure, OutOfMemoryError.class) != null) {
                sawVmError = true;
                overrunNanos = MAX_OVERRUN_NANOS;
                doubt = "a test runs out of memory with the mutant";
            } else if (sawVmError && Failures.isLinkage(failure)) {
                doubt = "an earlier mutant may have left a class of the JDK half initialised";
            } else {
                sawVmError |= Failures.find(failure, StackOverflowError.class) != null;
                failed = true;
                killer = test;
            }
            return false;
        }

        private void requireNoDoubt() throws Unsure {
            if (!failed && doubt != null) {
                throw new Unsure(doubt, false);
            }
        }

        /** The control: a failure is the mutant's only if the same tests pass, here and now, without it. */
        private void confirm(World world, BitSet tests) throws Unsure {
            boolean[] passed = {true};
            world.run(Probes.NONE, tests, profile, (test, footprint) -> passed[0] = footprint.failure == null && !footprint.overran && !footprint.endless);
            if (!passed[0]) {
                throw new Unsure("a test fails in the worker even without the mutant", false);
            }
        }

        /** A test, with those of {@code others} that run before it. For a fixture's failure, every test. */
        private BitSet upTo(int test, BitSet others) {
            if (test == PlannedClass.NO_TEST) {
                return profile.all;
            }
            BitSet tests = new BitSet();
            others.stream().filter(other -> profile.position[other] < profile.position[test]).forEach(tests::set);
            tests.set(test);
            return tests;
        }
    }
}
