package joust.runner;

import java.io.IOException;
import joust.wire.Channel;

/** Runs a suite once, whole and in order: in this JVM, or in copies of it. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws IOException {
        Channel channel = new Channel();
        SuiteRun suite;
        do {
            suite = new SuiteRun(channel);
            suite.run();
        } while (suite.hasNextRun);
        Runtime.getRuntime().halt(0);
    }
}
