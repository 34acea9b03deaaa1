package joust.llm;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** What one run of {@link TestRunner} has shown. */
final class TestResults {
    private static final int MAX_MESSAGE = 300;

    static final class FailedTest {
        final String className;
        /** Empty if the class as a whole fails. */
        final String method;
        final String message;

        FailedTest(String className, String method, String message) {
            this.className = className;
            this.method = method;
            // An identity hash would make the next request differ from run to run, and a replay could not answer it.
            String steady = message.replaceAll("@[0-9a-f]{5,8}\\b", "@hash");
            this.message = steady.substring(0, Math.min(steady.length(), MAX_MESSAGE));
        }
    }

    final List<FailedTest> failures = new ArrayList<>();
    int passed;

    /** The tests get neither the gateway's address nor the tool's folder. */
    static TestResults ofRun(List<String> testClasses, List<File> classpath, Path classes)
            throws IOException, InterruptedException {
        Path events = Files.createTempFile("events", ".txt");
        String entries = classpath.stream().map(File::getAbsolutePath).collect(Collectors.joining(File.pathSeparator));
        List<String> command = new ArrayList<>(Arrays.asList(
                Paths.get(System.getProperty("java.home"), "bin", "java").toString(), "-XX:TieredStopAtLevel=1", "-ea",
                "-Xmx512m", "-cp", entries + File.pathSeparator + classes, TestRunner.class.getName(),
                events.toString()));
        command.addAll(testClasses);
        File nothing = new File("/dev/null");
        ProcessBuilder jvm = new ProcessBuilder(command).directory(Files.createTempDirectory("tests").toFile());
        jvm.environment().keySet().removeIf(name -> name.startsWith("OPENAI_"));
        jvm.redirectInput(nothing).redirectOutput(nothing).redirectError(nothing).start().waitFor();
        return of(Files.readAllLines(events, StandardCharsets.UTF_8), testClasses.get(0));
    }

    static TestResults of(List<String> events, String firstClass) {
        TestResults results = new TestResults();
        String[] last = {"", firstClass, ""};
        for (String line : events) {
            String[] event = line.split("\t", -1);
            if (event[0].equals("failed")) {
                results.failures.add(new FailedTest(event[1], event[2], event[3]));
            } else if (event[0].equals("finished") && last[0].equals("started")) {
                results.passed++;
            }
            last = event;
        }
        if (!last[0].equals("done")) {
            String message = "it ends the JVM, or takes over " + TestRunner.SECONDS_FOR_A_TEST + " s";
            results.failures.add(new FailedTest(last[1], last[0].equals("finished") ? "" : last[2], message));
        }
        return results;
    }
}
