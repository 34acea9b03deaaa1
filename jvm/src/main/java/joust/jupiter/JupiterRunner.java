package joust.jupiter;

import java.util.Collections;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.runner.Description;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.Filterable;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunNotifier;
import org.junit.runner.notification.StoppedByUserException;

/** Runs one class and its nested classes on the JUnit Platform, and reports as a JUnit 4 runner. */
public final class JupiterRunner extends Runner implements Filterable {
    private final Class<?> type;
    private Runner junit4Runner;
    private Filter filter = Filter.ALL;

    /** @param junit4Runner runs the class's JUnit 4 tests, or is null if it has none */
    public JupiterRunner(Class<?> type, Runner junit4Runner) {
        this.type = type;
        this.junit4Runner = junit4Runner;
    }

    @Override
    public Description getDescription() {
        return Description.createSuiteDescription(type.getName());
    }

    @Override
    public void filter(Filter chosen) {
        filter = chosen;
        try {
            chosen.apply(junit4Runner);
        } catch (NoTestsRemainException none) {
            junit4Runner = null;
        }
    }

    @Override
    public void run(RunNotifier notifier) {
        EventAdapter adapter = new EventAdapter(notifier);
        // The engine stops at a test that runs out of memory. It is started again for the remaining tests.
        boolean finished = false;
        while (!finished) {
            finished = adapter.execute();
        }
        if (junit4Runner != null) {
            junit4Runner.run(notifier);
        }
    }

    /** Turns JUnit 5's events into JUnit 4's. */
    private final class EventAdapter implements TestExecutionListener {
        private final RunNotifier notifier;
        private final Set<Description> startedMethods = new HashSet<>();
        /** The method that is running. Its rows and dynamic tests are all reported under its name. */
        private Description currentMethod;
        private UniqueId currentMethodId;
        private boolean inTest;
        private TestPlan plan;

        EventAdapter(RunNotifier notifier) {
            this.notifier = notifier;
        }

        /** Runs the chosen methods that have not started yet. Returns false if one ran out of memory. */
        boolean execute() {
            PostDiscoveryFilter chosen = found -> FilterResult.includedIf(
                    describe(TestIdentifier.from(found))
                            .map(test -> filter.shouldRun(test) && !startedMethods.contains(test))
                            .orElse(true));
            try {
                Platform.LAUNCHER.execute(Platform.request(type).filters(chosen).build(), this);
                return true;
            } catch (OutOfMemoryError exhausted) {
                if (currentMethod == null) {
                    throw exhausted;
                }
                finish(currentMethod, TestExecutionResult.failed(exhausted));
                currentMethod = null;
                return false;
            }
        }

        private Optional<Description> describe(TestIdentifier node) {
            return Platform.name(type, node).map(name -> Description.createTestDescription(type.getName(), name));
        }

        /** The methods to which a node's result applies. If there is none under it, that is the whole class. */
        private Set<Description> methodsUnder(TestIdentifier node) {
            Set<Description> methods = new HashSet<>();
            describe(node).ifPresent(methods::add);
            plan.getDescendants(node).forEach(below -> describe(below).ifPresent(methods::add));
            return methods.isEmpty() ? Collections.singleton(getDescription()) : methods;
        }

        @Override
        public void testPlanExecutionStarted(TestPlan started) {
            plan = started;
        }

        @Override
        public void executionStarted(TestIdentifier node) {
            if (!isInCurrentMethod(node)) {
                endMethod();
                currentMethod = describe(node).orElse(null);
                currentMethodId = node.getUniqueIdObject();
                startedMethods.add(currentMethod);
            }
            if (currentMethod != null && node.isTest()) {
                try {
                    notifier.fireTestStarted(currentMethod);
                    inTest = true;
                } catch (StoppedByUserException stopped) {
                    // The engine cannot be stopped from here. The rest of the class runs without being reported.
                }
            }
        }

        @Override
        public void executionSkipped(TestIdentifier node, String reason) {
            if (!isInCurrentMethod(node)) {
                endMethod();
                methodsUnder(node).forEach(notifier::fireTestIgnored);
            }
        }

        @Override
        public void executionFinished(TestIdentifier node, TestExecutionResult result) {
            Set<Description> tests =
                    isInCurrentMethod(node) ? Collections.singleton(currentMethod) : methodsUnder(node);
            tests.forEach(test -> finish(test, result));
            if (node.getUniqueIdObject().equals(currentMethodId)) {
                endMethod();
            }
        }

        /** TestNG's engine ends a method with rows only when its class ends, so another's start must end it. */
        private boolean isInCurrentMethod(TestIdentifier node) {
            return currentMethod != null && node.getUniqueIdObject().hasPrefix(currentMethodId);
        }

        private void endMethod() {
            if (currentMethod != null) {
                // A parameterised method may have no rows. This keeps it from being reported as missed.
                notifier.fireTestIgnored(currentMethod);
                currentMethod = null;
            }
        }

        private void finish(Description test, TestExecutionResult result) {
            Failure failure = new Failure(test, result.getThrowable().orElse(null));
            if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                notifier.fireTestFailure(failure);
            } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                notifier.fireTestAssumptionFailed(failure);
            }
            if (inTest) {
                inTest = false;
                notifier.fireTestFinished(currentMethod);
            }
        }
    }
}
