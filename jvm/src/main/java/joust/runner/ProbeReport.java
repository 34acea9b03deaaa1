package joust.runner;

import java.joust.Probes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
import joust.wire.Channel;
import joust.wire.Json;

/** Sends what the probes recorded: at the end of the run, or when a test ends the JVM. */
public final class ProbeReport extends Thread implements IntConsumer {
    /** The last checkpoint that the run has passed, or -1. */
    volatile int checkpoint = -1;

    private final Channel channel;
    /** For each site, the checkpoint after which it was first reached, or null. */
    private final Integer[] firstReached;
    /** The sites at which the mutant is used. */
    private final BitSet activeMutantSites = new BitSet();

    /** @param counts the number of sites, and then of JaCoCo's probes in each class */
    ProbeReport(Channel channel, int[] counts) {
        // With a name, it does not use up one of the numbered ones.
        super("probes");
        this.channel = channel;
        firstReached = new Integer[counts[0]];
        allocate(counts);
        Probes.siteListener = this;
    }

    /** @param counts the number of sites, and then of JaCoCo's probes in each class */
    public static void allocate(int[] counts) {
        Probes.reached = new boolean[counts[0]];
        Probes.coverage = new boolean[counts.length - 1][];
        for (int type = 0; type < Probes.coverage.length; type++) {
            Probes.coverage[type] = new boolean[counts[type + 1]];
        }
    }

    /** JaCoCo's probes for each class, as zeros and ones. */
    public static List<String> coverage() {
        List<String> all = new ArrayList<>();
        for (boolean[] probes : Probes.coverage) {
            StringBuilder bits = new StringBuilder();
            for (boolean probe : probes) {
                bits.append(probe ? '1' : '0');
            }
            all.add(bits.toString());
        }
        return all;
    }

    /** Switches a mutant on, unless the run has passed a place where it would have mattered. */
    void activate(int mutant, int[] sites) {
        for (int site : sites) {
            if (firstReached[site] != null) {
                channel.send("too_late");
                return;
            }
            activeMutantSites.set(site);
        }
        Probes.activeMutant = mutant;
    }

    @Override
    public void accept(int site) {
        if (firstReached[site] == null) {
            firstReached[site] = checkpoint;
        }
        if (activeMutantSites.get(site)) {
            channel.send("used");
        }
    }

    @Override
    public void run() {
        // A run with a mutant is asked only whether it passes.
        if (activeMutantSites.isEmpty()) {
            channel.send("probes", Json.object("coverage", coverage(), "sites", Arrays.asList(firstReached)));
        }
    }

    /** Reports the coverage, and begins it afresh. */
    void flush() {
        channel.send("flushed", coverage());
        for (boolean[] probes : Probes.coverage) {
            Arrays.fill(probes, false);
        }
    }
}
