package joust.worker;

import java.joust.Probes;
import java.util.BitSet;
import java.util.Collections;
import java.util.Map;
import joust.runner.Failures;
import joust.wire.Json;

/** The search for a test that fails with one mutant, among as few tests as give what the whole suite would. */
final class KillerSearch {
    private static final int NO_KILLER = -1;
    /** How long tests may overrun, in all, before the search for one that plainly fails is left to a new JVM. */
    private static final long MAX_OVERRUN_NANOS = 1_000_000_000;

    private final MutantJudge judge;
    private final SuiteProfile profile;
    private final int mutant;
    private final BitSet sites;
    private final BitSet reachingTests;
    /** Tests that have passed with the mutant and without using a varying root, so that no order matters to them. */
    private final BitSet knownToPass = new BitSet();

    private int killer = NO_KILLER;
    private TestTrace killerTrace;
    /** Whether the mutant had infected the run before that test ended. */
    private boolean infected;
    /** Whether the mutant has changed state that the profile took for constant. */
    private boolean stateCorrupted;
    /** Whether a test that comes earlier could not be judged alone. */
    private boolean skippedEarlierTest;
    private long overrunNanos;
    private UndecidedException firstDoubt;

    KillerSearch(MutantJudge judge, int mutant, BitSet sites) {
        this.judge = judge;
        this.mutant = mutant;
        this.sites = sites;
        profile = judge.profile;
        reachingTests = profile.testsReaching(sites);
    }

    Map<String, Object> verdict() throws UndecidedException {
        boolean independent = runIndependentTests();
        if (!independent) {
            runInOrder(null);
        }
        String failedCheck = killer == NO_KILLER ? null : failedCheck(independent);
        if (failedCheck == null) {
            Integer test = killer == NO_KILLER ? null : killer;
            return Json.object("ran", Json.object("in_order", !independent, "killer", test, "endless", killerTrace != null && killerTrace.endless));
        }
        if (!killerTrace.usedRandom || killerTrace.endless) {
            throw new UndecidedException("a failure in the worker is not clearly the mutant's");
        }
        return Json.object("flaky", Json.object("test", killer, "check", failedCheck, "message", Failures.message(killerTrace.failure)));
    }

    Map<String, Object> killers() throws UndecidedException {
        BitSet killers = new BitSet();
        BitSet chosen = runInOrder(killers);
        if (!killers.isEmpty() && !failingTests(judge.restoredSuite(), Probes.NO_MUTANT, chosen).isEmpty()) {
            throw new UndecidedException("a test fails in the worker even without the mutant");
        }
        return Json.object("killers", Json.object("tests", MutantJudge.list(killers), "complete", firstDoubt == null));
    }

    /** Runs the tests that reach the mutant and depend on no other. Returns whether that settles it. */
    private boolean runIndependentTests() throws UndecidedException {
        BitSet chosen = (BitSet) reachingTests.clone();
        chosen.andNot(profile.dependentTests);
        int firstDependent = reachingTests.intersects(profile.dependentTests)
                ? reachingTests.stream().filter(profile.dependentTests::get).map(test -> profile.position[test]).min().getAsInt()
                : Integer.MAX_VALUE;
        LoadedSuite suite = judge.suite();
        suite.run(mutant, chosen, profile, (test, trace) -> {
            if (checkState(suite, trace)) {
                return false;
            }
            boolean stateless = !trace.usedRoots.intersects(profile.varyingRoots);
            if (trace.passed() && stateless) {
                knownToPass.set(test);
                return true;
            }
            // What was left out may have changed state with the mutant's help, so only a test without state counts.
            if (!stateless || trace.usedMutableState && (skippedEarlierTest || profile.position[test] > firstDependent)) {
                skippedEarlierTest = true;
                return true;
            }
            infected = trace.reachedSites.intersects(sites);
            return recordOutcome(test, trace) || killer == NO_KILLER && overrunNanos < MAX_OVERRUN_NANOS;
        });
        requireIntactState();
        requireNoDoubt(killer != NO_KILLER);
        return killer != NO_KILLER || !skippedEarlierTest && firstDependent == Integer.MAX_VALUE;
    }

