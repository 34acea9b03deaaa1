package joust.worker;

import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import joust.runner.PlannedClass;
import joust.runner.ProbeReport;
import joust.wire.Channel;

/**
 * The worker: judges many mutants in one JVM, for a suite of plain classes. When it cannot be sure that a new JVM would
 * give the same verdict, it says so, and a slower engine decides.
 *
 * <p>{@link MutantJudge} answers the commands. It first records a {@link SuiteProfile} without a mutant, and then
 * starts a {@link KillerSearch} for each mutant. Tests run in a {@link LoadedSuite}, whose classes have hooks that
 * report to a {@link TestTracer}. {@code docs/engine.md} explains why the verdicts are right.
 */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws IOException {
        Channel channel = new Channel();
        List<PlannedClass> plan = new ArrayList<>();
        MutantJudge judge = null;
        while (true) {
            List<String> command = channel.receive();
            List<String> words = command.subList(1, command.size());
            switch (command.get(0)) {
                case "class":
                    PlannedClass.add(plan, words);
                    break;
                case "probes":
                    ProbeReport.allocate(words.stream().mapToInt(Integer::parseInt).toArray());
                    break;
                case "baseline":
                    judge = new MutantJudge(plan, new ClassPath(words.get(1)), Long.parseLong(words.get(0)), () -> channel.send("alive"));
                    channel.send("baseline", judge.baseline());
                    break;
                case "excuse":
                    judge.flakyTests.or(bitSet(words));
                    break;
                case "mutant":
                    channel.send("mutant", judge.verdict(Integer.parseInt(words.get(0)), bitSet(words.subList(1, words.size()))));
                    break;
                case "killers":
                    channel.send("mutant", judge.killers(Integer.parseInt(words.get(0)), bitSet(words.subList(1, words.size()))));
                    break;
                default:
                    throw new IllegalArgumentException(command.get(0));
            }
        }
    }

    private static BitSet bitSet(List<String> numbers) {
        BitSet set = new BitSet();
        numbers.forEach(number -> set.set(Integer.parseInt(number)));
        return set;
    }
}
