package joust.runner;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.Ignore;
import org.junit.runner.Description;

/** A test that JUnit 3 or 4 has described. */
final class ListedTest {
    private static final Pattern ROW = Pattern.compile("(?s)\\[.*");
    /** An object's default text differs from run to run. */
    private static final Pattern HASH_CODE = Pattern.compile("@[0-9a-f]{1,8}\\b");

    final Description description;
    /** The classes whose set-up runs around it, apart from its own, and the data that it was built with. */
    final String wrappers;

    private ListedTest(Description description, String wrappers) {
        this.description = description;
        this.wrappers = wrappers;
    }

    /** Those that are not switched off for good. */
    static List<ListedTest> under(Description node, String wrappers) {
        List<ListedTest> tests = new ArrayList<>();
        if (node.getAnnotation(Ignore.class) == null) {
            if (node.isTest() && node.getMethodName() != null) {
                tests.add(new ListedTest(node, wrappers));
            }
            node.getChildren().forEach(child -> tests.addAll(under(child, wrappers)));
        }
        return tests;
    }

    /** All rows of an annotated method have its name. */
    static String method(Description test) {
        String name = String.valueOf(test.getMethodName());
        return test.getAnnotations().isEmpty() ? withoutHashCodes(name) : ROW.matcher(name).replaceAll("");
    }

    static String withoutHashCodes(String text) {
        return HASH_CODE.matcher(text).replaceAll("");
    }

    /** Its name among the tests of the class that lists it, such as {@code test} or {@code Inner.test}. */
    static String name(Description test, String lister) {
        String owner = test.getClassName();
        if (owner.equals(lister)) {
            return method(test);
        }
        int start = owner.startsWith(lister + "$") ? lister.length() : owner.lastIndexOf('.');
        return owner.substring(start + 1).replace('$', '.') + "." + method(test);
    }
}
