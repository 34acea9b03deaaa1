package joust.runner;

import java.io.IOException;
import java.joust.Plugin;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import joust.wire.Channel;
import joust.wire.Json;
import joust.wire.Request;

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
    /** The checkpoints at which this JVM waits for requests. */
    private final BitSet freezeCheckpoints = new BitSet();
    private int nextCheckpoint;
    private ProbeReport probes;
    private Copier copier;
    private Plugin plugin;
    /** Whether the coverage of each test is reported separately. */
    private boolean coveragePerTest;
    /** Whether this JVM waits for requests after each failure, and at the end. */
    private boolean pausesForRequests;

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
        if (pausesForRequests) {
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
        if (plugin != null) {
            plugin.testFailed(failure);
        }
        channel.send("failed", Json.object(
                "test", test == PlannedClass.NO_TEST ? null : test,
                "message", Failures.message(failure),
                "linkage", Failures.isLinkage(
                        failure, plugin == null ? Collections.emptyList() : plugin.takeMissingMemberErrors()),
                "exhausted", copier != null && (Copier.stackOverflowed() || Failures.isExhaustion(failure))));
        if (pausesForRequests) {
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

    /** Executes the harness's requests until it sends {@code run}. */
    private void obey() {
        try {
            for (Request request = channel.receive(); !request.verb.equals("run"); request = channel.receive()) {
                obey(request);
            }
        } catch (IOException | ReflectiveOperationException e) {
            // JUnit would report an exception from here as a failure of the test.
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    private void obey(Request request) throws IOException, ReflectiveOperationException {
        switch (request.verb) {
            case "plan_class":
                PlannedClass.add(plan, request.text("name"), request.text("style"), request.texts("tests"));
                break;
            case "list_tests":
                channel.send("listed", TestLister.list(request));
                break;
            case "expect_another_run":
                hasNextRun = true;
                break;
            case "shift_hashes":
                IdentityHashes.shift(request.number("shift"));
                break;
            case "check_subject":
                SubjectCheck.run(channel, request.text("class"), request.text("timezone"));
                break;
            case "allocate_probes":
                probes = new ProbeReport(channel, request.number("sites"), request.numbers("probes"));
                Runtime.getRuntime().addShutdownHook(probes);
                break;
            case "report_coverage_by_test":
                coveragePerTest = true;
                break;
            case "activate_mutant":
                probes.activate(request.number("mutant"), request.numbers("sites"));
                break;
            case "install_witness":
                plugin = Agent.installPlugin(channel, "joust.witness.Witness", request);
                break;
            case "install_loop_prover":
                plugin = Agent.installPlugin(channel, "joust.worker.LoopProver", request);
                break;
            case "load_copier":
                copier = Copier.load(channel, request.text("library"));
                break;
            case "pause_after_failures":
                pausesForRequests = true;
                break;
            case "rehearse":
                WarmUp.rehearse(request.number("rounds"), Boolean.parseBoolean(request.text("jupiter")),
                        Boolean.parseBoolean(request.text("mockito")));
                break;
            case "close_jars":
                OpenJars.close(channel, request.texts("paths"));
                break;
            case "preload_classes":
                WarmUp.preload(request.texts("classes"));
                break;
            case "list_classes":
                channel.send("loaded", Agent.loadedClasses());
                break;
            case "stop_at":
                freezeCheckpoints.clear();
                for (int number : request.numbers("checkpoints")) {
                    freezeCheckpoints.set(number);
                }
                break;
            case "freeze":
                copier.freeze();
                break;
            case "echo":
                channel.send("echo", Long.parseLong(request.text("number")));
                break;
            default:
                throw new IllegalArgumentException(request.verb);
        }
    }
}
