package joust.llm;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import joust.salvage.JavaText;
import joust.salvage.Markdown;
import joust.salvage.Member;
import joust.salvage.MemberDropper;
import joust.salvage.MemberFinder;
import joust.salvage.SalvageStep;
import joust.salvage.SourceCompiler;

/** What is left of one answer when all that does not compile or pass has been dropped. */
final class Candidate {
    /** The text of each by its path. */
    final Map<String, String> sources = new TreeMap<>();
    /** What was wrong, in words for the model. */
    final List<String> problems = new ArrayList<>();
    int passing;
    /** The sources before any test was dropped for failing. */
    Map<String, String> compiled;
    /** How many of the problems are compiler errors. They come first. */
    int errors;
    int failing;

    private Candidate() {}

    static Candidate of(String answer, String className, List<File> classpath)
            throws IOException, InterruptedException {
        Candidate candidate = new Candidate();
        Markdown.testSources(answer, className)
                .forEach((name, text) -> candidate.sources.put(name.replace('.', '/') + ".java", text));
        boolean allPass = false;
        while (!allPass) {
            Path classes = Files.createTempDirectory("classes");
            candidate.compile(classpath, classes);
            if (candidate.compiled == null) {
                candidate.compiled = new TreeMap<>(candidate.sources);
                candidate.errors = candidate.problems.size();
            }
            allPass = candidate.runAndDropFailures(classpath, classes);
        }
        if (candidate.passing == 0 && candidate.problems.isEmpty()) {
            candidate.problems.add("It has no code block with a class of JUnit 4 tests.");
        }
        return candidate;
    }

    private void compile(List<File> classpath, Path classes) throws IOException {
        try (SourceCompiler compiler = new SourceCompiler(classpath, Collections.emptyList(), classes.toFile())) {
            for (SalvageStep step : MemberDropper.dropUncompilable(sources, compiler)) {
                boolean isWhole = step.action == SalvageStep.Action.GAVE_UP || step.action == SalvageStep.Action.CLOSED;
                problems.add((isWhole ? step.file : step.what) + " does not compile: " + step.reason);
                if (step.action == SalvageStep.Action.GAVE_UP) {
                    sources.remove(step.file);
                }
            }
        }
    }

    /** Returns whether nothing failed. A test may have passed only after one that is now dropped, so they run again. */
    private boolean runAndDropFailures(List<File> classpath, Path classes) throws IOException, InterruptedException {
        List<String> testClasses = sources.keySet().stream()
                .filter(path -> JavaText.hasTest(sources.get(path)))
                .map(Candidate::className)
                .collect(Collectors.toList());
        if (testClasses.isEmpty()) {
            passing = 0;
            return true;
        }
        TestResults results = TestResults.ofRun(testClasses, classpath, classes);
        passing = results.passed;
        failing += results.failures.size();
        for (TestResults.FailedTest failed : results.failures) {
            problems.add((failed.method.isEmpty() ? failed.className : failed.method) + " fails: " + failed.message);
        }
        for (String path : new ArrayList<>(sources.keySet())) {
            drop(path, results.failures.stream()
                    .filter(failed -> failed.className.equals(className(path)))
                    .map(failed -> failed.method)
                    .collect(Collectors.toSet()));
        }
        return results.failures.isEmpty();
    }

    /** A failure that is no method's takes the whole file. */
    private void drop(String path, Set<String> methods) {
        String source = sources.get(path);
        List<Member> failing = MemberFinder.of(source).stream()
                .flatMap(Member::withMembers)
                .filter(member -> member.kind == Member.Kind.METHOD && methods.contains(member.name))
                .collect(Collectors.toList());
        String rest = Member.cut(source, failing);
        if (!methods.isEmpty() && (failing.isEmpty() || !JavaText.hasTest(rest))) {
            sources.remove(path);
        } else {
            sources.put(path, rest);
        }
    }

    private static String className(String path) {
        return path.substring(0, path.lastIndexOf('.')).replace('/', '.');
    }
}
