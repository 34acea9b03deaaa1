package joust.worker;

import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import joust.runner.Agent;
import joust.runner.PlannedClass;
import joust.runner.ProbeReport;
import joust.wire.Channel;
import joust.wire.Request;

/**
 * The worker: tries many mutants in one JVM, for a suite of plain classes. When it cannot be sure that a new JVM would
 * see the same, it says so, and a slower engine decides.
 *
 * <p>{@link MutantJudge} answers the requests. It first records a {@link SuiteProfile} without a mutant, and then
 * starts a {@link KillerSearch} for each mutant. Tests run in a {@link LoadedSuite}, whose classes have hooks that
 * report to a {@link TestTracer}. {@code docs/engine.md} explains why the verdicts are right.
 */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws IOException {
        OpenJdk.toThisLoader(Agent.instrumentation());
        Channel channel = new Channel();
        List<PlannedClass> plan = new ArrayList<>();
        MutantJudge judge = null;
        while (true) {
            Request request = channel.receive();
            switch (request.verb) {
                case "plan_class":
                    PlannedClass.add(plan, request.text("name"), request.text("style"), request.texts("tests"));
                    break;
                case "allocate_probes":
                    ProbeReport.allocate(request.number("sites"), request.numbers("probes"));
                    break;
                case "run_baseline":
                    ClassPath classPath = new ClassPath(request.texts("classpath"));
                    long limit = Long.parseLong(request.text("test_limit_ms"));
                    judge = new MutantJudge(plan, classPath, limit, () -> channel.send("alive"));
                    channel.send("baseline", judge.baseline());
                    break;
                case "discount_tests":
                    judge.discountedTests.or(bitSet(request.numbers("tests")));
                    break;
                case "judge_mutant":
                case "find_killers":
                    BitSet sites = bitSet(request.numbers("sites"));
                    boolean findsAll = request.verb.equals("find_killers");
                    channel.send("mutant", judge.search(request.number("mutant"), sites, findsAll));
                    break;
                case "rerun":
                    channel.send("mutant", judge.rerun(Boolean.parseBoolean(request.text("with_mutant"))));
                    break;
                default:
                    throw new IllegalArgumentException(request.verb);
            }
        }
    }

    private static BitSet bitSet(int[] numbers) {
        BitSet set = new BitSet();
        for (int number : numbers) {
            set.set(number);
        }
        return set;
    }
}
