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
    /** Tests that use such a root: their outcome can depend on what ran before. */
    final BitSet dependent = new BitSet();
    long slowest;

    private final BitSet[] reaching;
    private int started;
    private Footprint last;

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
        if (!last.passed()) {
            throw new Unsure(last.overran ? "a test is slow when watched" : "a test fails when watched: " + Failures.message(last.failure));
        }
        varying.or(world.watch.statics.changed());
        world.watch.statics.addAliases(varying);
        for (int test = 0; test < count; test++) {
            dependent.set(test, tests[test].used.intersects(varying));
        }
    }

    private boolean record(int test, Footprint footprint) {
        whole.add(footprint);
        varying.or(footprint.changed);
        slowest = Math.max(slowest, footprint.nanos);
        tests[test].add(footprint);
        position[test] = started++;
        for (int site = footprint.sites.nextSetBit(0); site >= 0; site = footprint.sites.nextSetBit(site + 1)) {
            reaching[site].set(test);
        }
        last = footprint;
        return footprint.passed();
    }

    BitSet reaching(BitSet sites) {
        BitSet found = new BitSet();
        for (int site = sites.nextSetBit(0); site >= 0; site = sites.nextSetBit(site + 1)) {
            found.or(reaching[site]);
        }
        return found;
    }
}
