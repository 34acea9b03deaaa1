package joust.worker;

import java.joust.Probes;
import java.util.BitSet;
import java.util.List;
import joust.runner.Failures;
import joust.runner.PlannedClass;

/** What each test does without a mutant, from one run of the whole suite. */
final class SuiteProfile {
    final TestTrace[] traces;
    /** The sum of all traces. */
    final TestTrace total = new TestTrace();
    final BitSet allTests = new BitSet();
    /** The place of each test in the order of running. */
    final int[] position;
    /** The roots that some test changes, and those that share a changeable object with them. */
    final BitSet varyingRoots = new BitSet();
    /** The tests that use a varying root. Their outcome can depend on the tests that ran before. */
    final BitSet dependentTests = new BitSet();
    long slowestNanos;

    private final BitSet[] testsBySite;
    private int nextPosition;
    private TestTrace lastTrace;

    SuiteProfile(List<PlannedClass> plan, LoadedSuite suite) throws UndecidedException {
        int count = plan.get(plan.size() - 1).endTest;
        traces = new TestTrace[count];
        position = new int[count];
        testsBySite = new BitSet[Probes.reached.length];
        allTests.set(0, count);
        for (int site = 0; site < testsBySite.length; site++) {
            testsBySite[site] = new BitSet();
        }
        for (int test = 0; test < count; test++) {
            traces[test] = new TestTrace();
        }
        suite.run(Probes.NO_MUTANT, allTests, null, this::record);
        if (!lastTrace.passed()) {
            throw new UndecidedException(lastTrace.overran
                    ? "a test is slow when watched"
                    : "a test fails when watched: " + Failures.message(lastTrace.failure));
        }
        varyingRoots.or(suite.tracer.staticState.changedRoots());
        suite.tracer.staticState.addAliases(varyingRoots);
        for (int test = 0; test < count; test++) {
            dependentTests.set(test, traces[test].usedRoots.intersects(varyingRoots));
        }
    }

    /** Returns whether the run goes on, which it does until a test fails. */
    private boolean record(int test, TestTrace trace) {
        total.add(trace);
        varyingRoots.or(trace.changedRoots);
        slowestNanos = Math.max(slowestNanos, trace.nanos);
        traces[test].add(trace);
        position[test] = nextPosition;
        nextPosition++;
        for (int site = trace.reachedSites.nextSetBit(0); site >= 0; site = trace.reachedSites.nextSetBit(site + 1)) {
            testsBySite[site].set(test);
        }
        lastTrace = trace;
        return trace.passed();
    }

    /** The tests that reach at least one of these sites. */
    BitSet testsReaching(BitSet sites) {
        BitSet found = new BitSet();
        for (int site = sites.nextSetBit(0); site >= 0; site = sites.nextSetBit(site + 1)) {
            found.or(testsBySite[site]);
        }
        return found;
    }
}
