package joust.runner;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;

/** Uses Mockito as a test would, by reflection, and only on a class of joust's own. */
final class MockRehearsal {
    /** Mockito makes a class for each class that it mocks, so each rehearsal needs a target of its own. */
    private static final class TargetLoader extends ClassLoader {
        Class<?> define() throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (InputStream file = MockTarget.class.getResourceAsStream("MockTarget.class")) {
                for (int next = file.read(); next >= 0; next = file.read()) {
                    bytes.write(next);
                }
            }
            return defineClass(MockTarget.class.getName(), bytes.toByteArray(), 0, bytes.size());
        }
    }

    private MockRehearsal() {}

    static void run() {
        try {
            Class<?> mockito = Class.forName("org.mockito.Mockito");
            Class<?> type = new TargetLoader().define();
            Object mock = mockito.getMethod("mock", Class.class).invoke(null, type);
            Method size = type.getMethod("size", String.class);
            Object stubbing = mockito.getMethod("when", Object.class).invoke(null, size.invoke(mock, ""));
            Class.forName("org.mockito.stubbing.OngoingStubbing").getMethod("thenReturn", Object.class)
                    .invoke(stubbing, 1);
            size.invoke(mock, "");
            size.invoke(mockito.getMethod("verify", Object.class).invoke(null, mock), "");
            type.getMethod("describe", long.class, Object[].class).invoke(mock, 1L, new Object[0]);
            // Otherwise a test's first when() would stub the call above.
            mockito.getMethod("reset", Object[].class).invoke(null, (Object) new Object[0]);
        } catch (IOException | ReflectiveOperationException | LinkageError absent) {
            // There is no Mockito, or a broken one. In that case the tests report the error themselves.
        }
    }
}
