package joust.runner;

import java.io.IOException;
import java.joust.Plugin;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import joust.wire.Channel;
import joust.wire.Json;

/**
 * One run of the suite, as the harness directs it.
 *
 * <p>The start of each class and of each test is a checkpoint. They are numbered as they come, and at those that the
 * harness has chosen, the JVM freezes so that it can be copied.
 */
final class SuiteRun {
    /** Whether the harness has more tests for this JVM after these. */
    boolean hasNextRun;

    private final Channel channel;
    private final List<PlannedClass> plan = new ArrayList<>();
    private final Thread mainThread = Thread.currentThread();
    /** The checkpoints at which this JVM waits for commands. */
    private final BitSet freezeCheckpoints = new BitSet();
    private int nextCheckpoint;
    private ProbeReport probes;
    private Copier copier;
    private Plugin plugin;
    /** Whether the coverage of each test is reported separately. */
    private boolean coveragePerTest;
    /** Whether this JVM waits for commands after each failure, and at the end. */
    private boolean pausesForCommands;

    SuiteRun(Channel channel) {
        this.channel = channel;
    }

    void run() {
        obey();
        for (int index = 0; index < plan.size(); index++) {
            reachCheckpoint();
            channel.send("class", index);
            new ClassRun(channel, plan.get(index), this).run();
            reportEndedTest();
        }
        if (probes != null) {
            probes.run();
        }
        channel.send("done");
        if (pausesForCommands) {
            obey();
        }
    }

    void startTest(int test) {
        reportEndedTest();
        reachCheckpoint();
        channel.send("started", test);
        if (plugin != null) {
            plugin.testStarting(test);
        }
    }

    void fail(int test, Throwable failure) {
        channel.send("failed", Json.object(
                "test", test == PlannedClass.NO_TEST ? null : test,
                "message", Failures.message(failure),
                "linkage", Failures.isLinkage(
                        failure, plugin == null ? Collections.emptyList() : plugin.takeMissingMemberErrors()),
                "exhausted", copier != null && (Copier.stackOverflowed() || Failures.isExhaustion(failure))));
        if (pausesForCommands) {
            obey();
        }
    }

    /** Reports the coverage and the missing members of the test, or the set-up of a class, that has just ended. */
    private void reportEndedTest() {
        if (coveragePerTest) {
            probes.flush();
        }
        if (plugin != null && !plugin.takeMissingMemberErrors().isEmpty()) {
            channel.send("met_missing");
        }
    }

    private void reachCheckpoint() {
        // The thread that freezes becomes the first thread of the copy, and must live as long as the copy does.
        if (Thread.currentThread() != mainThread) {
            return;
        }
        int number = nextCheckpoint++;
        if (freezeCheckpoints.get(number)) {
            channel.send("checkpoint", number);
            obey();
        }
        if (probes != null) {
            probes.checkpoint = number;
        }
    }

    /** Executes the harness's commands until it sends {@code run}. */
    private void obey() {
        try {
            for (List<String> command = channel.receive(); !command.get(0).equals("run"); command = channel.receive()) {
                obey(command.get(0), command.subList(1, command.size()));
            }
        } catch (IOException | ReflectiveOperationException e) {
            // JUnit would report an exception from here as a failure of the test.
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    private void obey(String verb, List<String> words) throws IOException, ReflectiveOperationException {
        switch (verb) {
            case "class":
                PlannedClass.add(plan, words);
                break;
            case "check":
                SubjectCheck.run(channel, words.get(0), words.get(1));
                break;
            case "shift_hashes":
                IdentityHashes.shift(Integer.parseInt(words.get(0)));
                break;
            case "probes":
                probes = new ProbeReport(channel, numbers(words));
                Runtime.getRuntime().addShutdownHook(probes);
                break;
            case "apart":
                coveragePerTest = true;
                break;
            case "sequel":
                hasNextRun = true;
                break;
            case "pause":
                pausesForCommands = true;
                break;
            case "activate":
                probes.activate(Integer.parseInt(words.get(0)), numbers(words.subList(1, words.size())));
                break;
            case "plugin":
                plugin = Agent.installPlugin(channel, words.get(0), words.get(1), words.subList(2, words.size()));
                break;
            case "copier":
                copier = Copier.load(channel, words.get(0));
                break;
            case "warm_up":
                WarmUp.run();
                break;
            case "preload":
                WarmUp.preload(words);
                break;
            case "list_classes":
                channel.send("loaded", Agent.loadedClasses());
                break;
            case "stops":
                freezeCheckpoints.clear();
                for (int number : numbers(words)) {
                    freezeCheckpoints.set(number);
                }
                break;
            case "freeze":
                copier.freeze();
                break;
            case "echo":
                channel.send("echo", Long.parseLong(words.get(0)));
                break;
            default:
                throw new IllegalArgumentException(verb);
        }
    }

    private static int[] numbers(List<String> words) {
        int[] numbers = new int[words.size()];
        for (int index = 0; index < numbers.length; index++) {
            numbers[index] = Integer.parseInt(words.get(index));
        }
        return numbers;
    }
}
