package joust.salvage;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Takes the test classes out of a model's answer. */
public final class Markdown {
    /** Models also put a fence at the end of a line of text or code. */
    private static final Pattern FENCE = Pattern.compile("(?m)(```+|^[ \\t]*~~~+)[ \\t]*[\\w+#-]*+(:\\S+)?[ \\t]*$");
    private static final Pattern START_OF_JAVA = Pattern.compile("\\s*+(package\\s+[\\w.]+\\s*;|import\\s+[\\w.* ]+;|@\\w"
            + "|((public|final|abstract)\\s+)*(class|interface|enum|record)\\s+\\w)");
    private static final Pattern BETWEEN_NAMES = Pattern.compile("\\P{javaJavaIdentifierPart}+");

    private Markdown() {}

    static boolean hasFence(String text) {
        return FENCE.matcher(text).find();
    }

    /**
     * The blocks of Java that have tests, and those whose class one of these names, each by its class's full name. If
     * a class is given again, the last version with tests counts. A copy of the class under test is left out.
     *
     * <p>The fences are not paired: an answer may begin inside a block, or be cut off in one.
     */
    public static Map<String, String> testSources(String text, String subjectClass) {
        Map<String, String> blocks = new LinkedHashMap<>();
        for (String block : FENCE.split(text.replace("\ufeff", ""))) {
            boolean isJava = START_OF_JAVA.matcher(JavaText.code(block)).lookingAt();
            Member type = isJava ? Unwrapper.mainType(block, subjectClass) : null;
            if (type != null) {
                blocks.merge(
                        JavaText.packagePrefix(block) + type.name,
                        block.replaceFirst("^\\s*[\\r\\n]", ""),
                        (earlier, later) -> JavaText.hasTest(later) || !JavaText.hasTest(earlier) ? later : earlier);
            }
        }
        Set<String> wordsOfTests = blocks.values().stream()
                .filter(JavaText::hasTest)
                .flatMap(block -> BETWEEN_NAMES.splitAsStream(JavaText.code(block)))
                .collect(Collectors.toSet());
        blocks.keySet().removeIf(name -> !wordsOfTests.contains(Unwrapper.simpleName(name)));
        return blocks;
    }
}
