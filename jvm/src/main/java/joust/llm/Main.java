package joust.llm;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * {@code builtin: llm}, as a contestant. It asks a model for tests, sends their errors back a few times, and hands in
 * the answer with the most tests that pass. Its argument is the class path that tests get beside the subject's.
 */
public final class Main {
    private static final String USUAL_REPAIRS = "3";
    /** The end of the budget is kept for compiling and running the last answer. */
    private static final double LEAST_RESERVE_SECONDS = 4;

    private final Path sources;
    private final List<File> classpath;

    private Main(Path sources, List<File> classpath) {
        this.sources = sources;
        this.classpath = classpath;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        if (!"BENCHMARK".equals(in.readLine())) {
            throw new IOException("expected BENCHMARK");
        }
        Path sources = Paths.get(in.readLine());
        List<File> classpath = new ArrayList<>(Arrays.asList(new File(in.readLine())));
        for (int entries = Integer.parseInt(in.readLine()); entries > 0; entries--) {
            classpath.add(new File(in.readLine()));
        }
        Arrays.stream(args[0].split(File.pathSeparator)).map(File::new).forEach(classpath::add);
        int classes = Integer.parseInt(in.readLine());
        System.out.println("READY");
        for (; classes > 0; classes--) {
            long budget = Long.parseLong(in.readLine());
            Instant lastAnswer = Instant.now().plusMillis((long) (1000 * secondsForAnswers(budget)));
            new Main(sources, classpath).generate(in.readLine(), lastAnswer);
            System.out.println("READY");
        }
    }

    static double secondsForAnswers(double budget) {
        return Math.max(budget / 2, budget - Math.max(LEAST_RESERVE_SECONDS, budget / 10));
    }

    /** A sweep's value, or else the one in the tool's {@code env}. Null if there is neither. */
    private static String setting(String name) {
        return System.getenv().getOrDefault("JOUST_PARAM_" + name, System.getenv("JOUST_" + name));
    }

    private void generate(String className, Instant lastAnswer) throws IOException, InterruptedException {
        String topLevel = className;
        while (!Files.exists(sourceOf(topLevel)) && topLevel.contains("$")) {
            topLevel = topLevel.substring(0, topLevel.lastIndexOf('$'));
        }
        String source = new String(Files.readAllBytes(sourceOf(topLevel)), StandardCharsets.UTF_8);
        String task = Prompts.task(className, System.getProperty("java.specification.version"), source);
        ChatClient model = new ChatClient(System.getenv(), setting("TEMPERATURE"), setting("MAX_TOKENS"));
        int repairs = Integer.parseInt(setting("REPAIRS") == null ? USUAL_REPAIRS : setting("REPAIRS"));

        List<String> messages = Arrays.asList(task);
        Candidate best = null;
        for (int number = 1; number <= 1 + repairs; number++) {
            String answer;
            try {
                answer = model.ask(messages, lastAnswer);
            } catch (IOException failure) {
                System.err.println("error: request " + number + " got no answer: " + failure.getMessage());
                return;
            }
            Candidate candidate = Candidate.of(answer, className, classpath);
            System.err.println("answer " + number + ": " + candidate.passing + " test(s) pass");
            candidate.problems.forEach(problem -> System.err.println("  " + problem));
            if (candidate.passing > (best == null ? 0 : best.passing)) {
                handIn(candidate, best);
                best = candidate;
            }
            if (candidate.problems.isEmpty()) {
                return;
            }
            messages = Arrays.asList(task, answer, Prompts.repair(candidate.problems));
        }
    }

    private Path sourceOf(String className) {
        return sources.resolve(className.replace('.', '/') + ".java");
    }

    /** At once, so that the tests count even if the tool is killed later. */
    private static void handIn(Candidate candidate, Candidate earlier) throws IOException {
        Path folder = Paths.get("temp/testcases");
        for (String path : earlier == null ? new ArrayList<String>() : earlier.sources.keySet()) {
            Files.delete(folder.resolve(path));
        }
        for (Map.Entry<String, String> source : candidate.sources.entrySet()) {
            Path file = folder.resolve(source.getKey());
            Files.createDirectories(file.getParent());
            Files.write(file, source.getValue().getBytes(StandardCharsets.UTF_8));
        }
    }
}
