package joust.generator;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/** One test. It is run as it is built, and asserts what it sees. The same seed builds the same test again. */
final class Sequence {
    private static final int MAX_CALLS = 4;
    private static final int MAX_DEPTH = 2;
    private static final int MAX_ELEMENTS = 4;

    /** An expression and what it gave. */
    private static final class Value {
        final String source;
        final Object object;

        Value(String source, Object object) {
            this.source = source;
            this.object = object;
        }
    }

    /** The subject threw an exception, which the test now expects as its last step. */
    private static final class Ended extends Exception {
        private static final long serialVersionUID = 1;
    }

    private final Api api;
    private final boolean guided;
    private final Random random;
    private final Literals literals;
    private final List<String> lines = new ArrayList<>();
    private final List<Value> variables = new ArrayList<>();
    private Value receiver;

    Sequence(Api api, boolean guided, List<Object> constants, long seed) {
        this.api = api;
        this.guided = guided;
        random = new Random(seed);
        literals = new Literals(random, constants);
    }

    /** The test's statements, or none if it is not worth keeping. */
    List<String> build() {
        TamingLoader.refuel();
        try {
            for (int calls = 1 + random.nextInt(MAX_CALLS); calls > 0; calls--) {
                call(pick(api.operations), 0);
            }
            if (receiver != null) {
                observe(receiver);
            }
        } catch (Ended ended) {
            // What is there is a whole test.
        } catch (ReflectiveOperationException | RuntimeException | Error unusable) {
            lines.clear();
        }
        return TamingLoader.ranDry() ? new ArrayList<>() : lines;
    }

    private Value call(Executable operation, int depth) throws ReflectiveOperationException, Ended {
        Class<?> owner = operation.getDeclaringClass();
        String callee = (operation instanceof Method ? "" : "new ") + owner.getCanonicalName();
        Object self = null;
        if (Api.needsReceiver(operation)) {
            Value reused = guided ? reuse(owner) : null;
            receiver = reused != null ? reused : receiver != null ? receiver : make(owner, 1);
            if (receiver.object == null) {
                return receiver = null;
            }
            self = receiver.object;
            callee = "((" + callee + ") " + receiver.source + ")";
        }
        List<Value> arguments = new ArrayList<>();
        for (Class<?> type : operation.getParameterTypes()) {
            arguments.add(argument(type, depth + 1));
        }
        String source = callee + (operation instanceof Method ? "." + operation.getName() : "")
                + arguments.stream().map(value -> value.source).collect(Collectors.joining(", ", "(", ")"));
        Object[] objects = arguments.stream().map(value -> value.object).toArray();
        operation.setAccessible(true);
        try {
            Object result = operation instanceof Method
                    ? ((Method) operation).invoke(self, objects) : ((Constructor<?>) operation).newInstance(objects);
            return keep(Api.result(operation), source, result, depth == 0);
        } catch (InvocationTargetException thrown) {
            if (!(thrown.getCause() instanceof Exception)) {
                throw thrown;
            }
            lines.add("try { " + source + "; fail(); } catch (java.lang.Exception e) { assertEquals("
                    + Literals.source(thrown.getCause().getClass().getName()) + ", e.getClass().getName()); }");
            throw new Ended();
        }
    }

    private Value keep(Class<?> type, String source, Object result, boolean asserted) {
        if (type == void.class) {
            lines.add(source + ";");
            return null;
        }
        Value variable = new Value("v" + lines.size(), result);
        lines.add("java.lang.Object " + variable.source + " = " + source + ";");
        if (result != null) {
            variables.add(variable);
        }
        if (asserted) {
            observe(variable);
        }
        return variable;
    }

    private void observe(Value value) {
        Object object = value.object;
        if (object == null) {
            lines.add("assertNull(" + value.source + ");");
            return;
        }
        boolean array = object.getClass().isArray();
        String text = array ? Arrays.deepToString(new Object[] {object}) : object.toString();
        String shown = array ? "java.util.Arrays.deepToString(new java.lang.Object[] {" + value.source + "})" : value.source + ".toString()";
        // An identity hash code is different in every JVM.
        if (text == null || text.length() > Literals.MAX_TEXT || text.matches("(?s).*@[0-9a-f]{4,}.*")) {
            lines.add("assertNotNull(" + value.source + ");");
        } else {
            lines.add("assertEquals(" + Literals.source(text) + ", " + shown + ");");
        }
    }

    /** A value, cast so that it picks the same overload that reflection called. */
    private Value argument(Class<?> type, int depth) throws ReflectiveOperationException, Ended {
        Value value = guided && random.nextBoolean() ? reuse(type) : null;
        if (value == null) {
            value = !type.isPrimitive() && random.nextInt(10) == 0 ? new Value("null", null) : make(type, depth);
        }
        return new Value("(" + type.getCanonicalName() + ") (" + value.source + ")", value.object);
    }

    private Value reuse(Class<?> type) {
        List<Value> fitting = variables.stream()
                .filter(value -> type.isInstance(value.object) || Literals.unboxed(value.object.getClass()) == type)
                .collect(Collectors.toList());
        return fitting.isEmpty() ? null : pick(fitting);
    }

    private Value make(Class<?> type, int depth) throws ReflectiveOperationException, Ended {
        if (Literals.isLiteral(type) || type.isAssignableFrom(String.class) && random.nextBoolean()) {
            Object literal = literals.pick(Literals.isLiteral(type) ? type : String.class);
            return new Value(Literals.source(literal), literal instanceof String ? ((String) literal).intern() : literal);
        }
        if (type.isArray()) {
            Object array = Array.newInstance(type.getComponentType(), random.nextInt(MAX_ELEMENTS));
            List<String> elements = new ArrayList<>();
            for (int i = 0; i < Array.getLength(array); i++) {
                Value element = argument(type.getComponentType(), depth + 1);
                Array.set(array, i, element.object);
                elements.add(element.source);
            }
            return new Value("new " + type.getCanonicalName() + " {" + String.join(", ", elements) + "}", array);
        }
        if (type.isEnum() && type.getEnumConstants().length > 0) {
            Enum<?> constant = (Enum<?>) type.getEnumConstants()[random.nextInt(type.getEnumConstants().length)];
            return new Value(type.getCanonicalName() + "." + constant.name(), constant);
        }
        if (type == Class.class) {
            Class<?> literal = pick(Arrays.asList(String.class, int.class, String[].class, api.target));
            return new Value(literal.getCanonicalName() + ".class", literal);
        }
        List<Executable> makers = api.makers(type);
        return depth > MAX_DEPTH || makers.isEmpty() ? new Value("null", null) : call(pick(makers), depth);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
