package joust.compiler;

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
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.JavaFileObject;
import joust.javac.Javac;

/**
 * One call of javac on a suite's files. If it fails, it has given at least one file an error or has cut something out
 * of it, so repeated calls come to an end.
 */
final class JavacCall implements TaskListener, DiagnosticListener<JavaFileObject> {
    /** Ends a call of javac from inside. */
    private static final class Restart extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private final Javac javac;
    private final List<SourceFile> sources;
    private final Map<URI, SourceFile> byUri = new HashMap<>();
    /** The files that are parsed, and whose tests are not listed yet. */
    private final Map<SourceFile, CompilationUnitTree> unlistedUnits = new LinkedHashMap<>();
    private final Map<SourceFile, String> duplicates = new LinkedHashMap<>();
    private final List<String> errorsWithoutFile = new ArrayList<>();
    private JavacTask task;
    /** The file that javac is working on. */
    private SourceFile current;
    private boolean parsing = true;
    /** Whether this call has given a file an error, or has cut something out of one. */
    private boolean progressed;

    JavacCall(Javac javac, List<SourceFile> sources) {
        this.javac = javac;
        this.sources = sources;
        sources.forEach(source -> byUri.put(source.toUri(), source));
    }

    /** Returns whether all files compiled as they are. */
    boolean run(ClassOutput output, List<String> options) {
        StringWriter javacOutput = new StringWriter();
        task = javac.task(javacOutput, output, this, options, sources);
        task.addTaskListener(this);
        try {
            if (task.call() && !progressed) {
                return true;
            }
        } catch (RuntimeException | StackOverflowError crash) {
            javacOutput.append(String.valueOf(crash.getCause() == null ? crash : crash.getCause()));
        }
        // If two files declare the same class, the second gets the error, but only if the first compiles.
        if (!progressed && !duplicates.isEmpty()) {
            duplicates.forEach(this::fail);
        }
        if (!progressed) {
            failWithoutLocation(errorsWithoutFile.isEmpty() ? javacOutput.toString() : errorsWithoutFile.get(0));
        }
        unlistedUnits.forEach((source, unit) -> {
            if (!source.errors.isEmpty()) {
                source.setTests(DeclaredTests.of(unit));
            }
        });
        return false;
    }

    /** Handles a failure that names no file. A crash fails the current file. A bad class path entry fails all files. */
    private void failWithoutLocation(String message) {
        if (message.contains(OutOfMemoryError.class.getName())) {
            throw new OutOfMemoryError("javac needs more memory for this suite; raise limits.memory");
        }
        for (SourceFile source : current == null || !errorsWithoutFile.isEmpty() ? sources : Arrays.asList(current)) {
            if (parsing && source == current) {
                source.parses = false;
            }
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
            if (parsing) {
                source.parses = false;
            }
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

    /** Runs after javac has entered every class, and before it rewrites any tree. */
    private void listTests() {
        for (SourceFile source : new ArrayList<>(unlistedUnits.keySet())) {
            // javac does not enter a duplicate class.
            if (!duplicates.containsKey(source)) {
                TestFinder finder = new TestFinder(task);
                source.setTests(finder.runnableTests(unlistedUnits.get(source)));
                source.setFindings(finder);
                unlistedUnits.remove(source);
            }
        }
    }

    /** Cuts out each class that has the name of one of the subject's, so that the tests use the real one. */
    private void removeSubjectCopies(SourceFile source, CompilationUnitTree unit) {
        SourcePositions positions = Trees.instance(task).getSourcePositions();
        for (Tree tree : unit.getTypeDecls()) {
            String name = tree instanceof ClassTree ? DeclaredTests.name(unit, (ClassTree) tree) : null;
            if (name == null || !javac.isReserved(name)) {
                continue;
            }
            if (DeclaredTests.of(unit).containsKey(name)) {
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
