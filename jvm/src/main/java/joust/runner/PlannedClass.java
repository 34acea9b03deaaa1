package joust.runner;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.internal.builders.AllDefaultPossibilitiesBuilder;
import org.junit.internal.builders.NullBuilder;
import org.junit.runner.Description;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runners.model.RunnerBuilder;

/** A test class and those of its tests that are to run. Tests have consecutive numbers across all planned classes. */
public final class PlannedClass extends Filter {
    /** Stands for the class itself, where a test's number is expected. */
    public static final int NO_TEST = -1;

    public final String name;
    /**
     * How to run it: {@code junit} for JUnit 3 and 4, {@code jupiter} for JUnit 5, {@code both} for a mix, and
     * {@code by_name} or {@code by_hash} for a {@link PlainClass}. With {@code suite_method} and {@code described}, its
     * tests are those that a {@link TestLister} has found.
     */
    public final String style;
    public final int firstTest;
    /** One more than the number of its last test. */
    public final int endTest;
    private final Map<String, Integer> testNumbers = new HashMap<>();
    /** Null unless the class has a runner that is not JUnit's. */
    private RowNames rowNames;

    public static void add(List<PlannedClass> plan, String name, String style, List<String> methods) {
        plan.add(new PlannedClass(name, style, methods, plan.isEmpty() ? 0 : plan.get(plan.size() - 1).endTest));
    }

    static PlannedClass withoutTests(String name, String style) {
        return new PlannedClass(name, style, Collections.emptyList(), 0);
    }

    private PlannedClass(String name, String style, List<String> methods, int firstTest) {
        this.name = name;
        this.style = style;
        this.firstTest = firstTest;
        for (String method : methods) {
            testNumbers.put(method, firstTest + testNumbers.size());
        }
        this.endTest = firstTest + testNumbers.size();
    }

    public boolean hasJupiterTests() {
        return style.equals("jupiter") || style.equals("both");
    }

    public Runner runner(Class<?> type) throws Throwable {
        if (!hasJupiterTests()) {
            return junit4Runner(type);
        }
        // By reflection, because JUnit 5 is on the class path only for the suites that use it.
        return Class.forName("joust.jupiter.JupiterRunner").asSubclass(Runner.class)
                .getConstructor(Class.class, Runner.class)
                .newInstance(type, style.equals("both") ? junit4Runner(type) : null);
    }

    @SuppressWarnings("deprecation") // JUnit 4.12 has only this constructor.
    Runner junit4Runner(Class<?> type) throws Throwable {
        if (style.equals("suite_method")) {
            return new SuiteMethodRunner(type);
        }
        // Any other method named suite is no business of JUnit's.
        Runner runner = new AllDefaultPossibilitiesBuilder(true) {
            @Override
            protected RunnerBuilder suiteMethodBuilder() {
                return style.equals("described") ? super.suiteMethodBuilder() : new NullBuilder();
            }
        }.safeRunnerForClass(type);
        // JUnit's own runners begin each test's name with the name of its method. Other runners may not.
        if (runner != null && !runner.getClass().getName().startsWith("org.junit.")) {
            rowNames = new RowNames(type, runner.getDescription());
        }
        return runner;
    }

    /** The number of the described test, or {@link #NO_TEST}. All rows of a parameterised method are one test. */
    public int testNumber(Description description) {
        // JUnit 5's tests come with their exact names, and without annotations.
        if (hasJupiterTests() && description.getAnnotations().isEmpty()) {
            return testNumber(description.getMethodName());
        }
        if (style.equals("suite_method") || style.equals("described")) {
            return testNumber(ListedTest.name(description, name));
        }
        String owner = rowNames == null ? null : rowNames.methodOf(description);
        if (owner != null) {
            return testNumber(owner);
        }
        String shown = description.getDisplayName();
        int end = 0;
        while (end < shown.length() && Character.isJavaIdentifierPart(shown.codePointAt(end))) {
            end = shown.offsetByCodePoints(end, 1);
        }
        boolean method = description.isTest() && shown.endsWith(")");
        return method ? testNumber(shown.substring(0, end)) : NO_TEST;
    }

    public int testNumber(String method) {
        return testNumbers.getOrDefault(method, NO_TEST);
    }

    @Override
    public boolean shouldRun(Description description) {
        return description.isSuite() || testNumber(description) != NO_TEST;
    }

    @Override
    public String describe() {
        return "the planned tests";
    }
}
