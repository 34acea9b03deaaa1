package joust.runner;

import java.util.List;

/** Does once, before a JVM is copied, what every copy would otherwise do again. None of it runs the suite's code. */
public final class WarmUp {
    /** A class for the warm-up to mock. */
    public abstract static class MockTarget {
        public abstract int size(String name);
    }

    private WarmUp() {}

    /** Starts Mockito, which takes a second, if it is there. */
    static void run() {
        try {
            Class<?> mockito = Class.forName("org.mockito.Mockito");
            ((MockTarget) mockito.getMethod("mock", Class.class).invoke(null, MockTarget.class)).size("");
            // Otherwise a test's first when() would stub the call above.
            mockito.getMethod("reset", Object[].class).invoke(null, (Object) new Object[0]);
        } catch (ReflectiveOperationException | LinkageError absent) {
            // There is no Mockito, or a broken one. In that case the tests report the error themselves.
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
