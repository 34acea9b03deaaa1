package joust.runner;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;

/** Uses Mockito as a test would, by reflection, and only on a class of joust's own. */
public final class MockRehearsal {
    /** What is mocked. */
    public abstract static class Target {
        private int count;

        public abstract int size(String name);

        public String describe(long number, Object[] parts) {
            return number + " of " + parts.length;
        }

        protected void reset(boolean wholly) {
            count = wholly ? 0 : count / 2;
        }
    }

    /** Mockito makes a class for each class that it mocks, so each rehearsal needs a target of its own. */
    private static final class TargetLoader extends ClassLoader {
        Class<?> define() throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (InputStream file = Target.class.getResourceAsStream("MockRehearsal$Target.class")) {
                for (int next = file.read(); next >= 0; next = file.read()) {
                    bytes.write(next);
                }
            }
            Class<?> type = defineClass(Target.class.getName(), bytes.toByteArray(), 0, bytes.size());
            return type;
        }
    }

    private MockRehearsal() {}

    static void run() {
        try {
            Class<?> mockito = Class.forName("org.mockito.Mockito");
            Class<?> type = new TargetLoader().define();
            Object mock = mockito.getMethod("mock", Class.class).invoke(null, type);
            type.getMethod("size", String.class).invoke(mock, "");
            // Otherwise a test's first when() would stub the call above.
            mockito.getMethod("reset", Object[].class).invoke(null, (Object) new Object[0]);
        } catch (IOException | ReflectiveOperationException | LinkageError absent) {
            // There is no Mockito, or a broken one. In that case the tests report the error themselves.
        }
    }
}
