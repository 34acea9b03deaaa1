package joust.salvage;

import com.sun.source.util.JavacTask;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardLocation;
import joust.javac.Javac;

/** Calls javac on sources that are in memory. Each map of them has the text of each by its path. */
public final class SourceCompiler implements Closeable {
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

    private final Javac javac;

    /**
     * @param reserved the subject and JUnit. As in a measurement, a source's copy of one of their classes is ignored
     * @param output the folder for the class files
     */
    public SourceCompiler(List<File> reserved, List<File> others, File output) throws IOException {
        javac = new Javac(reserved, others, null);
        javac.files.setLocation(StandardLocation.CLASS_OUTPUT, Collections.singleton(output));
    }

    static boolean parses(String source) {
        return syntaxErrors(Collections.singletonMap("", source)).isEmpty();
    }

    static List<CompileError> syntaxErrors(Map<String, String> texts) {
        List<Source> sources = new ArrayList<>();
        texts.forEach((path, text) -> sources.add(new Source(sources.size(), path, text)));
        try (Javac parser = Javac.forParsing()) {
            return call(parser, sources, JavacTask::parse);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    List<CompileError> compile(Map<String, String> texts) throws IOException {
        List<Source> sources = new ArrayList<>();
        texts.forEach((path, text) -> sources.add(new Source(sources.size(), path, withoutReservedClasses(text))));
        return call(javac, sources, JavacTask::call);
    }

    private String withoutReservedClasses(String source) {
        String prefix = JavaText.packagePrefix(source);
        char[] text = source.toCharArray();
        for (Member member : MemberFinder.of(source)) {
            if (member.kind == Member.Kind.TYPE && javac.isReserved(prefix + member.name)) {
                JavaText.blank(text, member.start, member.end);
            }
        }
        return new String(text);
    }

    private interface Work {
        void run(JavacTask task) throws IOException;
    }

    private static List<CompileError> call(Javac javac, List<Source> sources, Work work) throws IOException {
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
                work.run(javac.task(listener, sources));
            }
        } catch (RuntimeException | StackOverflowError crash) {
            errors.add(new CompileError(null, -1, -1, "javac failed: " + crash));
        }
        return errors;
    }

    @Override
    public void close() throws IOException {
        javac.close();
    }
}
