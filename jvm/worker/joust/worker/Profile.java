package joust.worker;

import java.joust.Probes;
import java.util.BitSet;
import java.util.List;
import joust.runner.Failures;
import joust.runner.PlannedClass;

/** What each test does without a mutant, from one run of the whole suite. */
final class Profile {
    final Footprint[] tests;
    final Footprint whole = new Footprint();
    final BitSet all = new BitSet();
    /** The place of each test in the order of running. */
    final int[] position;
    /** Roots that some test changes. */
    final BitSet varying = new BitSet();
    /** Tests that use such a root, or whose runner may carry state: their outcome can depend on what ran before. */
    final BitSet dependent = new BitSet();
    /** Whether every runner is known to carry no state of its own. */
    boolean isolated = true;
    long slowest;

    private final BitSet[] reaching;
    private int started;
    private Throwable failure;

    Profile(List<PlannedClass> plan, World world) throws Unsure {
        int count = plan.get(plan.size() - 1).endTest;
        tests = new Footprint[count];
        position = new int[count];
        reaching = new BitSet[Probes.reached.length];
        all.set(0, count);
        for (int site = 0; site < reaching.length; site++) {
            reaching[site] = new BitSet();
        }
        for (int test = 0; test < count; test++) {
            tests[test] = new Footprint();
        }
        world.run(Probes.NONE, all, null, this::record);
        if (failure != null) {
            throw new Unsure("a test fails when watched: " + Failures.message(failure), true);
        }
        varying.or(world.watch.statics.changed());
        world.watch.statics.addAliases(varying);
        for (int test = 0; test < count; test++) {
            dependent.set(test, tests[test].used.intersects(varying));
        }
        for (int index = 0; index < plan.size(); index++) {
            if (!world.isolatesTests(index)) {
                isolated = false;
                dependent.set(plan.get(index).firstTest, plan.get(index).endTest);
            }
        }
    }

    private boolean record(int test, Footprint footprint) {
        whole.add(footprint);
        varying.or(footprint.changed);
        slowest = Math.max(slowest, footprint.nanos);
        if (test != PlannedClass.NO_TEST) {
            tests[test].add(footprint);
            position[test] = started++;
            for (int site = footprint.sites.nextSetBit(0); site >= 0; site = footprint.sites.nextSetBit(site + 1)) {
                reaching[site].set(test);
            }
        }
        failure = footprint.failure;
        return failure == null;
    }

    BitSet reaching(BitSet sites) {
        BitSet found = new BitSet();
        for (int site = sites.nextSetBit(0); site >= 0; site = sites.nextSetBit(site + 1)) {
            found.or(reaching[site]);
        }
        return found;
    }
}
