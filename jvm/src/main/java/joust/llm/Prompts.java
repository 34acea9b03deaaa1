package joust.llm;

import java.util.List;
import java.util.stream.Collectors;

/** All that the tool says to its model. {@code docs/models.md} prints it, and a test keeps the two alike. */
final class Prompts {
    private static final int MAX_PROBLEMS = 10;

    private Prompts() {}

    static String task(String className, String release, String source) {
        String simpleName = className.substring(className.lastIndexOf('.') + 1).replace("$", "");
        return "Write JUnit 4 tests for the Java class " + className + ". Its source is below.\n"
                + "Cover as many of its lines and branches as you can, and assert the results.\n"
                + "Every test must pass on this source, and give the same result each time.\n"
                + "Use Java " + release + ", JUnit 4 and the libraries that the class itself uses.\n"
                + "Answer with one whole file in a code block: the public class " + simpleName + "Test,\n"
                + "in the same package, with all its imports.\n\n"
                + "```java\n" + source.trim() + "\n```\n";
    }

    static String repair(List<String> problems) {
        return "These are the problems with your answer:\n\n"
                + problems.stream().limit(MAX_PROBLEMS).map(it -> "- " + it + "\n").collect(Collectors.joining())
                + "\nMend them, and answer with the whole file again.\n";
    }
}
