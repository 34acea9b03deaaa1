package joust.llm;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import joust.testing.Fixtures;
import joust.wire.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MainTest {
    @Test
    void itDescribesTheSubjectAndThenChecksEachAnswer(@TempDir Path folder) throws IOException, InterruptedException {
        String subject = "public class Till { static class Drawer {} }";
        Fixtures.write(Fixtures.compile(folder, subject), subject + "\n");
        String test = """
                public class TillDrawerTest {
                    @org.junit.Test public void noKey() { assert System.getenv("OPENAI_API_KEY") == null; }
                }
                """;
        Path good = Files.writeString(folder.resolve("an answer"), "```java\n" + test + "```");
        Path empty = Files.writeString(folder.resolve("empty"), "No.");
        Path input = Files.writeString(folder.resolve("input"), "9 " + good + "\n9 " + empty + "\n");
        String classpath = Fixtures.classPath(folder, Fixtures.jarOf(Main.class).toPath(),
                Fixtures.jarOf(org.junit.Test.class).toPath(), Fixtures.jarOf(org.hamcrest.Matcher.class).toPath());
        ProcessBuilder builder = new ProcessBuilder(System.getProperty("java.home") + "/bin/java",
                "-Djava.io.tmpdir=" + folder, "-cp", classpath, "joust.llm.Main", "Till$Drawer", folder.toString(),
                classpath);
        builder.environment().put("OPENAI_API_KEY", "made up");
        Process checker = builder.redirectInput(input.toFile()).redirectErrorStream(true).start();
        List<Object> expected = List.of(
                Json.object("language", "Java", "unit", "class", "framework", "JUnit 4",
                        "release", System.getProperty("java.specification.version"),
                        "naming", ": the public class TillDrawerTest,\nin the same package,", "source", subject),
                Json.object("passing", 1, "failing", 0, "problems", List.of(), "errors", 0,
                        "files", Map.of("TillDrawerTest.java", test), "compiled", Map.of("TillDrawerTest.java", test)),
                Json.object("passing", 0, "failing", 0,
                        "problems", List.of("It has no code block with a class of JUnit 4 tests."), "errors", 0,
                        "files", Map.of(), "compiled", Map.of()));
        assertEquals(expected.stream().map(Fixtures::json).toList(),
                checker.inputReader().lines().map(line -> line.replace('"', '\'')).toList());
        assertEquals(0, checker.waitFor());
    }
}
