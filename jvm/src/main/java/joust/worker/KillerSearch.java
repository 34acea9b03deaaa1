package joust.worker;

import java.joust.Probes;
import java.util.BitSet;
import java.util.Collections;
import java.util.Map;
import joust.runner.Failures;
import joust.wire.Json;

/**
 * Searches for a test that kills one mutant. It runs only the tests that can affect the whole suite's verdict.
 *
 * <p>It first runs the independent tests that reach the mutant. If they do not decide, it restores the static state,
 * and runs the dependent tests too, in the suite's order. A kill counts only after a control run and a repeat.
 * A survival needs a control run if the clock may have had a part in it.
 */
final class KillerSearch {
    private static final int NO_KILLER = -1;
    /** The total time that tests may spend in overruns. After that, the search ends and a new JVM decides. */
    private static final long MAX_OVERRUN_NANOS = 1_000_000_000;

    private final MutantJudge judge;
    private final SuiteProfile profile;
    private final int mutant;
    private final BitSet sites;
    private final BitSet reachingTests;
    /** The tests that passed with the mutant and used no varying root. They pass in any order. */
    private final BitSet knownToPass = new BitSet();

    /** The tests that passed with the mutant, and read the clock or a random number. */
    private final BitSet passedByClock = new BitSet();

    private int killer = NO_KILLER;
    private TestTrace killerTrace;
    /** Whether the mutant had infected the run before the killer ended. */
    private boolean infected;
    /** Whether the static state no longer fits the profile, so that the loaded suite cannot be used again. */
    private boolean stateCorrupted;
    /** Whether the result of an earlier test was set aside, because it may depend on tests that did not run. */
    private boolean skippedEarlierTest;
    private long overrunNanos;
    /** Why the first test that did not pass could not count as a kill. It is thrown if no other test kills. */
    private UndecidedException firstDoubt;

    KillerSearch(MutantJudge judge, int mutant, BitSet sites) {
        this.judge = judge;
        this.mutant = mutant;
        this.sites = sites;
        profile = judge.profile;
        reachingTests = profile.testsReaching(sites);
    }

    /** The answer for the harness: the first killer or none, or a test that turned out to be flaky. */
    Map<String, Object> verdict() throws UndecidedException {
        boolean independent = runIndependentTests();
        if (!independent) {
            runInOrder(null);
        }
        if (killer == NO_KILLER) {
            requireControlOfSurvival(independent);
        }
        String failedCheck = killer == NO_KILLER ? null : failedCheck(independent);
        if (failedCheck == null) {
            Integer test = killer == NO_KILLER ? null : killer;
            return Json.object("ran", Json.object(
                    "in_order", !independent, "killer", test, "endless", killerTrace != null && killerTrace.endless));
        }
        if (!killerTrace.usedRandom || killerTrace.endless) {
            throw new UndecidedException("a failure in the worker is not clearly the mutant's");
        }
        return Json.object("flaky",
                Json.object("test", killer, "check", failedCheck, "message", Failures.message(killerTrace.failure)));
    }

    /** The answer for the harness with every test that fails. */
    Map<String, Object> killers() throws UndecidedException {
        BitSet killers = new BitSet();
        BitSet chosen = runInOrder(killers);
        if (!killers.isEmpty() && !failingTests(judge.restoredSuite(), Probes.NO_MUTANT, chosen).isEmpty()) {
            throw new UndecidedException("a test fails in the worker even without the mutant");
        }
        return Json.object("killers", Json.object("tests", MutantJudge.list(killers), "complete", firstDoubt == null));
    }

    /** Runs the independent tests that reach the mutant. Returns whether that decides the verdict. */
    private boolean runIndependentTests() throws UndecidedException {
        BitSet chosen = (BitSet) reachingTests.clone();
        chosen.andNot(profile.dependentTests);
        int firstDependent = reachingTests.intersects(profile.dependentTests)
                ? reachingTests.stream().filter(profile.dependentTests::get)
                        .map(test -> profile.position[test]).min().getAsInt()
                : Integer.MAX_VALUE;
        LoadedSuite suite = judge.suite();
        suite.run(mutant, chosen, profile, (test, trace) -> {
            checkState(suite, trace);
            if (stateCorrupted) {
                return false;
            }
            boolean stateless = !trace.usedRoots.intersects(profile.varyingRoots);
            if (trace.passed() && stateless) {
                knownToPass.set(test);
                passedByClock.set(test, readsClock(test, trace));
                return true;
            }
            // An earlier test that was left out might have changed state with this mutant. After such a test, a failure
            // counts only if the failing test used no state that can change.
            if (!stateless
                    || trace.usedMutableState && (skippedEarlierTest || profile.position[test] > firstDependent)) {
                skippedEarlierTest = true;
                return true;
            }
            infected = trace.reachedSites.intersects(sites);
            boolean passed = recordOutcome(test, trace);
            return passed || killer == NO_KILLER && overrunNanos < MAX_OVERRUN_NANOS;
        });
        requireIntactState();
        requireNoDoubt(killer != NO_KILLER);
        return killer != NO_KILLER || !skippedEarlierTest && firstDependent == Integer.MAX_VALUE;
    }

