package joust.salvage;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Takes the test classes out of a model's answer. */
public final class Markdown {
    /** Models also put a fence at the end of a line of text or code. */
    private static final Pattern FENCE =
            Pattern.compile("(?m)^[ \\t]*(```+|~~~+)([ \\t]*+(?!package |import |public |class )[\\w+#-]++)?"
                    + "|```+[ \\t]*[\\w+#-]*+[ \\t]*$");
    private static final Pattern REASONING = Pattern.compile("(?s)<think>.*?</think>");
    private static final String HEADER = "(package\\s+[\\w.]+\\s*;|import\\s+[\\w.* ]+;)";
    private static final String TYPE = "(@\\w|((public|final|abstract|strictfp|sealed|non-sealed)\\s+)*"
            + "(class|interface|enum|record)\\s+\\p{javaJavaIdentifierPart}+\\s*([{<(]|extends|implements|permits))";
    private static final Pattern START_OF_JAVA = Pattern.compile("\\s*+(" + HEADER + "|" + TYPE + ")");
    private static final Pattern START_OF_TYPE = Pattern.compile(TYPE);
    private static final Pattern START_AFTER_PROSE = Pattern.compile("(?m)(^|(?<=<code>))[ \\t]*+" + HEADER);
    private static final Pattern BETWEEN_NAMES = Pattern.compile("\\P{javaJavaIdentifierPart}+");

    /** A later version of a class may be a mere excerpt, or be cut off. */
    private static final Comparator<String> COMPLETENESS = Comparator.comparing(JavaText::hasTest)
            .thenComparing(block -> START_AFTER_PROSE.matcher(block).find())
            .thenComparing(block -> JavaText.openBraces(JavaText.code(block)) == 0);

    private Markdown() {}

    static boolean hasFence(String text) {
        return FENCE.matcher(text).find();
    }

    /**
     * The blocks of Java that have tests, and those whose class one of these names, each by its class's full name. If
     * a class is given again, the last whole version counts. A copy of the class under test is left out.
     *
     * <p>The fences are not paired: an answer may begin inside a block, or be cut off in one.
     */
    public static Map<String, String> testSources(String answer, String subjectClass) {
        Map<String, String> byName = new LinkedHashMap<>();
        for (String piece : FENCE.split(REASONING.matcher(answer).replaceAll(""))) {
            String block = javaPart(piece).replaceFirst("^\\s*[\\r\\n]", "");
            Member type = Unwrapper.mainType(block, subjectClass);
            if (type != null) {
                byName.merge(type.name, block,
                        (earlier, later) -> COMPLETENESS.compare(later, earlier) < 0 ? earlier : later);
            }
        }
        Set<String> wordsOfTests = byName.values().stream()
                .filter(JavaText::hasTest)
                .flatMap(block -> BETWEEN_NAMES.splitAsStream(JavaText.code(block)))
                .collect(Collectors.toSet());
        byName.keySet().retainAll(wordsOfTests);
        Map<String, String> blocks = new LinkedHashMap<>();
        byName.forEach((name, block) -> blocks.put(JavaText.packagePrefix(block) + name, block));
        return blocks;
    }

    /** Without the prose before it, and without whatever follows its classes. Empty if the text holds no Java. */
    static String javaPart(String text) {
        String source = text;
        if (!START_OF_JAVA.matcher(JavaText.code(source)).lookingAt()) {
            Matcher start = START_AFTER_PROSE.matcher(source);
            source = start.find() ? source.substring(start.start()) : "";
        }
        Member last = null;
        for (Member member : MemberFinder.of(source)) {
            if (member.kind == Member.Kind.TYPE
                    && START_OF_TYPE.matcher(JavaText.code(member.text(source))).lookingAt()) {
                last = member;
            } else if (last != null && !member.text(source).equals(";")) {
                return source.substring(0, last.end) + "\n";
            }
        }
        return source;
    }
}
