package joust.runner;

import java.joust.Probes;
import java.util.Arrays;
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
        send("probes");
    }

    private void send(String event) {
        Map<String, Object> coverage = new TreeMap<>();
        for (Map.Entry<String, boolean[]> type : Probes.coverage().entrySet()) {
            coverage.put(type.getKey(), bits(type.getValue()));
        }
        channel.send(event, Json.object("coverage", coverage, "sites", bits(Probes.reached)));
    }

    /** Reports, and begins afresh. */
    void flush() {
        send("flushed");
        for (boolean[] probes : Probes.coverage().values()) {
            Arrays.fill(probes, false);
        }
    }

    private static String bits(boolean[] probes) {
        StringBuilder bits = new StringBuilder();
        for (boolean probe : probes) {
            bits.append(probe ? '1' : '0');
        }
        return bits.toString();
    }
}
