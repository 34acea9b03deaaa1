package joust.worker;

import java.joust.Probes;
import java.util.BitSet;
import java.util.Collections;
import java.util.Map;
import joust.runner.Failures;
import joust.wire.Json;

/** The search for a test that fails with one mutant, among as few tests as give what the whole suite would. */
final class Search {
    private static final int NONE = -1;
    /** How long tests may overrun, in all, before the search for one that plainly fails is left to a new JVM. */
    private static final long MAX_OVERRUN_NANOS = 1_000_000_000;

    private final Trials trials;
    private final Profile profile;
    private final int mutant;
    private final BitSet sites;
    private final BitSet reaching;
    /** Tests that have passed with the mutant and without using a varying root, so that no order matters to them. */
    private final BitSet cleared = new BitSet();

    private int killer = NONE;
    private Footprint kill;
    /** Whether the mutant had infected the run before that test ended. */
    private boolean used;
    /** Whether the mutant has changed state that the profile took for constant. */
    private boolean spoilt;
    /** Whether a test that comes earlier could not be judged alone. */
    private boolean gap;
    private long overrunNanos;
    private Unsure doubt;

    Search(Trials trials, int mutant, BitSet sites) {
        this.trials = trials;
        this.mutant = mutant;
        this.sites = sites;
        profile = trials.profile;
        reaching = profile.reaching(sites);
    }

    Map<String, Object> verdict() throws Unsure {
        boolean alone = alone();
        if (!alone) {
            inOrder(null);
        }
        String unmet = killer == NONE ? null : unmetCheck(alone);
        if (unmet == null) {
            Integer test = killer == NONE ? null : killer;
            return Json.object("ran", Json.object("in_order", !alone, "killer", test, "endless", kill != null && kill.endless));
        }
        if (!kill.drew || kill.endless) {
            throw new Unsure("a failure in the worker is not clearly the mutant's");
        }
        return Json.object("flaky", Json.object("test", killer, "check", unmet, "message", Failures.message(kill.failure)));
    }

    Map<String, Object> killers() throws Unsure {
        BitSet killers = new BitSet();
        BitSet chosen = inOrder(killers);
        if (!killers.isEmpty() && !failing(trials.pristine(), Probes.NONE, chosen).isEmpty()) {
            throw new Unsure("a test fails in the worker even without the mutant");
        }
        return Json.object("killers", Json.object("tests", Trials.list(killers), "complete", doubt == null));
    }

    /** Runs the tests that reach the mutant and depend on no other. Returns whether that settles it. */
    private boolean alone() throws Unsure {
        BitSet chosen = (BitSet) reaching.clone();
        chosen.andNot(profile.dependent);
        int firstDependent = reaching.intersects(profile.dependent)
                ? reaching.stream().filter(profile.dependent::get).map(test -> profile.position[test]).min().getAsInt()
                : Integer.MAX_VALUE;
        World world = trials.world();
        world.run(mutant, chosen, profile, (test, footprint) -> {
            if (spoils(world, footprint)) {
                return false;
            }
            boolean stateless = !footprint.used.intersects(profile.varying);
            if (footprint.passed() && stateless) {
                cleared.set(test);
                return true;
            }
            // What was left out may have changed state with the mutant's help, so only a test without state counts.
            if (!stateless || footprint.usedMutable && (gap || profile.position[test] > firstDependent)) {
                gap = true;
                return true;
            }
            used = footprint.sites.intersects(sites);
            return note(test, footprint) || killer == NONE && overrunNanos < MAX_OVERRUN_NANOS;
        });
        requireUnspoilt();
        requireNoDoubt(killer != NONE);
        return killer != NONE || !gap && firstDependent == Integer.MAX_VALUE;
    }

    /**
     * Runs the suite from its first state, without the tests that the mutant cannot affect. Returns those that it chose.
     *
     * @param killers takes every failing test; with null, the first ends the search
     */
    private BitSet inOrder(BitSet killers) throws Unsure {
        BitSet chosen = (BitSet) profile.dependent.clone();
        chosen.or(reaching);
        chosen.andNot(cleared);
        used = false;
        World world = trials.pristine();
        world.run(mutant, chosen, profile, (test, footprint) -> {
            used |= footprint.sites.intersects(sites);
            if (spoils(world, footprint)) {
                return false;
            }
            boolean passed = note(test, footprint);
            if (killers != null && killer == test) {
                killers.set(test);
            }
            return passed || killers != null && overrunNanos < MAX_OVERRUN_NANOS;
        });
        // A change can be made through a root that varies anyway, to an object that another root holds too.
        spoilt = spoilt || (killer == NONE || killers != null) && strays(world.watch.statics.changed());
        requireUnspoilt();
        requireNoDoubt(killer != NONE);
        return chosen;
    }

    /** Takes in a test's outcome, and returns whether it passed or its failure counts for nothing. */
    private boolean note(int test, Footprint footprint) {
        trials.sawExhaustion |= footprint.exhausted;
        if (footprint.passed() || trials.flaky.get(test) && !footprint.overran && !footprint.endless) {
            return true;
        }
        if (trials.flaky.get(test)) {
            doubt(new Unsure("a flaky test does not end with the mutant", false, test));
        } else if (footprint.overran) {
            overrunNanos += footprint.nanos;
            doubt(new Unsure("a test runs far longer with the mutant", false, test));
        } else if (footprint.exhausted) {
            overrunNanos += footprint.nanos;
            doubt(new Unsure("a test runs out of stack or memory with the mutant", false, test));
        } else if (!footprint.endless && trials.sawExhaustion && Failures.isLinkage(footprint.failure, Collections.emptyList())) {
            doubt(new Unsure("an earlier mutant may have left a class of the JDK half initialised"));
        } else {
            killer = test;
            kill = footprint;
        }
        return false;
    }

    /** The check that the killer fails, as the harness names it, or null if its failure is the mutant's. */
    private String unmetCheck(boolean alone) throws Unsure {
        if (!used) {
            return "unused";
        }
        BitSet tests = new BitSet();
        tests.set(killer);
        if (!alone) {
            profile.dependent.stream().filter(other -> profile.position[other] < profile.position[killer]).forEach(tests::set);
        }
        if (failing(alone ? trials.world() : trials.pristine(), Probes.NONE, tests).get(killer)) {
            return "fails_in_control";
        }
        // A proof needs no second look. Where chance is in sight, one is too few.
        for (int repeat = kill.endless ? 0 : kill.drew ? 2 : 1; repeat > 0; repeat--) {
            if (!failing(alone ? trials.world() : trials.pristine(), mutant, tests).get(killer)) {
                return "not_repeated";
            }
        }
        return null;
    }

    private BitSet failing(World world, int active, BitSet tests) throws Unsure {
        BitSet failing = new BitSet();
        world.run(active, tests, profile, (test, footprint) -> {
            failing.set(test, !footprint.passed());
            return !spoils(world, footprint);
        });
        requireUnspoilt();
        return failing;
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

    private void doubt(Unsure unsure) {
        doubt = doubt == null ? unsure : doubt;
    }

    private void requireUnspoilt() throws Unsure {
        if (spoilt) {
            throw trials.spoilt("the mutant changes static state that is otherwise constant");
        }
    }

    private void requireNoDoubt(boolean killed) throws Unsure {
        if (!killed && doubt != null) {
            throw doubt;
        }
    }
}
