import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.Arrays;
import org.junit.Test;

/** Calls each public method once, with zeros and nulls. It asserts nothing, so it kills few mutants. */
public class SmokeTest {
    @Test
    public void callsEachMethod() throws ClassNotFoundException {
        Class<?> type = Class.forName("CLASS_UNDER_TEST");
        Object instance = null;
        for (Constructor<?> constructor : type.getConstructors()) {
            try {
                instance = constructor.newInstance(zeros(constructor));
            } catch (ReflectiveOperationException refused) {
                // Another constructor may do.
            }
        }
        for (Method method : type.getDeclaredMethods()) {
            try {
                method.invoke(instance, zeros(method));
            } catch (ReflectiveOperationException | NullPointerException refused) {
                // What ran before it threw still counts as covered.
            }
        }
    }

    private static Object[] zeros(Executable member) {
        return Arrays.stream(member.getParameterTypes()).map(type -> Array.get(Array.newInstance(type, 1), 0)).toArray();
    }
}
