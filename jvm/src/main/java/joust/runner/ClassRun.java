package joust.runner;

import java.util.BitSet;
import joust.wire.Channel;
import org.junit.runner.Description;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;

/** Runs one test class, and reports each test's start, failure and end to the harness. */
final class ClassRun extends RunListener {
    private final Channel channel;
    private final PlannedClass planned;
    /** The tests that have started, failed or been skipped. The others are reported as missed. */
    private final BitSet reportedTests = new BitSet();
    private final SuiteRun suite;

    ClassRun(Channel channel, PlannedClass planned, SuiteRun suite) {
        this.channel = channel;
        this.planned = planned;
        this.suite = suite;
    }

    void run() {
        try {
            Class<?> type = Class.forName(planned.name, false, ClassRun.class.getClassLoader());
            PlainClass plain = PlainClass.of(planned, type);
            if (plain != null) {
                run(plain);
                return;
            }
            Runner runner = planned.runner(type);
            planned.apply(runner);
            RunNotifier notifier = new RunNotifier();
            notifier.addListener(this);
            runner.run(notifier);
        } catch (NoTestsRemainException none) {
            // The loop below reports each planned test as missed.
        } catch (Throwable failure) {
            failed(PlannedClass.NO_TEST, failure);
        }
        for (int test = reportedTests.nextClearBit(planned.firstTest); test < planned.endTest;
                test = reportedTests.nextClearBit(test + 1)) {
            channel.send("missed", test);
        }
    }

    private void run(PlainClass plain) {
        for (int test : plain.order) {
            suite.startTest(test);
            Throwable failure = plain.runTest(test);
            if (failure != null) {
                failed(test, failure);
            } else if (plain.lastWasSkipped) {
                channel.send("skipped");
            }
        }
        channel.send("finished");
    }

    @Override
    public void testStarted(Description description) {
        int test = planned.testNumber(description);
        if (test != PlannedClass.NO_TEST) {
            markReported(test);
            suite.startTest(test);
        }
    }

    @Override
    public void testFinished(Description description) {
        channel.send("finished");
    }

    @Override
    public void testFailure(Failure failure) {
        failed(planned.testNumber(failure.getDescription()), failure.getException());
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
        markReported(planned.testNumber(failure.getDescription()));
        channel.send("skipped");
    }

    @Override
    public void testIgnored(Description description) {
        markReported(planned.testNumber(description));
    }

    private void failed(int test, Throwable failure) {
        markReported(test);
        suite.fail(test, failure);
    }

    /** An event of the whole class stands for all of its tests. */
    private void markReported(int test) {
        if (test == PlannedClass.NO_TEST) {
            reportedTests.set(planned.firstTest, planned.endTest);
        } else {
            reportedTests.set(test);
        }
    }
}
