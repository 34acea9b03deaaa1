package joust.runner;

import java.util.List;

/** Does once, before a JVM is copied, what every copy would otherwise do again. None of it runs the suite's code. */
public final class WarmUp {
    /** Something to mock. */
    public abstract static class MockTarget {
        public abstract int size(String name);
    }

    private WarmUp() {}

    /** Starts Mockito, which takes a second, if it is there. */
    static void run() {
        try {
            Class<?> mockito = Class.forName("org.mockito.Mockito");
            ((MockTarget) mockito.getMethod("mock", Class.class).invoke(null, MockTarget.class)).size("");
            // Otherwise Mockito would take that call for the one that a test's first when() is about.
            mockito.getMethod("reset", Object[].class).invoke(null, (Object) new Object[0]);
        } catch (ReflectiveOperationException | LinkageError absent) {
            // The tests find out for themselves.
        }
    }

    /** Loads and verifies classes, and initialises none. */
    static void preload(List<String> names) {
        for (String name : names) {
            try {
                Class.forName(name, false, ClassLoader.getSystemClassLoader()).getConstructors();
            } catch (ClassNotFoundException | LinkageError | SecurityException generated) {
                // Each copy that needs it makes it itself.
            }
        }
    }
}
