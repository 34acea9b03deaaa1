package joust.runner;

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
        } else if (testsIn(test, "").stream().anyMatch(listed -> filter.shouldRun(listed.description))) {
            filterAdapters(test);
            test.run(result);
        }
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
        if (!(test instanceof TestSuite || test instanceof TestDecorator)) {
            return ListedTest.under(describe(test), wrappers);
        }
        String inner = test.getClass() == TestSuite.class ? wrappers : wrappers + " " + test.getClass().getName();
        List<ListedTest> tests = new ArrayList<>();
        parts(test).forEach(part -> tests.addAll(testsIn(part, inner)));
        return tests;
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
