package joust.worker;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import joust.runner.PlannedClass;
import joust.runner.ProbeReport;
import joust.wire.Json;

/** Answers the harness's questions about mutants, and keeps the profile and the loaded suite between them. */
final class MutantJudge {
    private static final long HEARTBEAT_NANOS = 100_000_000;

    /** The flaky and the code-bound tests, whose failures kill no mutant. */
    final BitSet discountedTests = new BitSet();
    SuiteProfile profile;
    /** Whether a test has run out of stack or memory, which can leave a class of the JDK half initialised. */
    boolean sawExhaustion;

    private final List<PlannedClass> plan;
    private final HookInstrumenter instrumenter;
    private final long limitNanos;
    private final Runnable sendHeartbeat;
    /** The sites that a static initialiser has reached, in this or an earlier loaded suite. */
    private final BitSet initialiserSites = new BitSet();
    private long lastHeartbeat;
    /** Its state is as the profile found it, except for the varying roots. Null after a mutant has corrupted it. */
    private LoadedSuite suite;
    private KillerSearch lastSearch;

    MutantJudge(List<PlannedClass> plan, ClassPath path, long limitMillis, Runnable sendHeartbeat) {
        this.plan = plan;
        this.sendHeartbeat = sendHeartbeat;
        limitNanos = limitMillis * 1_000_000;
        instrumenter = new HookInstrumenter(path);
    }

    /**
     * Runs the suite without a mutant. Answers with what it reached, or with why the worker cannot judge this suite.
     */
    Map<String, Object> baseline() {
        try {
            profile = new SuiteProfile(plan, suite());
            initialiserSites.or(suite.tracer.initialiserTrace.reachedSites);
            if (suite.tracer.initialiserFailed
                    || suite.tracer.initialiserTrace.usedRoots.intersects(profile.varyingRoots)) {
                throw new UndecidedException("a static initialiser fails, or uses state that changes");
            }
            List<Integer> randomTests = profile.allTests.stream().filter(test -> profile.traces[test].usedRandom)
                    .boxed().collect(Collectors.toList());
            return Json.object("profiled", Json.object(
                    "sites", profile.total.reachedSites.stream().boxed().collect(Collectors.toList()),
                    "coverage", ProbeReport.coverage(),
                    "random_tests", randomTests,
                    "slowest_ms", profile.slowestNanos / 1_000_000));
        } catch (UndecidedException undecided) {
            return Json.object("unsuitable", undecided.getMessage());
        }
    }

    /**
     * Looks for one test that fails with the mutant, or for all.
     *
     * @param sites the sites that report the mutant's infection
     */
    Map<String, Object> search(int mutant, BitSet sites, boolean findsAll) {
        lastSearch = new KillerSearch(this, mutant, sites, findsAll);
        try {
            requireOutsideInitialisers(sites);
            return lastSearch.run();
        } catch (UndecidedException undecided) {
            return unsure(undecided);
        }
    }

    /** Makes a repeat or a control run for the last search. */
    Map<String, Object> rerun(boolean withMutant) {
        try {
            return lastSearch.rerun(withMutant);
        } catch (UndecidedException undecided) {
            return unsure(undecided);
        }
    }

    private Map<String, Object> unsure(UndecidedException undecided) {
        // A test that was stopped at an unsafe call may have left its state half changed.
        if (suite != null && suite.tracer.stopReason != null) {
            suite = null;
        }
        return Json.object("unsure", Json.object(
                "reason", undecided.getMessage(),
                "spent", undecided.needsNewWorker,
                "exhausted", undecided.exhaustedTest,
                "overran", undecided.overran));
    }

    /** The loaded suite. It is loaded again if it has been discarded. */
    LoadedSuite suite() {
        if (suite == null) {
            suite = new LoadedSuite(plan, instrumenter, limitNanos, this::heartbeat);
        }
        return suite;
    }

    /** The loaded suite, with its static state as it was before any test. */
    LoadedSuite restoredSuite() throws UndecidedException {
        if (!suite().tracer.staticState.restore()) {
            throw new UndecidedException("static state changes, and cannot be put back");
        }
        return suite;
    }

    /** Discards the loaded suite, and returns the exception that the caller is to throw. */
    UndecidedException discardSuite(String reason) {
        initialiserSites.or(suite.tracer.initialiserTrace.reachedSites);
        suite = null;
        return new UndecidedException(reason);
    }

    private void requireOutsideInitialisers(BitSet sites) throws UndecidedException {
        initialiserSites.or(suite().tracer.initialiserTrace.reachedSites);
        if (sites.intersects(initialiserSites)) {
            throw new UndecidedException("a static initialiser reaches the mutant");
        }
    }

    /** Tells the harness, at most ten times a second, that the worker is not stuck. */
    private void heartbeat() {
        if (System.nanoTime() - lastHeartbeat > HEARTBEAT_NANOS) {
            lastHeartbeat = System.nanoTime();
            sendHeartbeat.run();
        }
    }
}
