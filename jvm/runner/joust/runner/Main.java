package joust.runner;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TimeZone;
import joust.wire.Channel;

/** Runs a suite once, whole and in order, in this JVM. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws IOException {
        Channel channel = new Channel();
        List<PlannedClass> plan = new ArrayList<>();
        ProbeReport probes = null;
        boolean apart = false;
        for (List<String> command = channel.receive(); !command.get(0).equals("run"); command = channel.receive()) {
            switch (command.get(0)) {
                case "class":
                    PlannedClass.add(plan, command);
                    break;
                case "probes":
                    probes = new ProbeReport(channel, Integer.parseInt(command.get(1)));
                    Runtime.getRuntime().addShutdownHook(probes);
                    break;
                case "apart":
                    apart = true;
                    break;
                case "check":
                    check(channel, command.get(1), command.get(2));
                    break;
                default:
                    throw new IllegalArgumentException(command.get(0));
            }
        }
        for (int index = 0; index < plan.size(); index++) {
            channel.send("class", index);
            new ClassRun(channel, plan.get(index), apart ? probes : null).run();
            if (apart) {
                probes.flush();
            }
        }
        if (probes != null) {
            probes.run();
        }
        channel.send("done");
        Runtime.getRuntime().halt(0);
    }

    /** Loads a class under test as a test would, with all that its signatures name. */
    private static void check(Channel channel, String name, String zone) {
        // Java takes a zone that it does not know for GMT, without a word.
        if (!zone.equals("GMT") && TimeZone.getTimeZone(zone).getID().equals("GMT")) {
            channel.send("unknown_zone", Arrays.stream(TimeZone.getAvailableIDs()).filter(zone::equalsIgnoreCase).findAny().orElse(null));
        }
        try {
            Class<?> type = Class.forName(name);
            if (type.getClassLoader() != Main.class.getClassLoader()) {
                throw new LinkageError("the JDK has a class of this name, which takes its place");
            }
            type.getDeclaredConstructors();
            type.getDeclaredMethods();
            type.getDeclaredFields();
        } catch (Throwable failure) {
            channel.send("unloadable", Failures.message(failure));
        }
    }
}
