package joust.generator;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Collects distinct sequences that give the same result twice, and writes them as JUnit classes. */
final class Generator {
    private static final int TESTS_PER_CLASS = 200;
    /** After this many sequences in a row with nothing new, the class has no more to give. */
    private static final int PATIENCE = 2000;
    private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(3);

    private final Api api;
    private final boolean guided;
    private final List<Object> constants;
    private final Random seeds;
    private ExecutorService executor = Executors.newSingleThreadExecutor();

    Generator(TamingLoader loader, Path classes, String name, boolean guided, Random seeds)
            throws ClassNotFoundException, IOException {
        this.guided = guided;
        this.seeds = seeds;
        Class<?> target = Class.forName(name, false, loader);
        api = new Api(target, Subclasses.of(target, classes));
        constants = guided ? loader.constants(name) : Collections.emptyList();
    }

    /** Returns the number of tests written. */
    int write(File folder, long wanted, long deadline) throws IOException, InterruptedException {
        Set<List<String>> distinct = new LinkedHashSet<>();
        for (int idle = 0; distinct.size() < wanted && idle < PATIENCE && deadline - System.nanoTime() > 0; idle++) {
            List<String> test = attempt(seeds.nextLong(), deadline);
            if (!test.isEmpty() && distinct.add(test)) {
                idle = 0;
            }
        }
        List<List<String>> tests = new ArrayList<>(distinct);
        for (int first = 0; first < tests.size(); first += TESTS_PER_CLASS) {
            writeClass(folder, first, tests.subList(first, Math.min(tests.size(), first + TESTS_PER_CLASS)));
        }
        return tests.size();
    }

    private List<String> attempt(long seed, long deadline) throws InterruptedException {
        try {
            return executor.submit(() -> {
                List<String> first = new Sequence(api, guided, constants, seed).build();
                return first.equals(new Sequence(api, guided, constants, seed).build()) ? first : Collections.<String>emptyList();
            }).get(Math.min(MAX_WAIT_NANOS, deadline - System.nanoTime()), TimeUnit.NANOSECONDS);
        } catch (ExecutionException | TimeoutException stuck) {
            executor.shutdownNow();
            executor = Executors.newSingleThreadExecutor();
            return Collections.emptyList();
        }
    }

    private void writeClass(File folder, int first, List<List<String>> tests) throws IOException {
        String home = Api.packageOf(api.target);
        String name = String.format("%sBaseline%04dTest", api.target.getSimpleName(), first / TESTS_PER_CLASS);
        StringBuilder text = new StringBuilder(home.isEmpty() ? "" : "package " + home + ";\n\n");
        text.append("import static org.junit.Assert.*;\n\n");
        text.append("@org.junit.FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)\n");
        text.append("public class ").append(name).append(" {\n");
        for (int i = 0; i < tests.size(); i++) {
            text.append(String.format("%n    @org.junit.Test%n    public void test%06d() throws java.lang.Throwable {%n", first + i));
            tests.get(i).forEach(line -> text.append("        ").append(line).append('\n'));
            text.append("    }\n");
        }
        Path file = new File(folder, home.replace('.', '/')).toPath().resolve(name + ".java");
        Files.createDirectories(file.getParent());
        Files.write(file, text.append("}\n").toString().getBytes(StandardCharsets.UTF_8));
    }
}
