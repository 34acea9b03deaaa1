package joust.runner;

import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tags with {@code !}, {@code &}, {@code |} and brackets. JUnit 5 has this too, but a suite may come without it. */
final class TagExpression {
    private static final Pattern WORD = Pattern.compile("(?:any|none)\\(\\)|[^\\s!&|()]+");
    /** In the order of precedence: what a part of the expression looks like, and its value. */
    private static final String[][] STEPS = {
        {"\\(([01])\\)", "$1"}, {"!0", "1"}, {"!1", "0"}, {"1&1", "1"}, {"[01]&[01]", "0"},
        {"(?<![&!])0\\|0(?!&)", "0"}, {"(?<![&!])[01]\\|[01](?!&)", "1"},
    };

    private TagExpression() {}

    static boolean holds(String expression, Set<String> tags) {
        StringBuffer values = new StringBuffer();
        Matcher word = WORD.matcher(expression);
        while (word.find()) {
            boolean isTrue = tags.contains(word.group()) || word.group().equals(tags.isEmpty() ? "none()" : "any()");
            word.appendReplacement(values, isTrue ? "1" : "0");
        }
        String rest = word.appendTail(values).toString().replaceAll("\\s", "");
        for (int step = 0; step < STEPS.length;) {
            String shorter = rest.replaceFirst(STEPS[step][0], STEPS[step][1]);
            step = shorter.equals(rest) ? step + 1 : 0;
            rest = shorter;
        }
        return rest.equals("1");
    }
}
