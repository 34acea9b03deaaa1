package joust.worker;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import joust.runner.PlannedClass;
import joust.runner.ProbeReport;
import joust.wire.Json;

/** What the worker keeps from one mutant to the next, and its answers to the harness. */
final class Trials {
    private static final long PULSE_NANOS = 100_000_000;

    /** The tests whose failures count for nothing. */
    final BitSet flaky = new BitSet();
    Profile profile;
    /** Whether a test has run out of stack or memory, which can leave a class of the JDK half initialised. */
    boolean sawExhaustion;

    private final List<PlannedClass> plan;
    private final Hooks hooks;
    private final long limitNanos;
    private final Runnable alive;
    /** The sites that a static initialiser has reached, in any world. */
    private final BitSet setUpSites = new BitSet();
    private long lastPulse;
    /** A world whose state is as the profile found it, but for the varying roots. Null after a mutant has spoilt it. */
    private World shared;

    Trials(List<PlannedClass> plan, ClassPath path, long limitMillis, Runnable alive) {
        this.plan = plan;
        this.alive = alive;
        limitNanos = limitMillis * 1_000_000;
        hooks = new Hooks(path);
    }

    Map<String, Object> baseline() {
        try {
            profile = new Profile(plan, world());
            setUpSites.or(shared.watch.setUp.sites);
            if (shared.watch.brokenClass || shared.watch.setUp.used.intersects(profile.varying)) {
                throw new Unsure("a static initialiser fails, or uses state that changes");
            }
            List<Integer> drawing = profile.all.stream().filter(test -> profile.tests[test].drew).boxed().collect(Collectors.toList());
            return Json.object("profiled", Json.object(
                    "sites", list(profile.whole.sites),
                    "coverage", ProbeReport.coverage(),
                    "drawing", drawing,
                    "slowest_ms", profile.slowest / 1_000_000));
        } catch (Unsure unsure) {
            return Json.object("unsuitable", unsure.getMessage());
        }
    }

    /** @param sites those that report the mutant's infection */
    Map<String, Object> verdict(int mutant, BitSet sites) {
        try {
            requireOutsideSetUp(sites);
            return new Search(this, mutant, sites).verdict();
        } catch (Unsure unsure) {
            return answer(unsure);
        }
    }

    /** Lists every test that fails. */
    Map<String, Object> killers(int mutant, BitSet sites) {
        try {
            requireOutsideSetUp(sites);
            return new Search(this, mutant, sites).killers();
        } catch (Unsure unsure) {
            return answer(unsure);
        }
    }

    World world() {
        if (shared == null) {
            shared = new World(plan, hooks, limitNanos, this::pulse);
        }
        return shared;
    }

    /** The world, put back so that no test has left a trace. */
    World pristine() throws Unsure {
        if (!world().watch.statics.restore()) {
            throw new Unsure("static state changes, and cannot be put back");
        }
        return shared;
    }

    /** Gives the world up, and says why. */
    Unsure spoilt(String reason) {
        setUpSites.or(shared.watch.setUp.sites);
        shared = null;
        return new Unsure(reason);
    }

    static List<Integer> list(BitSet set) {
        return set.stream().boxed().collect(Collectors.toList());
    }

    private void requireOutsideSetUp(BitSet sites) throws Unsure {
        setUpSites.or(world().watch.setUp.sites);
        if (sites.intersects(setUpSites)) {
            throw new Unsure("a static initialiser reaches the mutant");
        }
    }

    private Map<String, Object> answer(Unsure unsure) {
        shared = shared != null && shared.watch.escape == null ? shared : null;
        return Json.object("unsure", Json.object("reason", unsure.getMessage(), "spent", unsure.spent, "exhausted", unsure.exhausted));
    }

    private void pulse() {
        if (System.nanoTime() - lastPulse > PULSE_NANOS) {
            lastPulse = System.nanoTime();
            alive.run();
        }
    }
}
