package joust.compiler;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles as much of a suite as possible. It leaves out the files with errors until the rest compiles. */
final class Compilation implements Closeable {
    private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();

    private final StandardJavaFileManager files;
    private final URLClassLoader reservedClasses;
    private JavacCall call;

    /**
     * @param subject the subject and JUnit, none of whose classes the suite may replace
     * @param tool the tool's own class path
     */
    Compilation(List<File> subject, List<File> tool) throws IOException {
        // javac reports bytes that are not UTF-8 to the file manager's listener, not to the task's.
        files = JAVAC.getStandardFileManager(problem -> call.report(problem), Locale.ROOT, StandardCharsets.UTF_8);
        List<File> classpath = new ArrayList<>(subject);
        classpath.addAll(tool);
        files.setLocation(StandardLocation.CLASS_PATH, classpath);
        // Left unset, both would default to the class path, where a tool could plant sources or a compiler plug-in.
        files.setLocation(StandardLocation.SOURCE_PATH, Collections.emptyList());
        files.setLocation(StandardLocation.ANNOTATION_PROCESSOR_PATH, Collections.emptyList());
        URL[] urls = new URL[subject.size()];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = subject.get(i).toURI().toURL();
        }
        reservedClasses = new URLClassLoader(urls, null);
    }

    /** Writes the classes to a jar, and describes each source file. */
    List<Map<String, Object>> run(File suite, File jar, List<String> options) throws IOException {
        List<SourceFile> sources = sources(suite.toPath());
        List<SourceFile> remaining = new ArrayList<>(sources);
        ClassOutput output = new ClassOutput(files);
        while (!remaining.isEmpty()) {
            call = new JavacCall(
                    remaining, name -> reservedClasses.findResource(name.replace('.', '/') + ".class") != null);
            if (call.run(JAVAC, output, options)) {
                break;
            }
            remaining.removeIf(source -> !source.errors.isEmpty());
            output = new ClassOutput(files);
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
                            files.getJavaFileObjects(path.toFile()).iterator().next()))
                    .collect(Collectors.toList());
        }
    }

    @Override
    public void close() throws IOException {
        files.close();
        reservedClasses.close();
    }
}
