package joust.salvage;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads Java source by its characters alone, so that it works on a source that no parser accepts. */
public final class JavaText {
    private static final Pattern PACKAGE = Pattern.compile("\\bpackage\\s+([\\p{javaJavaIdentifierPart}.]+)\\s*;");
    private static final Pattern TEST = Pattern.compile(
            "@[\\w.]*?\\b(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Theory)\\b"
                    + "|\\bpublic\\s+void\\s+test\\w*\\s*\\(\\s*\\)");

    private JavaText() {}

    /** The source with spaces for its comments and for the insides of its literals. Every position stays. */
    static String code(String source) {
        char[] code = source.toCharArray();
        int at = 0;
        while (at < code.length) {
            int end = at + 1;
            if (source.startsWith("//", at)) {
                end = lineEnd(source, at);
                blank(code, at, end);
            } else if (source.startsWith("/*", at)) {
                int close = source.indexOf("*/", at + 2);
                end = close < 0 ? code.length : close + 2;
                blank(code, at, end);
            } else if (code[at] == '"' || code[at] == '\'') {
                end = literalEnd(source, at);
                blank(code, at + 1, end);
                code[end - 1] = code[at];
            }
            at = end;
        }
        return new String(code);
    }

    /** A literal that is not closed ends with its line, and a text block with the source. */
    private static int literalEnd(String source, int start) {
        String quote = source.startsWith("\"\"\"", start) ? "\"\"\"" : source.substring(start, start + 1);
        for (int at = start + quote.length(); at < source.length(); at++) {
            if (source.startsWith(quote, at)) {
                return at + quote.length();
            } else if (quote.length() == 1 && isLineEnd(source.charAt(at))) {
                return at;
            } else if (source.charAt(at) == '\\') {
                at++;
            }
        }
        return source.length();
    }

    static int lineEnd(String text, int from) {
        int at = from;
        while (at < text.length() && !isLineEnd(text.charAt(at))) {
            at++;
        }
        return at;
    }

    static boolean isLineEnd(char next) {
        return next == '\n' || next == '\r';
    }

    /** Line ends stay. */
    static void blank(char[] text, int start, int end) {
        for (int at = start; at < end; at++) {
            text[at] = isLineEnd(text[at]) ? text[at] : ' ';
        }
    }

    /** How many more braces are opened than closed. */
    static long openBraces(String code) {
        return code.chars().map(next -> next == '{' ? 1 : next == '}' ? -1 : 0).sum();
    }

    /** Replaces a name wherever the code has it. */
    static String rename(String source, String name, String newName) {
        String letter = "\\p{javaJavaIdentifierPart}";
        Matcher use = Pattern.compile("(?<!" + letter + ")" + Pattern.quote(name) + "(?!" + letter + ")")
                .matcher(code(source));
        StringBuilder renamed = new StringBuilder();
        int end = 0;
        for (; use.find(); end = use.end()) {
            renamed.append(source, end, use.start()).append(newName);
        }
        return renamed.append(source, end, source.length()).toString();
    }

    /** The package and a dot, or nothing. */
    public static String packagePrefix(String source) {
        Matcher declaration = PACKAGE.matcher(code(source));
        return declaration.find() ? declaration.group(1) + "." : "";
    }

    /** Whether something in it is written as a test. Only JUnit knows if it will run. */
    public static boolean hasTest(String source) {
        return TEST.matcher(code(source)).find();
    }
}
