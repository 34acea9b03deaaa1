package joust.salvage;

import com.sun.source.util.JavacTask;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Calls javac on sources that are in memory. Each map of them has the text of each by its path. */
public final class SourceCompiler implements Closeable {
    private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    private static final List<String> OPTIONS = Arrays.asList("-proc:none", "-nowarn", "-Xmaxerrs", "1000000",
            // Find the errors of all files in one call. The first spelling is JDK 8's.
            "-XDshouldStopPolicyIfError=FLOW", "-XDshould-stop.ifError=FLOW");

    private static final class Source extends SimpleJavaFileObject {
        private final String path;
        private final String text;

        Source(int number, String path, String text) {
            super(URI.create("memory:///Source" + number + ".java"), Kind.SOURCE);
            this.path = path;
            this.text = text;
        }

        @Override
        public CharSequence getCharContent(boolean ignoreEncodingErrors) {
            return text;
        }

        @Override
        public boolean isNameCompatible(String simpleName, Kind kind) {
            return ("/" + path).endsWith("/" + simpleName + kind.extension);
        }
    }

    private final StandardJavaFileManager files =
            JAVAC.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
    private final URLClassLoader reservedClasses;

    /**
     * @param reserved the subject and JUnit. As in a measurement, a source's copy of one of their classes is ignored
     * @param output the folder for the class files
     */
    public SourceCompiler(List<File> reserved, List<File> others, File output) throws IOException {
        List<File> classpath = new ArrayList<>(reserved);
        classpath.addAll(others);
        files.setLocation(StandardLocation.CLASS_PATH, classpath);
        files.setLocation(StandardLocation.CLASS_OUTPUT, Collections.singleton(output));
        // Left unset, both would default to the class path, where a tool could plant sources or a compiler plug-in.
        files.setLocation(StandardLocation.SOURCE_PATH, Collections.emptyList());
        files.setLocation(StandardLocation.ANNOTATION_PROCESSOR_PATH, Collections.emptyList());
        URL[] urls = new URL[reserved.size()];
        for (int index = 0; index < urls.length; index++) {
            urls[index] = reserved.get(index).toURI().toURL();
        }
        reservedClasses = new URLClassLoader(urls, null);
    }

    static boolean parses(String source) {
        return syntaxErrors(Collections.singletonMap("", source)).isEmpty();
    }

    static List<CompileError> syntaxErrors(Map<String, String> texts) {
        List<Source> sources = new ArrayList<>();
        texts.forEach((path, text) -> sources.add(new Source(sources.size(), path, text)));
        try (JavaFileManager noFiles = JAVAC.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8)) {
            return call(noFiles, sources, JavacTask::parse);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    List<CompileError> compile(Map<String, String> texts) throws IOException {
        List<Source> sources = new ArrayList<>();
        texts.forEach((path, text) -> sources.add(new Source(sources.size(), path, withoutReservedClasses(text))));
        return call(files, sources, JavacTask::call);
    }

    private String withoutReservedClasses(String source) {
        String folder = JavaText.packagePrefix(source).replace('.', '/');
        char[] text = source.toCharArray();
        for (Member member : MemberFinder.of(source)) {
            if (member.kind == Member.Kind.TYPE
                    && reservedClasses.findResource(folder + member.name + ".class") != null) {
                JavaText.blank(text, member.start, member.end);
            }
        }
        return new String(text);
    }

    private interface Work {
        void run(JavacTask task) throws IOException;
    }

    private static List<CompileError> call(JavaFileManager files, List<Source> sources, Work work) throws IOException {
        List<CompileError> errors = new ArrayList<>();
        DiagnosticListener<JavaFileObject> listener = problem -> {
            if (problem.getKind() == Diagnostic.Kind.ERROR) {
                String path = problem.getSource() instanceof Source ? ((Source) problem.getSource()).path : null;
                String message = problem.getMessage(Locale.ROOT);
                errors.add(new CompileError(path, problem.getPosition(), problem.getLineNumber(), message));
            }
        };
        try {
            if (!sources.isEmpty()) {
                work.run((JavacTask) JAVAC.getTask(new StringWriter(), files, listener, OPTIONS, null, sources));
            }
        } catch (RuntimeException | StackOverflowError crash) {
            errors.add(new CompileError(null, -1, -1, "javac failed: " + crash));
        }
        return errors;
    }

    @Override
    public void close() throws IOException {
        files.close();
        reservedClasses.close();
    }
}