    /**
     * Runs the suite from its initial state, without the tests that the mutant cannot affect.
     *
     * @param killers gets every failing test; if it is null, the run ends at the first failure
     * @return the tests that were chosen
     */
    private BitSet runInOrder(BitSet killers) throws UndecidedException {
        BitSet chosen = (BitSet) profile.dependentTests.clone();
        chosen.or(reachingTests);
        chosen.andNot(knownToPass);
        infected = false;
        LoadedSuite suite = judge.restoredSuite();
        suite.run(mutant, chosen, profile, (test, trace) -> {
            infected |= trace.reachedSites.intersects(sites);
            checkState(suite, trace);
            if (stateCorrupted) {
                return false;
            }
            boolean passed = recordOutcome(test, trace);
            if (killers != null && killer == test) {
                killers.set(test);
            }
            return passed || killers != null && overrunNanos < MAX_OVERRUN_NANOS;
        });
        // A test can change an object through a varying root while a constant root holds the same object.
        // No trace shows that, so all roots are compared here.
        if (!stateCorrupted && (killer == NO_KILLER || killers != null)) {
            stateCorrupted = includesConstantRoot(suite.tracer.staticState.changedRoots());
        }
        requireIntactState();
        requireNoDoubt(killer != NO_KILLER);
        return chosen;
    }

    /** Records a test as the killer, or as a doubt, if it is one. Returns true if it passed, or is discounted. */
    private boolean recordOutcome(int test, TestTrace trace) {
        judge.sawExhaustion |= trace.exhausted;
        if (trace.passed() || judge.discountedTests.get(test) && !trace.overran && !trace.endless) {
            passedByClock.set(test, readsClock(test, trace));
            return true;
        }
        if (judge.discountedTests.get(test)) {
            recordDoubt(new UndecidedException("a flaky test does not end with the mutant", false, test));
        } else if (trace.overran) {
            overrunNanos += trace.nanos;
            recordDoubt(new UndecidedException("a test runs far longer with the mutant", false, test));
        } else if (trace.exhausted) {
            overrunNanos += trace.nanos;
            recordDoubt(new UndecidedException("a test runs out of stack or memory with the mutant", false, test));
        } else if (!trace.endless && judge.sawExhaustion
                && Failures.isLinkage(trace.failure, Collections.emptyList())) {
            recordDoubt(new UndecidedException("an earlier mutant may have left a class of the JDK half initialised"));
        } else {
            killer = test;
            killerTrace = trace;
        }
        return false;
    }

    private boolean readsClock(int test, TestTrace trace) {
        return !judge.discountedTests.get(test) && (trace.usedRandom || profile.traces[test].usedRandom);
    }

    /** Static state is as old as the worker. A deadline in it may have passed, and then hide the mutant. */
    private void requireControlOfSurvival(boolean independent) throws UndecidedException {
        if (passedByClock.isEmpty()) {
            return;
        }
        BitSet tests = (BitSet) passedByClock.clone();
        if (!independent) {
            tests.or(profile.dependentTests);
        }
        LoadedSuite suite = independent ? judge.suite() : judge.restoredSuite();
        if (failingTests(suite, Probes.NO_MUTANT, tests).intersects(passedByClock)) {
            throw new UndecidedException("a test fails in the worker even without the mutant");
        }
    }

    /**
     * Checks that the mutant caused the killer's failure. Returns the harness's name for the check that fails, or null.
     */
    private String failedCheck(boolean independent) throws UndecidedException {
        if (!infected) {
            return "unused";
        }
        BitSet tests = new BitSet();
        tests.set(killer);
        if (!independent) {
            profile.dependentTests.stream().filter(other -> profile.position[other] < profile.position[killer])
                    .forEach(tests::set);
        }
        if (failingTests(independent ? judge.suite() : judge.restoredSuite(), Probes.NO_MUTANT, tests).get(killer)) {
            return "fails_in_control";
        }
        // A proven endless loop needs no repeat. A test that uses random numbers needs two.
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
            checkState(suite, trace);
            return !stateCorrupted;
        });
        requireIntactState();
        return failing;
    }

    /** Sets {@link #stateCorrupted} if the test changed a constant root, or a static initialiser went another way. */
    private void checkState(LoadedSuite suite, TestTrace trace) {
        TestTracer tracer = suite.tracer;
        stateCorrupted |= includesConstantRoot(trace.changedRoots)
                || tracer.initialiserFailed
                || sites.intersects(tracer.initialiserTrace.reachedSites)
                || tracer.initialiserTrace.usedRoots.intersects(profile.varyingRoots);
    }

    /** Whether one of these roots never changes without the mutant. */
    private boolean includesConstantRoot(BitSet changed) {
        return !changed.isEmpty() && changed.stream().anyMatch(root -> !profile.varyingRoots.get(root));
    }

    private void recordDoubt(UndecidedException undecided) {
        if (firstDoubt == null) {
            firstDoubt = undecided;
        }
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
