package joust.controller;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TaskEvent;
import com.sun.source.util.TaskListener;
import com.sun.source.util.Trees;
import java.io.StringWriter;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;

/** One call of javac. When it fails, it has marked or changed at least one source, so the next call gets further. */
final class JavacCall implements TaskListener, DiagnosticListener<JavaFileObject> {
    private static final List<String> OPTIONS = Arrays.asList(
            "-proc:none", "-nowarn", "-Xlint:none", "-Xmaxerrs", "1000000",
            // Find the errors of all files in one call. The first spelling is JDK 8's.
            "-XDshouldStopPolicyIfError=FLOW", "-XDshould-stop.ifError=FLOW",
            // Linking one dynamic call for each assertion's message would take longer than the tests do.
            "-XDstringConcat=inline");

    /** Ends a call of javac from inside. */
    private static final class Restart extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final List<SourceFile> sources;
    private final Map<URI, SourceFile> byUri = new HashMap<>();
    private final Predicate<String> isReservedName;
    private final Map<SourceFile, CompilationUnitTree> unlistedUnits = new LinkedHashMap<>();
    private final Map<SourceFile, String> duplicates = new LinkedHashMap<>();
    private final List<String> errorsWithoutFile = new ArrayList<>();
    private JavacTask task;
    private SourceFile current;
    private boolean parsing = true;
    private boolean progressed;

    JavacCall(List<SourceFile> sources, Predicate<String> isReservedName) {
        this.sources = sources;
        this.isReservedName = isReservedName;
        sources.forEach(source -> byUri.put(source.toUri(), source));
    }

    boolean run(JavaCompiler javac, ClassOutput output) {
        StringWriter javacOutput = new StringWriter();
        task = (JavacTask) javac.getTask(javacOutput, output, this, OPTIONS, null, sources);
        task.addTaskListener(this);
        try {
            if (task.call() && !progressed) {
                return true;
            }
        } catch (RuntimeException | StackOverflowError crash) {
            javacOutput.append(String.valueOf(crash.getCause() == null ? crash : crash.getCause()));
        }
        // Of two files that declare one class, the second is to blame only if the first compiles.
        if (!progressed && !duplicates.isEmpty()) {
            duplicates.forEach(this::fail);
        }
        if (!progressed) {
            failWithoutLocation(errorsWithoutFile.isEmpty() ? javacOutput.toString() : errorsWithoutFile.get(0));
        }
        unlistedUnits.forEach((source, unit) -> {
            if (!source.errors.isEmpty()) {
                source.setTests(TestFinder.declaredTests(unit));
            }
        });
        return false;
    }

    /** A crash belongs to the file in hand. An unreadable class path entry stops every file. */
    private void failWithoutLocation(String message) {
        if (message.contains(OutOfMemoryError.class.getName())) {
            throw new OutOfMemoryError("javac needs more memory for this suite; raise limits.memory");
        }
        for (SourceFile source : current == null || !errorsWithoutFile.isEmpty() ? sources : Arrays.asList(current)) {
            source.parses &= !parsing || source != current;
            fail(source, "javac failed: " + message.trim());
        }
    }

    @Override
    public void report(Diagnostic<? extends JavaFileObject> problem) {
        boolean encoding = String.valueOf(problem.getCode()).endsWith("unmappable.char");
        if (problem.getKind() != Diagnostic.Kind.ERROR && !encoding) {
            return;
        }
        SourceFile source = problem.getSource() == null ? null : byUri.get(problem.getSource().toUri());
        String message = problem.getMessage(Locale.ROOT);
        if (source == null) {
            errorsWithoutFile.add(message);
        } else if ("compiler.err.duplicate.class".equals(problem.getCode())) {
            duplicates.put(source, "line " + problem.getLineNumber() + ": " + message);
        } else if (!duplicates.containsKey(source)) {
            source.parses &= !parsing;
            fail(source, "line " + problem.getLineNumber() + ": " + message);
        }
    }

    @Override
    public void started(TaskEvent event) {
        if (event.getKind() == TaskEvent.Kind.ENTER && parsing) {
            parsing = false;
            if (progressed) {
                throw new Restart();
            }
        }
        if (event.getKind() == TaskEvent.Kind.ANALYZE) {
            listTests();
        }
        if (event.getSourceFile() != null) {
            current = byUri.get(event.getSourceFile().toUri());
        }
    }

    @Override
    public void finished(TaskEvent event) {
        if (event.getKind() == TaskEvent.Kind.PARSE) {
            unlistedUnits.put(current, event.getCompilationUnit());
            if (current.parses) {
                removeSubjectCopies(current, event.getCompilationUnit());
            }
        }
    }

    /** Runs once every class is entered, and before any tree is rewritten. */
    private void listTests() {
        unlistedUnits.keySet().removeIf(source -> {
            boolean entered = !duplicates.containsKey(source);
            if (entered) {
                TestFinder finder = new TestFinder(task);
                source.setTests(finder.runnableTests(unlistedUnits.get(source)));
                source.styles = finder.styles;
                source.warnings = finder.warnings;
            }
            return entered;
        });
    }

    /** A copy of a class of the subject's is cut out, so that the tests compile against the real one. */
    private void removeSubjectCopies(SourceFile source, CompilationUnitTree unit) {
        SourcePositions positions = Trees.instance(task).getSourcePositions();
        for (Tree tree : unit.getTypeDecls()) {
            String name = tree instanceof ClassTree ? TestFinder.name(unit, (ClassTree) tree) : null;
            if (name == null || !isReservedName.test(name)) {
                continue;
            }
            if (TestFinder.declaredTests(unit).containsKey(name)) {
                fail(source, "the subject or JUnit already has a class " + name + "; give the test another name");
            } else {
                source.blank(positions.getStartPosition(unit, tree), positions.getEndPosition(unit, tree));
                progressed = true;
            }
        }
    }

    private void fail(SourceFile source, String message) {
        source.addError(message);
        progressed = true;
    }
}
