package joust.runner;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import org.junit.internal.AssumptionViolatedException;
import org.junit.internal.runners.statements.InvokeMethod;
import org.junit.runners.model.FrameworkMethod;

/**
 * Runs the tests of a plain class as JUnit's default runner would, but faster, since it reads no annotations. The
 * compiler has found that such a class holds only simple tests (see {@code PlainClassDetector}).
 */
public final class PlainClass implements Comparator<Integer> {
    /** The planned tests, in JUnit's order. */
    public final Integer[] order;
    /** Whether an assumption ended the test that ran last. */
    boolean lastWasSkipped;

    private final PlannedClass planned;
    private final Constructor<?> constructor;
    private final FrameworkMethod[] methods;

    private PlainClass(PlannedClass planned, Class<?> type) throws NoSuchMethodException {
        this.planned = planned;
        // JUnit reflects on the fields too, and so fails a class whose field has a type that is missing.
        type.getDeclaredFields();
        constructor = type.getConstructor();
        methods = new FrameworkMethod[planned.endTest - planned.firstTest];
        for (Method method : type.getDeclaredMethods()) {
            int test = planned.testNumber(method.getName());
            if (test != PlannedClass.NO_TEST && method.getParameterCount() == 0) {
                methods[test - planned.firstTest] = new FrameworkMethod(method);
            }
        }
        order = new Integer[methods.length];
        for (int index = 0; index < order.length; index++) {
            order[index] = planned.firstTest + index;
        }
        Arrays.sort(order, this);
    }

    /** Null if JUnit must run the class: it is not plain, or it has a defect that JUnit is to report. */
    public static PlainClass of(PlannedClass planned, Class<?> type) {
        try {
            return planned.style.startsWith("by_") ? new PlainClass(planned, type) : null;
        } catch (NoSuchMethodException | LinkageError e) {
            return null;
        }
    }

    /** JUnit's order: by the hash code of the name and then by the name, or by the name alone. */
    @Override
    public int compare(Integer first, Integer second) {
        String a = methods[first - planned.firstTest].getName();
        String b = methods[second - planned.firstTest].getName();
        int hashes = planned.style.equals("by_hash") ? Integer.compare(a.hashCode(), b.hashCode()) : 0;
        return hashes != 0 ? hashes : a.compareTo(b);
    }

    /** Runs a test on a new instance. Returns its failure, or null. */
    public Throwable runTest(int test) {
        lastWasSkipped = false;
        Object instance;
        try {
            instance = constructor.newInstance();
        } catch (InvocationTargetException thrown) {
            return unlessSkipped(thrown.getCause());
        } catch (Throwable failure) {
            return failure;
        }
        try {
            new InvokeMethod(methods[test - planned.firstTest], instance).evaluate();
            return null;
        } catch (Throwable failure) {
            return unlessSkipped(failure);
        } finally {
            // Clears the interrupt flag, as JUnit does between tests.
            Thread.interrupted();
        }
    }

    private Throwable unlessSkipped(Throwable failure) {
        lastWasSkipped = failure instanceof AssumptionViolatedException;
        return lastWasSkipped ? null : failure;
    }
}
