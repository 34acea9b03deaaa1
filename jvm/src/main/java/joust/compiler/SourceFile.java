package joust.compiler;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.tools.ForwardingJavaFileObject;
import javax.tools.JavaFileObject;
import joust.wire.Json;

/** One source file of a suite, with the tests and errors that the compiler has found in it. */
final class SourceFile extends ForwardingJavaFileObject<JavaFileObject> {
    private static final int MAX_ERRORS = 5;
    private static final int MAX_ERROR_LENGTH = 500;

    final String path;
    final List<String> errors = new ArrayList<>();
    boolean parses = true;
    private List<String> warnings = new ArrayList<>();
    private Map<String, String> styles = new TreeMap<>();
    private List<String> concreteClasses = new ArrayList<>();
    private List<String> drivers = new ArrayList<>();
    /** The test methods of each class in the file, as the first and the latest call of javac saw them. */
    private Map<String, List<String>> firstTests;
    private Map<String, List<String>> latestTests = new TreeMap<>();
    private final List<int[]> blanks = new ArrayList<>();

    SourceFile(String path, JavaFileObject file) {
        super(file);
        this.path = path;
    }

    /** Makes the compiler see spaces in place of this range of characters. */
    void blank(long start, long end) {
        blanks.add(new int[] {(int) start, (int) end});
    }

    void setTests(Map<String, List<String>> tests) {
        if (firstTests == null) {
            firstTests = tests;
        }
        latestTests = tests;
    }

    void setFindings(TestFinder finder) {
        warnings = finder.warnings;
        styles = finder.styles;
        concreteClasses = finder.concreteClasses;
        drivers = finder.drivers;
    }

    void addError(String message) {
        if (errors.size() < MAX_ERRORS) {
            errors.add(message.substring(0, Math.min(message.length(), MAX_ERROR_LENGTH)));
        }
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) throws IOException {
        CharSequence content = super.getCharContent(ignoreEncodingErrors);
        if (blanks.isEmpty()) {
            return content;
        }
        char[] text = content.toString().toCharArray();
        for (int[] blank : blanks) {
            Arrays.fill(text, blank[0], blank[1], ' ');
        }
        return new String(text);
    }

    Map<String, Object> report() {
        // A file may fail because its base class was left out. Only the first call of javac saw its inherited tests.
        return Json.object(
                "path", path,
                "tests", errors.isEmpty() || firstTests == null ? latestTests : firstTests,
                "styles", styles,
                "concrete_classes", concreteClasses,
                "drivers", drivers,
                "parses", parses,
                "warnings", warnings,
                "errors", errors);
    }
}
