package joust.worker;

import java.joust.Probes;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import joust.runner.Failures;
import joust.wire.Json;

/**
 * Searches for a test that kills one mutant. It runs only the tests that can affect the whole suite's verdict.
 *
 * <p>It first runs the independent tests that reach the mutant. If they do not decide, it restores the static state,
 * and runs the dependent tests too, in the suite's order. The harness decides whether the mutant is to blame,
 * and asks for a {@link #rerun} as a control run or a repeat.
 */
final class KillerSearch {
    /** The total time that tests may spend in overruns. After that, the search ends and a new JVM decides. */
    private static final long MAX_OVERRUN_NANOS = 1_000_000_000;

    private final MutantJudge judge;
    private final SuiteProfile profile;
    private final int mutant;
    private final BitSet sites;
    /** Whether the search goes on after the first failure. */
    private final boolean findsAll;
    private final BitSet reachingTests;
    /** The tests that passed with the mutant and used no varying root. They pass in any order. */
    private final BitSet knownToPass = new BitSet();
    /** The tests that passed with the mutant, and read the clock or a random number. */
    private final BitSet passedByClock = new BitSet();
    /** The traces of the tests that failed with the mutant, in the order of running. */
    private final Map<Integer, TestTrace> failures = new LinkedHashMap<>();

    private boolean inOrder;
    /** Whether the mutant has infected the current run. */
    private boolean infected;
    /** Whether the static state no longer fits the profile, so that the loaded suite cannot be used again. */
    private boolean stateCorrupted;
    /** Whether the result of an earlier test was set aside, because it may depend on tests that did not run. */
    private boolean skippedEarlierTest;
    private long overrunNanos;
    /** Why the first test that did not pass could not count as a kill. It is thrown if no other test kills. */
    private UndecidedException firstDoubt;

    KillerSearch(MutantJudge judge, int mutant, BitSet sites, boolean findsAll) {
        this.judge = judge;
        this.mutant = mutant;
        this.sites = sites;
        this.findsAll = findsAll;
        profile = judge.profile;
        reachingTests = profile.testsReaching(sites);
    }

    /** Runs the tests with the mutant. */
    Map<String, Object> run() throws UndecidedException {
        inOrder = findsAll || !runIndependentTests();
        if (inOrder) {
            runInOrder();
        }
        // Static state is as old as the worker. A deadline in it may have passed, and then hide the mutant.
        return report(failures, firstDoubt == null, failures.isEmpty() && !passedByClock.isEmpty());
    }

    /** Runs the tests on which the search's result rests, with those that prepare their state. Reports the former. */
    Map<String, Object> rerun(boolean withMutant) throws UndecidedException {
        Integer killer = findsAll || failures.isEmpty() ? null : failures.keySet().iterator().next();
        BitSet watched = new BitSet();
        if (killer == null) {
            watched.or(findsAll ? affectedTests() : passedByClock);
        } else {
            watched.set(killer);
        }
        BitSet chosen = (BitSet) watched.clone();
        if (inOrder) {
            profile.dependentTests.stream()
                    .filter(test -> killer == null || profile.position[test] < profile.position[killer])
                    .forEach(chosen::set);
        }
        Map<Integer, TestTrace> failed = new LinkedHashMap<>();
        infected = false;
        LoadedSuite suite = inOrder ? judge.restoredSuite() : judge.suite();
        suite.run(withMutant ? mutant : Probes.NO_MUTANT, chosen, profile, (test, trace) -> {
            noteInfection(trace);
            if (watched.get(test) && !trace.passed()) {
                failed.put(test, trace);
            }
            checkState(suite, trace);
            return !stateCorrupted;
        });
        requireIntactState();
        return report(failed, true, false);
    }

    private Map<String, Object> report(Map<Integer, TestTrace> failed, boolean complete, boolean needsControl) {
        List<Object> described = new ArrayList<>();
        // The harness shows a message only for a flaky test, and only a random test can be found flaky here.
        failed.forEach((test, trace) -> described.add(Json.object(
                "test", test,
                "used", trace.infected,
                "endless", trace.endless,
                "random", trace.usedRandom,
                "message", trace.usedRandom && trace.failure != null ? Failures.message(trace.failure) : "")));
        return Json.object("ran", Json.object(
                "in_order", inOrder, "failures", described, "complete", complete, "needs_control", needsControl));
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
            trace.infected = trace.reachedSites.intersects(sites);
            boolean passed = recordOutcome(test, trace);
            return passed || failures.isEmpty() && overrunNanos < MAX_OVERRUN_NANOS;
        });
        requireIntactState();
        requireNoDoubt();
        return !failures.isEmpty() || !skippedEarlierTest && firstDependent == Integer.MAX_VALUE;
    }

    /** Runs the suite from its initial state, without the tests that the mutant cannot affect. */
    private void runInOrder() throws UndecidedException {
        LoadedSuite suite = judge.restoredSuite();
        suite.run(mutant, affectedTests(), profile, (test, trace) -> {
            noteInfection(trace);
            checkState(suite, trace);
            if (stateCorrupted) {
                return false;
            }
            boolean passed = recordOutcome(test, trace);
            return passed || findsAll && overrunNanos < MAX_OVERRUN_NANOS;
        });
        // A test can change an object through a varying root while a constant root holds the same object.
        // No trace shows that, so all roots are compared here.
        if (!stateCorrupted && (failures.isEmpty() || findsAll)) {
            stateCorrupted = includesConstantRoot(suite.tracer.staticState.changedRoots());
        }
        requireIntactState();
        requireNoDoubt();
    }

    private BitSet affectedTests() {
        BitSet tests = (BitSet) profile.dependentTests.clone();
        tests.or(reachingTests);
        tests.andNot(knownToPass);
        return tests;
    }

    private void noteInfection(TestTrace trace) {
        infected |= trace.reachedSites.intersects(sites);
        trace.infected = infected;
    }

    /** Records a test as a failure, or as a doubt, if it is one. Returns true if it passed, or is discounted. */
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
            UndecidedException doubt = new UndecidedException("a test runs far longer with the mutant", false, test);
            doubt.overran = true;
            recordDoubt(doubt);
        } else if (trace.exhausted) {
            overrunNanos += trace.nanos;
            recordDoubt(new UndecidedException("a test runs out of stack or memory with the mutant", false, test));
        } else if (!trace.endless && judge.sawExhaustion
                && Failures.isLinkage(trace.failure, Collections.emptyList())) {
            recordDoubt(new UndecidedException("an earlier mutant may have left a class of the JDK half initialised"));
        } else {
            failures.put(test, trace);
        }
        return false;
    }

    private boolean readsClock(int test, TestTrace trace) {
        return !judge.discountedTests.get(test) && (trace.usedRandom || profile.traces[test].usedRandom);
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

    private void requireNoDoubt() throws UndecidedException {
        if (failures.isEmpty() && firstDoubt != null) {
            throw firstDoubt;
        }
    }
}
