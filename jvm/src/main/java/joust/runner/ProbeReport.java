package joust.runner;

import java.joust.Probes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
import joust.wire.Channel;
import joust.wire.Json;

/**
 * Records the sites that a run reaches, and sends them with the coverage to the harness.
 *
 * <p>It is a thread so that it can be a shutdown hook: the report is then sent even if a test calls System.exit.
 */
public final class ProbeReport extends Thread implements IntConsumer {
    /** The last checkpoint that the run has reached, or -1. */
    volatile int checkpoint = -1;

    private final Channel channel;
    /** For each site, the checkpoint after which it was first reached, or null. */
    private final Integer[] firstReached;
    /** When one of these sites is reached, the harness is told that the mutant was used. */
    private final BitSet activeMutantSites = new BitSet();

    /** @param probeCounts the number of JaCoCo's probes in each class under test */
    ProbeReport(Channel channel, int sites, int[] probeCounts) {
        // A thread without a name would take the name Thread-0, which a test may expect for its own.
        super("probes");
        this.channel = channel;
        firstReached = new Integer[sites];
        allocate(sites, probeCounts);
        Probes.siteListener = this;
    }

    /** @param probeCounts the number of JaCoCo's probes in each class under test */
    public static void allocate(int sites, int[] probeCounts) {
        Probes.reached = new boolean[sites];
        Probes.coverage = new boolean[probeCounts.length][];
        for (int type = 0; type < Probes.coverage.length; type++) {
            Probes.coverage[type] = new boolean[probeCounts[type]];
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

    /** Switches a mutant on. If the run has already reached one of its sites, it reports {@code too_late} instead. */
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

    /** Called when a site is reached. */
    @Override
    public void accept(int site) {
        if (firstReached[site] == null) {
            firstReached[site] = checkpoint;
        }
        if (activeMutantSites.get(site)) {
            channel.send("used");
        }
    }

    /** Sends the report. */
    @Override
    public void run() {
        // With a mutant, the harness needs no coverage.
        if (activeMutantSites.isEmpty()) {
            channel.send("probes", Json.object("coverage", coverage(), "sites", Arrays.asList(firstReached)));
        }
    }

    /** Sends the coverage since the last flush, and clears it. */
    void flush() {
        channel.send("flushed", coverage());
        for (boolean[] probes : Probes.coverage) {
            Arrays.fill(probes, false);
        }
    }
}
