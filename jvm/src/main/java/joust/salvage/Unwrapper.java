package joust.salvage;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import joust.salvage.SalvageStep.Action;

/** The first half of salvage: takes sources out of their Markdown fences, and names each file after its class. */
public final class Unwrapper {
    private final Map<String, String> files;
    private final String subjectClass;
    private final List<SalvageStep> steps = new ArrayList<>();

    private Unwrapper(Map<String, String> files, String subjectClass) {
        this.files = files;
        this.subjectClass = subjectClass;
    }

    public static boolean mayHoldTests(String path) {
        return path.endsWith(".java") || path.matches("(?is).*\\.(md|markdown|txt)");
    }

    /** Changes {@code files}, which has the text of each by its path. */
    public static List<SalvageStep> unwrap(Map<String, String> files, String subjectClass) {
        Unwrapper unwrapper = new Unwrapper(files, subjectClass);
        Map<String, String> answers = new TreeMap<>(files);
        answers.keySet().removeIf(path -> path.endsWith(".java"));
        Map<String, String> sources = new TreeMap<>(files);
        sources.keySet().removeAll(answers.keySet());
        sources.forEach(unwrapper::mendSource);
        unwrapper.addFromAnswers(answers);
        unwrapper.makeNamesUnique();
        return unwrapper.steps;
    }

    private void mendSource(String path, String text) {
        // A comment or a text block may hold a fence.
        if (Markdown.hasFence(text) && !SourceCompiler.parses(text)) {
            Map<String, String> blocks = Markdown.testSources(text, subjectClass);
            if (!blocks.isEmpty()) {
                files.remove(path);
            }
            blocks.forEach((name, block) -> add(path, Action.UNFENCED, simpleName(name), block));
            return;
        }
        String java = Markdown.javaPart(text);
        if (!java.equals(text) && JavaText.hasTest(java) && !SourceCompiler.parses(text)) {
            files.put(path, java);
            steps.add(new SalvageStep(path, Action.TRIMMED, text.length() - java.length() + " character(s)", ""));
        }
        Member type = mainType(files.get(path), subjectClass);
        if (type != null && type.isPublic && !path.equals(folderOf(path) + type.name + ".java")) {
            add(path, Action.RENAMED, type.name, files.remove(path));
        }
    }

    /** The answer itself stays, since a test may read it. People often keep it beside the source taken from it. */
    private void addFromAnswers(Map<String, String> answers) {
        Set<String> declared = new HashSet<>();
        files.forEach((path, text) -> {
            if (!answers.isEmpty() && path.endsWith(".java")) {
                MemberFinder.of(text).forEach(member -> declared.add(member.name));
            }
        });
        answers.keySet().removeIf(path -> ("/" + path).contains("/resources/"));
        answers.forEach((path, text) -> {
            Map<String, String> blocks = Markdown.testSources(text, subjectClass);
            if (blocks.isEmpty() && text.contains("@Test")) {
                steps.add(new SalvageStep(path, Action.GAVE_UP, "", "it has a test, but no class of tests"));
            }
            blocks.keySet().removeIf(name -> declared.contains(simpleName(name)));
            blocks.forEach((name, block) -> add(path, Action.UNFENCED, simpleName(name), block));
        });
    }

    /** A model that is asked once for each method gives all its test classes the same name. */
    private void makeNamesUnique() {
        Set<String> taken = new HashSet<>();
        new TreeMap<>(files).forEach((path, text) -> {
            Member type = path.endsWith(".java") && JavaText.hasTest(text) ? mainType(text, subjectClass) : null;
            if (type == null) {
                return;
            }
            String prefix = JavaText.packagePrefix(text);
            String name = type.name;
            for (int number = 2; !taken.add(prefix + name); number++) {
                name = type.name + "_" + number;
            }
            if (!name.equals(type.name)) {
                add(path, Action.RENAMED, name, JavaText.rename(files.remove(path), type.name, name));
            }
        });
    }

    /** No file is overwritten. If the name is taken, it goes into a folder of its own. */
    private void add(String origin, Action action, String className, String text) {
        String path = folderOf(origin) + className + ".java";
        for (int number = 2; files.containsKey(path); number++) {
            path = folderOf(origin) + "salvaged-" + number + "/" + className + ".java";
        }
        files.put(path, text);
        steps.add(new SalvageStep(origin, action, path, ""));
    }

    /** The type that a file is to be named after, or null. */
    static Member mainType(String source, String subjectClass) {
        return MemberFinder.of(source).stream()
                .filter(member -> member.kind == Member.Kind.TYPE && !member.name.equals(simpleName(subjectClass)))
                .min(Comparator.comparing((Member type) -> !type.isPublic)
                        .thenComparing(type -> !JavaText.hasTest(type.text(source))))
                .orElse(null);
    }

    static String simpleName(String className) {
        return className.substring(className.lastIndexOf('.') + 1);
    }

    private static String folderOf(String path) {
        return path.substring(0, path.lastIndexOf('/') + 1);
    }
}
