package joust.runner;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import junit.extensions.TestDecorator;
import junit.framework.JUnit4TestAdapter;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestResult;
import junit.framework.TestSuite;
import org.junit.internal.runners.JUnit38ClassRunner;
import org.junit.internal.runners.SuiteMethod;
import org.junit.runner.Description;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.Filterable;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.RunNotifier;

/** Runs what a {@code suite()} method builds. JUnit's own runner cannot leave out a test below the first level. */
final class SuiteMethodRunner extends Runner implements Filterable {
    private final Test suite;
    private Filter filter = Filter.ALL;

    SuiteMethodRunner(Class<?> type) throws Throwable {
        suite = SuiteMethod.testFromSuiteMethod(type);
    }

    @Override
    public Description getDescription() {
        return describe(suite);
    }

    @Override
    public void filter(Filter chosen) {
        filter = chosen;
    }

    List<ListedTest> tests() {
        return testsIn(suite, "");
    }

    @Override
    public void run(RunNotifier notifier) {
        TestResult result = new TestResult() {
            @Override
            protected void run(TestCase test) {
                if (filter.shouldRun(describe(test))) {
                    super.run(test);
                }
            }
        };
        result.addListener(new JUnit38ClassRunner(suite).createAdaptingListener(notifier));
        run(suite, result);
    }

    /** A set-up around tests of which none is chosen does not run. */
    private void run(Test test, TestResult result) {
        if (test.getClass() == TestSuite.class) {
            parts(test).forEach(part -> run(part, result));
        } else if (hasChosen(test)) {
            filterAdapters(test);
            test.run(result);
        }
    }

    private boolean hasChosen(Test test) {
        return hasParts(test) ? parts(test).stream().anyMatch(this::hasChosen)
                : ListedTest.under(describe(test), "").stream().anyMatch(one -> filter.shouldRun(one.description));
    }

    private void filterAdapters(Test test) {
        parts(test).forEach(this::filterAdapters);
        if (test instanceof JUnit4TestAdapter) {
            try {
                ((JUnit4TestAdapter) test).filter(filter);
            } catch (NoTestsRemainException none) {
                // The filter has removed them all.
            }
        }
    }

    private static List<ListedTest> testsIn(Test test, String wrappers) {
        if (!hasParts(test)) {
            boolean isGivenData = test instanceof TestCase && !canRunByItself(test.getClass());
            return ListedTest.under(describe(test), isGivenData ? wrappers + " " + data(test) : wrappers);
        }
        String inner = test.getClass() == TestSuite.class ? wrappers
                : wrappers + " " + test.getClass().getName() + data(test);
        List<ListedTest> tests = new ArrayList<>();
        parts(test).forEach(part -> tests.addAll(testsIn(part, inner)));
        return tests;
    }

    private static boolean canRunByItself(Class<?> type) {
        try {
            return TestSuite.getTestConstructor(type) != null;
        } catch (NoSuchMethodException none) {
            return false;
        }
    }

    /** What tells two objects of one class apart: the JDK's values by their text, and others by their class. */
    private static List<String> data(Test test) {
        List<String> values = new ArrayList<>();
        for (Class<?> type = test.getClass(); type.getClassLoader() != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !type.getName().startsWith("junit.")) {
                    values.add(text(field, test));
                }
            }
        }
        return values;
    }

    private static String text(Field field, Test test) {
        try {
            field.setAccessible(true);
            Object value = field.get(test);
            boolean isOfJdk = value == null || value instanceof Enum || value.getClass().getClassLoader() == null;
            return isOfJdk ? ListedTest.withoutHashCodes(String.valueOf(value)) : value.getClass().getName();
        } catch (IllegalAccessException | RuntimeException unprintable) {
            // A collection prints its members, whose toString() may throw.
            return field.getName();
        }
    }

    private static boolean hasParts(Test test) {
        return test instanceof TestSuite || test instanceof TestDecorator;
    }

    private static List<Test> parts(Test test) {
        return test instanceof TestSuite ? Collections.list(((TestSuite) test).tests())
                : test instanceof TestDecorator ? Collections.singletonList(((TestDecorator) test).getTest())
                : Collections.<Test>emptyList();
    }

    /** As JUnit describes it when it starts. */
    private static Description describe(Test test) {
        if (test instanceof JUnit4TestAdapter) {
            return ((JUnit4TestAdapter) test).getDescription();
        }
        String name = test instanceof TestCase ? ((TestCase) test).getName() : test.toString();
        return Description.createTestDescription(test.getClass(), name);
    }
}
