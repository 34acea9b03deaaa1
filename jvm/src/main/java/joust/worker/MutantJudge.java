package joust.worker;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import joust.runner.PlannedClass;
import joust.runner.ProbeReport;
import joust.wire.Json;

/** What the worker keeps from one mutant to the next, and its answers to the harness. */
final class MutantJudge {
    private static final long HEARTBEAT_NANOS = 100_000_000;

    /** The tests whose failures count for nothing. */
    final BitSet flakyTests = new BitSet();
    SuiteProfile profile;
    /** Whether a test has run out of stack or memory, which can leave a class of the JDK half initialised. */
    boolean sawExhaustion;

    private final List<PlannedClass> plan;
    private final HookInstrumenter instrumenter;
    private final long limitNanos;
    private final Runnable sendHeartbeat;
    /** The sites that a static initialiser has reached, in any world. */
    private final BitSet initialiserSites = new BitSet();
    private long lastHeartbeat;
    /** A world whose state is as the profile found it, but for the varying roots. Null after a mutant has spoilt it. */
    private LoadedSuite suite;

    MutantJudge(List<PlannedClass> plan, ClassPath path, long limitMillis, Runnable sendHeartbeat) {
        this.plan = plan;
        this.sendHeartbeat = sendHeartbeat;
        limitNanos = limitMillis * 1_000_000;
        instrumenter = new HookInstrumenter(path);
    }

    Map<String, Object> baseline() {
        try {
            profile = new SuiteProfile(plan, suite());
            initialiserSites.or(suite.tracer.initialiserTrace.reachedSites);
            if (suite.tracer.initialiserFailed || suite.tracer.initialiserTrace.usedRoots.intersects(profile.varyingRoots)) {
                throw new UndecidedException("a static initialiser fails, or uses state that changes");
            }
            List<Integer> randomTests = profile.allTests.stream().filter(test -> profile.traces[test].usedRandom).boxed().collect(Collectors.toList());
            return Json.object("profiled", Json.object(
                    "sites", list(profile.total.reachedSites),
                    "coverage", ProbeReport.coverage(),
                    "drawing", randomTests,
                    "slowest_ms", profile.slowestNanos / 1_000_000));
        } catch (UndecidedException undecided) {
            return Json.object("unsuitable", undecided.getMessage());
        }
    }

    /** @param sites those that report the mutant's infection */
    Map<String, Object> verdict(int mutant, BitSet sites) {
        try {
            requireOutsideInitialisers(sites);
            return new KillerSearch(this, mutant, sites).verdict();
        } catch (UndecidedException undecided) {
            return answer(undecided);
        }
    }

    /** Lists every test that fails. */
    Map<String, Object> killers(int mutant, BitSet sites) {
        try {
            requireOutsideInitialisers(sites);
            return new KillerSearch(this, mutant, sites).killers();
        } catch (UndecidedException undecided) {
            return answer(undecided);
        }
    }

    LoadedSuite suite() {
        if (suite == null) {
            suite = new LoadedSuite(plan, instrumenter, limitNanos, this::heartbeat);
        }
        return suite;
    }

    /** The world, put back so that no test has left a trace. */
    LoadedSuite restoredSuite() throws UndecidedException {
        if (!suite().tracer.staticState.restore()) {
            throw new UndecidedException("static state changes, and cannot be put back");
        }
        return suite;
    }

    /** Gives the world up, and says why. */
    UndecidedException discardSuite(String reason) {
        initialiserSites.or(suite.tracer.initialiserTrace.reachedSites);
        suite = null;
        return new UndecidedException(reason);
    }

    static List<Integer> list(BitSet set) {
        return set.stream().boxed().collect(Collectors.toList());
    }

    private void requireOutsideInitialisers(BitSet sites) throws UndecidedException {
        initialiserSites.or(suite().tracer.initialiserTrace.reachedSites);
        if (sites.intersects(initialiserSites)) {
            throw new UndecidedException("a static initialiser reaches the mutant");
        }
    }

    private Map<String, Object> answer(UndecidedException undecided) {
        suite = suite != null && suite.tracer.stopReason == null ? suite : null;
        return Json.object("unsure", Json.object("reason", undecided.getMessage(), "spent", undecided.needsNewWorker, "exhausted", undecided.exhaustedTest));
    }

    private void heartbeat() {
        if (System.nanoTime() - lastHeartbeat > HEARTBEAT_NANOS) {
            lastHeartbeat = System.nanoTime();
            sendHeartbeat.run();
        }
    }
}
