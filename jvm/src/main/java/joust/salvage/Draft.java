package joust.salvage;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import joust.salvage.Member.Kind;
import joust.salvage.SalvageStep.Action;

/** One source file, from which the members that do not compile are being dropped. */
final class Draft {
    final String path;
    String text;
    List<SalvageStep> steps = new ArrayList<>();
    /** If so, the file stays as it was, and counts as uncompilable. */
    boolean isGivenUp;

    Draft(String path, String text) {
        this.path = path;
        this.text = text;
    }

    /** Each member is parsed alone, because one syntax error makes javac see others in the members after it. */
    void mendSyntax(CompileError first) {
        List<Member> members = members();
        members.removeIf(member -> member.keyword != null);
        Map<String, String> alone = new LinkedHashMap<>();
        for (Member member : members) {
            Member owner = member.owner;
            String head = owner == null ? "" : owner.keyword + " " + owner.name + " {";
            alone.put(String.valueOf(alone.size()), head + member.text(text) + (owner == null ? "" : "\n}"));
        }
        Map<Member, String> broken = new LinkedHashMap<>();
        for (CompileError error : SourceCompiler.syntaxErrors(alone)) {
            if (error.path != null) {
                broken.computeIfAbsent(members.get(Integer.parseInt(error.path)), member -> {
                    long linesBefore = text.substring(0, member.start).chars().filter(next -> next == '\n').count();
                    return error.describe(linesBefore);
                });
            }
        }
        drop(broken, first);
        if (isGivenUp) {
            return;
        }
        closeIfCutOff();
        // A file that does not parse counts as a test class, so it needs a test to go on as one.
        if (!SourceCompiler.parses(text) || !JavaText.hasTest(text)) {
            giveUp(first.describe());
        }
    }

    private void closeIfCutOff() {
        String code = JavaText.code(text);
        int open = (int) JavaText.openBraces(code);
        if (open > 0) {
            int end = code.length();
            while (Character.isWhitespace(code.charAt(end - 1))) {
                end--;
            }
            text = text.substring(0, end) + String.join("", Collections.nCopies(open, "\n}")) + "\n";
            steps.add(new SalvageStep(path, Action.CLOSED, open + " brace(s)", "the file ends inside its class"));
        }
    }

    /** Imports go first and alone. A wrong one can hide a right one, and so cause errors in sound methods. */
    void dropMembersWith(List<CompileError> errors) {
        List<Member> members = members();
        Map<Member, String> broken = new LinkedHashMap<>();
        for (CompileError error : errors) {
            Member innermost = null;
            for (Member member : members) {
                innermost = member.start <= error.position && error.position < member.end ? member : innermost;
            }
            if (innermost == null) {
                giveUp(error.describe());
                return;
            }
            broken.putIfAbsent(innermost, error.describe());
        }
        if (broken.keySet().stream().anyMatch(member -> member.kind == Kind.IMPORT)) {
            broken.keySet().removeIf(member -> member.kind != Kind.IMPORT);
        }
        drop(broken, errors.get(0));
    }

    /** A file must not lose its last test: it would then escape the penalty for a class that does not compile. */
    private void drop(Map<Member, String> broken, CompileError first) {
        String rest = Member.cut(text, broken.keySet());
        for (Map.Entry<Member, String> entry : broken.entrySet()) {
            Member member = entry.getKey();
            if (member.kind == Kind.PACKAGE) {
                giveUp(entry.getValue());
                return;
            }
        }
        if (MemberFinder.of(rest).stream().noneMatch(member -> member.kind == Kind.TYPE)) {
            giveUp(first.describe());
            return;
        }
        if (JavaText.hasTest(text) && !JavaText.hasTest(rest)) {
            // An import or a field that was dropped before is most likely the real cause.
            Optional<SalvageStep> cause = steps.stream().filter(it -> it.action == Action.DROPPED_OTHER).findFirst();
            giveUp("no test would be left; " + cause.map(step -> step.reason).orElse(first.describe()));
            return;
        }
        broken.forEach((member, reason) -> {
            Action action = member.kind == Kind.METHOD ? Action.DROPPED_METHOD : Action.DROPPED_OTHER;
            steps.add(new SalvageStep(path, action, member.name, reason));
        });
        text = rest;
    }

    void giveUp(String reason) {
        isGivenUp = true;
        steps = Collections.singletonList(new SalvageStep(path, Action.GAVE_UP, "", reason));
    }

    private List<Member> members() {
        return MemberFinder.of(text).stream().flatMap(Member::withMembers).collect(Collectors.toList());
    }
}
