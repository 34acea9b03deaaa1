package joust.salvage;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import joust.salvage.Member.Kind;

/**
 * Splits a source into its declarations. After a syntax error, javac's own trees run on into the next method, so this
 * goes by braces. If those do not balance, it goes by indentation.
 */
public final class MemberFinder {
    private static final String NAME = "\\p{javaJavaIdentifierPart}++";
    private static final Pattern TYPE = Pattern.compile("(?:^|[\\s@])(class|interface|enum|record)\\s+(" + NAME + ")");
    private static final Pattern ANNOTATION =
            Pattern.compile("@(?!interface\\b)[\\p{javaJavaIdentifierPart}.]++\\s*+(\\(\\s*+\\))?");
    private static final Pattern METHOD = Pattern.compile("(" + NAME + ")\\s*\\(");
    private static final Pattern PUBLIC = Pattern.compile("\\bpublic\\b");
    private static final Pattern NEW_MEMBER = Pattern.compile("@|(import|public|private|protected)\\s");
    private static final int MAX_NAME = 80;

    private final String code;
    private final boolean isBalanced;
    private int at;

    private MemberFinder(String source) {
        code = JavaText.code(source);
        isBalanced = JavaText.openBraces(code) == 0;
    }

    /** The declarations at the top level. */
    public static List<Member> of(String source) {
        return new MemberFinder(source).readMembers(null);
    }

    /** Ends after the owner's closing brace. */
    private List<Member> readMembers(Member owner) {
        List<Member> members = new ArrayList<>();
        for (at = nextWord(at); at < code.length(); at = nextWord(at)) {
            if (owner != null && code.charAt(at) == '}') {
                at++;
                break;
            }
            members.add(readMember(owner));
        }
        return members;
    }

    private Member readMember(Member owner) {
        int start = at;
        String head = ANNOTATION.matcher(readHead(start)).replaceAll(" ").trim();
        char next = at < code.length() ? code.charAt(at) : ';';
        Matcher type = TYPE.matcher(head);
        Member member = next == '{' && type.find()
                ? new Member(Kind.TYPE, type.group(2), PUBLIC.matcher(head).find(), start, owner)
                : describe(head, next, start, owner);
        if (member.kind == Kind.TYPE && type.group(1).matches("class|interface")) {
            at++;
            member.keyword = type.group(1);
            member.members.addAll(readMembers(member));
        } else if ("{}=;".indexOf(next) < 0) {
            at = previousWord(at) + 1;
        } else if (!isBalanced && owner != null && column(start) > column(owner.start)) {
            at = endByIndentation(column(start));
        } else {
            at = Math.max(start + 1, endByBraces(start, next == '='));
        }
        member.end = at;
        return member;
    }

    private Member describe(String head, char next, int start, Member owner) {
        Matcher method = METHOD.matcher(head);
        if (next != '=' && method.find()) {
            return new Member(Kind.METHOD, method.group(1), false, start, owner);
        }
        String words =
                head.isEmpty() ? code.substring(start, JavaText.lineEnd(code, start)) : head.replaceAll("\\s+", " ");
        Kind kind =
                words.startsWith("import ") ? Kind.IMPORT : words.startsWith("package ") ? Kind.PACKAGE : Kind.OTHER;
        return new Member(kind, words.substring(0, Math.min(words.length(), MAX_NAME)), false, start, owner);
    }

    /** Reads up to a body, a value or a semicolon. What stands in parentheses is left out. */
    private String readHead(int start) {
        StringBuilder head = new StringBuilder();
        for (int depth = 0; at < code.length(); at++) {
            char next = code.charAt(at);
            if (next == ';' || depth == 0 && "{}=".indexOf(next) >= 0) {
                break;
            }
            if (startsNextMember(start, at) && !ANNOTATION.matcher(head).replaceAll("").trim().isEmpty()) {
                break;
            }
            // In parentheses, a brace begins an annotation's array, unless a parenthesis was left open.
            if (next == '{' && "(=,{".indexOf(code.charAt(previousWord(at))) < 0) {
                break;
            }
            depth -= next == ')' && depth > 0 ? 1 : 0;
            if (depth == 0) {
                head.append(next);
            }
            depth += next == '(' ? 1 : 0;
        }
        return head.toString();
    }

    /** A field ends at its semicolon, whatever braces its value has. */
    private int endByBraces(int start, boolean isField) {
        int depth = 0;
        for (int end = at; end < code.length(); end++) {
            char next = code.charAt(end);
            if (depth == 0 && startsNextMember(start, end)) {
                return previousWord(end) + 1;
            }
            depth += next == '{' ? 1 : next == '}' ? -1 : 0;
            if (depth < 0) {
                return end;
            } else if (depth == 0 && (next == ';' || next == '}' && !isField)) {
                return end + 1;
            }
        }
        return code.length();
    }

    /** Whether a line begins here as only a new member would. The one before it then lacks its end. */
    private boolean startsNextMember(int start, int position) {
        return position > start
                && "@ip".indexOf(code.charAt(position)) >= 0
                && NEW_MEMBER.matcher(code).region(position, code.length()).lookingAt()
                && JavaText.lineEnd(code, previousWord(position)) < position
                && column(position) <= column(start);
    }

    /** After its head, a member goes on through the lines that are indented more, and the brackets in its column. */
    private int endByIndentation(int column) {
        int end = JavaText.lineEnd(code, at);
        for (int word = nextWord(end); word < code.length(); word = nextWord(end)) {
            boolean isBracket = "{})".indexOf(code.charAt(word)) >= 0;
            if (column(word) < column || column(word) == column && !isBracket) {
                break;
            }
            end = JavaText.lineEnd(code, word);
        }
        return end;
    }

    /** The indentation of the line that holds this position. */
    private int column(int position) {
        int lineStart = position;
        while (lineStart > 0 && !JavaText.isLineEnd(code.charAt(lineStart - 1))) {
            lineStart--;
        }
        return code.substring(lineStart, nextWord(lineStart)).replace("\t", "    ").length();
    }

    private int nextWord(int from) {
        int word = from;
        while (word < code.length() && Character.isWhitespace(code.charAt(word))) {
            word++;
        }
        return word;
    }

    private int previousWord(int from) {
        int word = from - 1;
        while (word > 0 && Character.isWhitespace(code.charAt(word))) {
            word--;
        }
        return word;
    }
}
