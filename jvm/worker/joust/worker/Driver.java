package joust.worker;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import joust.runner.PlainClass;
import joust.runner.PlannedClass;
import junit.framework.TestCase;
import org.junit.AfterClass;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.internal.AssumptionViolatedException;
import org.junit.runner.Description;
import org.junit.runner.OrderWith;
import org.junit.runner.RunWith;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;
import org.junit.runner.notification.StoppedByUserException;
import org.junit.runners.BlockJUnit4ClassRunner;
import org.junit.runners.JUnit4;
import org.junit.runners.ParentRunner;
import org.junit.runners.model.FrameworkMethod;
import org.junit.runners.model.InitializationError;
import org.junit.runners.model.TestClass;

/** Runs chosen tests of one class, in JUnit's order, as often as asked. */
final class Driver {
    /** Follows the tests of a run. */
    interface Observer {
        void before(int test);

        /** Returns whether to go on. A failure outside any test comes with {@link PlannedClass#NO_TEST}. */
        boolean after(int test, Throwable failure);
    }

    /** JUnit's default runner, opened up so that a test costs no more than its own statement. */
    private static final class Opened extends BlockJUnit4ClassRunner {
        Opened(Class<?> type) throws InitializationError {
            super(type);
        }

        List<FrameworkMethod> methods() {
            return getChildren();
        }

        boolean hasFixtures() {
            TestClass type = getTestClass();
            return !type.getAnnotatedMethods(BeforeClass.class).isEmpty() || !type.getAnnotatedMethods(AfterClass.class).isEmpty()
                    || !type.getAnnotatedMethods(ClassRule.class).isEmpty() || !type.getAnnotatedFields(ClassRule.class).isEmpty();
        }

        Throwable attempt(FrameworkMethod method) {
            try {
                methodBlock(method).evaluate();
                return null;
            } catch (AssumptionViolatedException skipped) {
                return null;
            } catch (Throwable failure) {
                return failure;
            }
        }
    }

    private final PlannedClass planned;
    private final Class<?> type;
    private final List<FrameworkMethod> methods = new ArrayList<>();
    private final List<Integer> numbers = new ArrayList<>();
    private final PlainClass plain;
    private Opened opened;
    private Runner runner;
    private ClassLoader context;

    Driver(PlannedClass planned, ClassLoader loader) throws ClassNotFoundException, InitializationError {
        this.planned = planned;
        type = Class.forName(planned.name, false, loader);
        context = loader;
        plain = PlainClass.of(planned, type);
        if (plain != null) {
            numbers.addAll(Arrays.asList(plain.order));
        } else if (!planned.hasJupiterTests() && isDefault(type)) {
            opened = new Opened(type);
            for (FrameworkMethod method : opened.methods()) {
                if (planned.number(method.getName()) != PlannedClass.NO_TEST) {
                    methods.add(method);
                    numbers.add(planned.number(method.getName()));
                }
            }
            opened = opened.hasFixtures() ? null : opened;
        }
    }

    private static boolean isDefault(Class<?> type) {
        return !TestCase.class.isAssignableFrom(type) && !type.isAnnotationPresent(RunWith.class)
                && !type.isAnnotationPresent(OrderWith.class);
    }

    /** Whether its runner is known to keep nothing from one test for the next. */
    boolean isolatesTests() {
        return plain != null || opened != null || runner instanceof JUnit4
                || runner != null && runner.getClass().getName().equals(EvoSuite.RUNNER);
    }

    /** Returns whether the observer wants to go on. */
    boolean run(BitSet chosen, Observer observer) throws Exception {
        Thread.currentThread().setContextClassLoader(context);
        if (plain == null && opened == null) {
            return runWithJUnit(chosen, observer);
        }
        for (int i = 0; i < numbers.size(); i++) {
            int test = numbers.get(i);
            if (chosen.get(test)) {
                observer.before(test);
                if (!observer.after(test, plain != null ? plain.attempt(test) : opened.attempt(methods.get(i)))) {
                    return false;
                }
            }
        }
        return true;
    }

    private boolean runWithJUnit(BitSet chosen, Observer observer) throws Exception {
        if (isolatesTests()) {
            // A filter is for good, but a new EvoSuite runner would load and instrument every class again.
            Field filtered = ParentRunner.class.getDeclaredField("filteredChildren");
            filtered.setAccessible(true);
            filtered.set(runner, null);
        } else {
            runner = planned.runner(type);
            context = Thread.currentThread().getContextClassLoader();
        }
        new Filter() {
            @Override
            public boolean shouldRun(Description description) {
                return description.isSuite() || planned.shouldRun(description) && chosen.get(planned.number(description));
            }

            @Override
            public String describe() {
                return "the chosen tests";
            }
        }.apply(runner);
        Relay relay = new Relay(observer);
        try {
            runner.run(relay.notifier);
        } catch (StoppedByUserException stopped) {
            return false;
        }
        return relay.going;
    }

    private final class Relay extends RunListener {
        final RunNotifier notifier = new RunNotifier();
        final Observer observer;
        boolean going = true;
        boolean inTest;
        Throwable failure;

        Relay(Observer observer) {
            this.observer = observer;
            notifier.addListener(this);
        }

        @Override
        public void testStarted(Description description) {
            inTest = true;
            failure = null;
            observer.before(planned.number(description));
        }

        @Override
        public void testFailure(Failure failed) {
            if (!inTest) {
                tell(PlannedClass.NO_TEST, failed.getException());
            } else if (failure == null) {
                failure = failed.getException();
            }
        }

        @Override
        public void testFinished(Description description) {
            inTest = false;
            tell(planned.number(description), failure);
        }

        private void tell(int test, Throwable outcome) {
            if (going && !observer.after(test, outcome)) {
                going = false;
                notifier.pleaseStop();
            }
        }
    }
}
