package joust.compiler;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
        javac = new Javac(subject, tool, problem -> call.report(problem));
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
