package joust.javac;

import com.sun.source.util.JavacTask;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import javax.tools.DiagnosticListener;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** javac, set up for a contestant's sources. */
public final class Javac implements Closeable {
    private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
    private static final List<String> OPTIONS = Arrays.asList(
            "-proc:none", "-nowarn", "-Xlint:none", "-Xmaxerrs", "1000000",
            // Find the errors of all files in one call. The first spelling is JDK 8's.
            "-XDshouldStopPolicyIfError=FLOW", "-XDshould-stop.ifError=FLOW",
            // Otherwise each string concatenation is linked at run time, which takes longer than the tests do.
            "-XDstringConcat=inline");

    public final StandardJavaFileManager files;
    private final URLClassLoader reservedClasses;

    /**
     * @param reserved the subject and JUnit, none of whose classes a source may replace
     * @param others the rest of the class path
     * @param fileProblems gets what javac does not tell a task's listener, such as bytes that are not UTF-8
     */
    public Javac(List<File> reserved, List<File> others, DiagnosticListener<JavaFileObject> fileProblems)
            throws IOException {
        files = COMPILER.getStandardFileManager(fileProblems, Locale.ROOT, StandardCharsets.UTF_8);
        List<File> classpath = new ArrayList<>(reserved);
        classpath.addAll(others);
        files.setLocation(StandardLocation.CLASS_PATH, classpath);
        // Left unset, both would default to the class path, where a tool could plant sources or a compiler plug-in.
        files.setLocation(StandardLocation.SOURCE_PATH, Collections.emptyList());
        files.setLocation(StandardLocation.ANNOTATION_PROCESSOR_PATH, Collections.emptyList());
        URL[] urls = new URL[reserved.size()];
        for (int index = 0; index < urls.length; index++) {
            urls[index] = reserved.get(index).toURI().toURL();
        }
        reservedClasses = new URLClassLoader(urls, null);
    }

    public static Javac forParsing() throws IOException {
        return new Javac(Collections.emptyList(), Collections.emptyList(), ignored -> {});
    }

    public boolean isReserved(String className) {
        return reservedClasses.findResource(className.replace('.', '/') + ".class") != null;
    }

    public JavacTask task(DiagnosticListener<JavaFileObject> listener, List<? extends JavaFileObject> sources) {
        return task(new StringWriter(), files, listener, Collections.emptyList(), sources);
    }

    /** @param manager {@link #files}, or one that forwards to it */
    public JavacTask task(Writer log, JavaFileManager manager, DiagnosticListener<JavaFileObject> listener,
            List<String> moreOptions, List<? extends JavaFileObject> sources) {
        List<String> options = new ArrayList<>(OPTIONS);
        options.addAll(moreOptions);
        return (JavacTask) COMPILER.getTask(log, manager, listener, options, null, sources);
    }

    @Override
    public void close() throws IOException {
        files.close();
        reservedClasses.close();
    }
}
