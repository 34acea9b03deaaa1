package joust.llm;

import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/**
 * Runs a candidate's tests in a JVM of their own. Its arguments are a file and the test classes. It writes one line to
 * the file for each event: its kind, the class, the method and a message, with tabs between them.
 */
public final class TestRunner extends RunListener {
    static final int SECONDS_FOR_A_TEST = 5;

    private final PrintStream events;
    /** An inherited test belongs to the class that is being run, and so does a suite's. */
    private String className;
    private volatile long lastEvent = System.nanoTime();

    private TestRunner(PrintStream events) {
        this.events = events;
    }

    public static void main(String[] args) throws IOException, ClassNotFoundException {
        TestRunner runner = new TestRunner(new PrintStream(args[0], "UTF-8"));
        new Thread(runner::haltOnSilence).start();
        JUnitCore junit = new JUnitCore();
        junit.addListener(runner);
        for (String name : Arrays.asList(args).subList(1, args.length)) {
            runner.className = name;
            runner.write("started", Description.EMPTY, "");
            Class<?> type = Class.forName(name, false, TestRunner.class.getClassLoader());
            if (!Modifier.isAbstract(type.getModifiers())) {
                junit.run(type);
            }
        }
        runner.write("done", Description.EMPTY, "");
        Runtime.getRuntime().halt(0);
    }

    private void haltOnSilence() {
        while (System.nanoTime() - lastEvent < SECONDS_FOR_A_TEST * 1e9) {
            LockSupport.parkNanos(100_000_000);
        }
        Runtime.getRuntime().halt(1);
    }

    @Override
    public void testStarted(Description test) {
        write("started", test, "");
    }

    @Override
    public void testFinished(Description test) {
        write("finished", test, "");
    }

    @Override
    public void testFailure(Failure failure) {
        write("failed", failure.getDescription(), String.valueOf(failure.getException()));
    }

    private void write(String kind, Description test, String message) {
        lastEvent = System.nanoTime();
        // A row of a parameterised test is named as in `adds[0]`.
        String method = test.getMethodName() == null ? "" : test.getMethodName().split("[\\[\\s]", 2)[0];
        events.println(String.join("\t", kind, className, method, message.replaceAll("\\s+", " ")));
        events.flush();
    }
}
