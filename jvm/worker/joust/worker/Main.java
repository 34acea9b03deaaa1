package joust.worker;

import java.io.IOException;
import java.joust.Probes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import joust.runner.PlannedClass;
import joust.wire.Channel;

/**
 * The default engine's worker: tries many mutants in one JVM, and says so whenever a new JVM might see otherwise.
 *
 * <p>{@code docs/engine.md} gives the reasoning that the classes of this package carry out.
 */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws IOException {
        Channel channel = new Channel();
        List<PlannedClass> plan = new ArrayList<>();
        Trials trials = null;
        while (true) {
            List<String> command = channel.receive();
            switch (command.get(0)) {
                case "class":
                    PlannedClass.add(plan, command);
                    break;
                case "baseline":
                    Probes.reached = new boolean[Integer.parseInt(command.get(1))];
                    trials = new Trials(plan, new ClassPath(command.get(2)), () -> channel.send("alive"));
                    channel.send("baseline", trials.baseline());
                    break;
                case "mutant":
                case "killers":
                    List<Integer> sites = command.stream().skip(3).map(Integer::valueOf).collect(Collectors.toList());
                    boolean all = command.get(0).equals("killers");
                    channel.send("mutant", trials.mutant(Integer.parseInt(command.get(1)), sites, Boolean.parseBoolean(command.get(2)), all));
                    break;
                default:
                    throw new IllegalArgumentException(command.get(0));
            }
        }
    }
}
