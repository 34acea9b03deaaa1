package joust.runner;

import java.joust.Probes;
import java.util.Map;
import java.util.TreeMap;
import joust.wire.Channel;
import joust.wire.Json;

/** Sends what the probes recorded: at the end of the run, or when a test ends the JVM. */
final class ProbeReport extends Thread {
    private final Channel channel;

    ProbeReport(Channel channel, int sites) {
        this.channel = channel;
        Probes.reached = new boolean[sites];
    }

    @Override
    public void run() {
        Map<String, Object> coverage = new TreeMap<>();
        for (Map.Entry<String, boolean[]> type : Probes.coverage().entrySet()) {
            coverage.put(type.getKey(), bits(type.getValue()));
        }
        channel.send("probes", Json.object("coverage", coverage, "sites", bits(Probes.reached)));
    }

    private static String bits(boolean[] probes) {
        StringBuilder bits = new StringBuilder();
        for (boolean probe : probes) {
            bits.append(probe ? '1' : '0');
        }
        return bits.toString();
    }
}