    /**
     * Runs the suite from its first state, without the tests that the mutant cannot affect. Returns those that it chose.
     *
     * @param killers takes every failing test; with null, the first ends the search
     */
    private BitSet runInOrder(BitSet killers) throws UndecidedException {
        BitSet chosen = (BitSet) profile.dependentTests.clone();
        chosen.or(reachingTests);
        chosen.andNot(knownToPass);
        infected = false;
        LoadedSuite suite = judge.restoredSuite();
        suite.run(mutant, chosen, profile, (test, trace) -> {
            infected |= trace.reachedSites.intersects(sites);
            if (checkState(suite, trace)) {
                return false;
            }
            boolean passed = recordOutcome(test, trace);
            if (killers != null && killer == test) {
                killers.set(test);
            }
            return passed || killers != null && overrunNanos < MAX_OVERRUN_NANOS;
        });
        // A change can be made through a root that varies anyway, to an object that another root holds too.
        stateCorrupted = stateCorrupted || (killer == NO_KILLER || killers != null) && includesConstantRoot(suite.tracer.staticState.changedRoots());
        requireIntactState();
        requireNoDoubt(killer != NO_KILLER);
        return chosen;
    }

    /** Takes in a test's outcome, and returns whether it passed or its failure counts for nothing. */
    private boolean recordOutcome(int test, TestTrace trace) {
        judge.sawExhaustion |= trace.exhausted;
        if (trace.passed() || judge.flakyTests.get(test) && !trace.overran && !trace.endless) {
            return true;
        }
        if (judge.flakyTests.get(test)) {
            recordDoubt(new UndecidedException("a flaky test does not end with the mutant", false, test));
        } else if (trace.overran) {
            overrunNanos += trace.nanos;
            recordDoubt(new UndecidedException("a test runs far longer with the mutant", false, test));
        } else if (trace.exhausted) {
            overrunNanos += trace.nanos;
            recordDoubt(new UndecidedException("a test runs out of stack or memory with the mutant", false, test));
        } else if (!trace.endless && judge.sawExhaustion && Failures.isLinkage(trace.failure, Collections.emptyList())) {
            recordDoubt(new UndecidedException("an earlier mutant may have left a class of the JDK half initialised"));
        } else {
            killer = test;
            killerTrace = trace;
        }
        return false;
    }

    /** The check that the killer fails, as the harness names it, or null if its failure is the mutant's. */
    private String failedCheck(boolean independent) throws UndecidedException {
        if (!infected) {
            return "unused";
        }
        BitSet tests = new BitSet();
        tests.set(killer);
        if (!independent) {
            profile.dependentTests.stream().filter(other -> profile.position[other] < profile.position[killer]).forEach(tests::set);
        }
        if (failingTests(independent ? judge.suite() : judge.restoredSuite(), Probes.NO_MUTANT, tests).get(killer)) {
            return "fails_in_control";
        }
        // A proof needs no second look. Where chance is in sight, one is too few.
        for (int repeat = killerTrace.endless ? 0 : killerTrace.usedRandom ? 2 : 1; repeat > 0; repeat--) {
            if (!failingTests(independent ? judge.suite() : judge.restoredSuite(), mutant, tests).get(killer)) {
                return "not_repeated";
            }
        }
        return null;
    }

    private BitSet failingTests(LoadedSuite suite, int active, BitSet tests) throws UndecidedException {
        BitSet failing = new BitSet();
        suite.run(active, tests, profile, (test, trace) -> {
            failing.set(test, !trace.passed());
            return !checkState(suite, trace);
        });
        requireIntactState();
        return failing;
    }

    private boolean checkState(LoadedSuite suite, TestTrace trace) {
        TestTracer tracer = suite.tracer;
        stateCorrupted |= includesConstantRoot(trace.changedRoots) || tracer.initialiserFailed || sites.intersects(tracer.initialiserTrace.reachedSites)
                || tracer.initialiserTrace.usedRoots.intersects(profile.varyingRoots);
        return stateCorrupted;
    }

    /** Whether some of these roots are constant without the mutant. */
    private boolean includesConstantRoot(BitSet changed) {
        return !changed.isEmpty() && changed.stream().anyMatch(root -> !profile.varyingRoots.get(root));
    }

    private void recordDoubt(UndecidedException undecided) {
        firstDoubt = firstDoubt == null ? undecided : firstDoubt;
    }

    private void requireIntactState() throws UndecidedException {
        if (stateCorrupted) {
            throw judge.discardSuite("the mutant changes static state that is otherwise constant");
        }
    }

    private void requireNoDoubt(boolean killed) throws UndecidedException {
        if (!killed && firstDoubt != null) {
            throw firstDoubt;
        }
    }
}
