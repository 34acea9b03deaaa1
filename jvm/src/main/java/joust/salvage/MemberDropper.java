package joust.salvage;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The second half of salvage: drops the members that do not compile, and then those that needed them. */
public final class MemberDropper {
    private MemberDropper() {}

    /** Changes {@code sources}, which has the text of each by its path. One that cannot be mended stays as it is. */
    public static List<SalvageStep> dropUncompilable(Map<String, String> sources, SourceCompiler compiler)
            throws IOException {
        List<Draft> drafts = new ArrayList<>();
        sources.forEach((path, text) -> drafts.add(new Draft(path, text)));
        Map<String, List<CompileError>> syntaxErrors = byFile(SourceCompiler.syntaxErrors(sources));
        for (Draft draft : drafts) {
            if (syntaxErrors.containsKey(draft.path)) {
                draft.mendSyntax(syntaxErrors.get(draft.path).get(0));
            }
        }
        boolean compiles = false;
        while (!compiles) {
            List<Draft> remaining = drafts.stream().filter(draft -> !draft.isGivenUp).collect(Collectors.toList());
            compiles = compileOrDrop(remaining, compiler);
        }
        List<SalvageStep> steps = new ArrayList<>();
        for (Draft draft : drafts) {
            steps.addAll(draft.steps);
            if (!draft.isGivenUp) {
                sources.put(draft.path, draft.text);
            }
        }
        return steps;
    }

    /** Returns whether all compile. If not, some file has lost a member or is given up, so repeating this ends. */
    private static boolean compileOrDrop(List<Draft> drafts, SourceCompiler compiler) throws IOException {
        Map<String, String> texts = new LinkedHashMap<>();
        drafts.forEach(draft -> texts.put(draft.path, draft.text));
        List<CompileError> errors = compiler.compile(texts);
        Map<String, List<CompileError>> located = byFile(errors);
        for (Draft draft : drafts) {
            if (located.containsKey(draft.path)) {
                draft.dropMembersWith(located.get(draft.path));
            } else if (located.isEmpty() && !errors.isEmpty()) {
                draft.giveUp(errors.get(0).describe());
            }
        }
        return errors.isEmpty();
    }

    private static Map<String, List<CompileError>> byFile(List<CompileError> errors) {
        return errors.stream().filter(error -> error.path != null).collect(Collectors.groupingBy(error -> error.path));
    }
}
