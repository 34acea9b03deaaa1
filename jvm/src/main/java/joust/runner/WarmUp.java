package joust.runner;

import java.util.List;
import org.junit.runner.notification.RunNotifier;

/** Does once, before a JVM is copied, what every copy would otherwise do again. None of it runs the suite's code. */
final class WarmUp {
    private WarmUp() {}

    /** Starts the frameworks, and with more rounds has more of their code compiled. */
    static void rehearse(int rounds, boolean jupiter, boolean mockito) {
        Agent.linkJUnit();
        for (int round = 0; round < rounds; round++) {
            run("joust.runner.Rehearsal", "junit");
            if (jupiter) {
                run("joust.jupiter.Rehearsal", "jupiter");
            }
            if (mockito) {
                MockRehearsal.run();
            }
        }
    }

    private static void run(String name, String style) {
        try {
            PlannedClass.withoutTests(name, style).runner(Class.forName(name)).run(new RunNotifier());
        } catch (Throwable broken) {
            // A framework that does not work is for the tests to report.
        }
    }

    /** Loads and verifies classes, and initialises none. */
    static void preload(List<String> names) {
        for (String name : names) {
            try {
                Class.forName(name, false, ClassLoader.getSystemClassLoader()).getConstructors();
            } catch (ClassNotFoundException | LinkageError | SecurityException generated) {
                // The class was generated at run time. A copy that needs it generates it again.
            }
        }
    }
}
