package joust.runner;

import java.util.Arrays;
import java.util.TimeZone;
import joust.wire.Channel;

/** Checks that a subject can run: the JDK knows its time zone, and its class loads with all types in its signatures. */
final class SubjectCheck {
    private SubjectCheck() {}

    static void run(Channel channel, String name, String zone) {
        // Java silently uses GMT for a zone that it does not know.
        if (!zone.equals("GMT") && TimeZone.getTimeZone(zone).getID().equals("GMT")) {
            channel.send("unknown_zone",
                    Arrays.stream(TimeZone.getAvailableIDs()).filter(zone::equalsIgnoreCase).findAny().orElse(null));
        }
        try {
            Class<?> type = Class.forName(name);
            if (type.getClassLoader() != SubjectCheck.class.getClassLoader()) {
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
