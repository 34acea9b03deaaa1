package joust.llm;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import joust.wire.Json;

/**
 * Checks a model's answers for {@code builtin: llm}. Its arguments are the class under test, the folder of the
 * subject's sources, and the tests' class path.
 *
 * <p>It prints lines of JSON: first what the prompt needs, and then one for each line {@code SECONDS PATH} that it
 * reads, about the answer in that file. It ignores the seconds, since {@link TestRunner} limits each test.
 */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        String className = args[0];
        List<File> classpath = Arrays.stream(args[2].split(":")).map(File::new).collect(Collectors.toList());
        String simpleName = className.substring(className.lastIndexOf('.') + 1).replace("$", "");
        print("language", "Java",
                "unit", "class",
                "framework", "JUnit 4",
                "release", System.getProperty("java.specification.version"),
                "naming", ": the public class " + simpleName + "Test,\nin the same package,",
                "source", read(sourceFile(Paths.get(args[1]), className)).trim());
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            Candidate candidate = Candidate.of(read(Paths.get(line.split(" ", 2)[1])), className, classpath);
            print("passing", candidate.passing, "failing", candidate.failing, "problems", candidate.problems,
                    "errors", candidate.errors, "files", candidate.sources, "compiled", candidate.compiled);
        }
    }

    /** A dollar sign may mark a nested class, or be part of a name. */
    private static Path sourceFile(Path sources, String className) {
        Path file = sources.resolve(className.replace('.', '/') + ".java");
        int dollar = className.lastIndexOf('$');
        return Files.exists(file) || dollar < 0 ? file : sourceFile(sources, className.substring(0, dollar));
    }

    private static String read(Path file) throws IOException {
        return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    }

    private static void print(Object... keysAndValues) {
        System.out.println(Json.write(new StringBuilder(), Json.object(keysAndValues)));
    }
}
