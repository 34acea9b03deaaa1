package joust.compiler;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.lang.model.element.TypeElement;
import joust.javac.Javac;

/** Compiles as much of a suite as possible. It leaves out the files with errors until the rest compiles. */
final class Compilation implements Closeable {
    private final Javac javac;
    private JavacCall call;

    /**
     * @param subject the subject and JUnit, none of whose classes the suite may replace
     * @param tool the tool's own class path
     */
    Compilation(List<File> subject, List<File> tool) throws IOException {
        javac = new Javac(subject, tool, problem -> {
            if (call != null) {
                call.report(problem);
            }
        });
    }

    /** Writes the classes to a jar, and describes each source file. */
    List<Map<String, Object>> run(File suite, File jar, List<String> options) throws IOException {
        List<SourceFile> sources = sources(suite.toPath());
        List<SourceFile> remaining = new ArrayList<>(sources);
        ClassOutput output = new ClassOutput(javac.files);
        while (!remaining.isEmpty()) {
            call = new JavacCall(javac, remaining);
            if (call.run(output, options)) {
                break;
            }
            remaining.removeIf(source -> !source.errors.isEmpty());
            output = new ClassOutput(javac.files);
        }
        output.write(jar);
        return sources.stream().map(SourceFile::report).collect(Collectors.toList());
    }

    /** Like {@link #run}, for a suite whose classes are on the class path already. The jar stays empty. */
    List<Map<String, Object>> readBuilt(File suite, File jar) throws IOException {
        List<SourceFile> sources = sources(suite.toPath());
        JavacTask reader = javac.task(ignored -> {}, Collections.emptyList());
        for (SourceFile source : sources) {
            List<TypeElement> types = new ArrayList<>();
            for (String name : topLevelClasses(source)) {
                TypeElement type = reader.getElements().getTypeElement(name);
                if (type == null) {
                    source.addError(name + " is not among the project's compiled tests; build them again");
                } else {
                    types.add(type);
                }
            }
            TestFinder finder = new TestFinder(reader);
            source.setTests(finder.runnableTests(types));
            source.setFindings(finder);
        }
        new ClassOutput(javac.files).write(jar);
        return sources.stream().map(SourceFile::report).collect(Collectors.toList());
    }

    private List<String> topLevelClasses(SourceFile source) throws IOException {
        CompilationUnitTree unit =
                javac.task(ignored -> {}, Collections.singletonList(source)).parse().iterator().next();
        return unit.getTypeDecls().stream().filter(ClassTree.class::isInstance)
                .map(type -> DeclaredTests.name(unit, (ClassTree) type)).collect(Collectors.toList());
    }

    private List<SourceFile> sources(Path suite) throws IOException {
        try (Stream<Path> tree = Files.walk(suite)) {
            // A module declaration would change how every other file is compiled.
            return tree.filter(path -> path.toString().endsWith(".java") && !path.endsWith("module-info.java"))
                    .filter(Files::isRegularFile)
                    .sorted()
                    .map(path -> new SourceFile(
                            suite.relativize(path).toString(),
                            javac.files.getJavaFileObjects(path.toFile()).iterator().next()))
                    .collect(Collectors.toList());
        }
    }

    @Override
    public void close() throws IOException {
        javac.close();
    }
}
