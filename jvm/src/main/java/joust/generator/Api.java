package joust.generator;

import java.io.ByteArrayOutputStream;
import java.io.StringWriter;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a test in the package of the class under test can call. Lists are sorted, so that a seed decides everything. */
final class Api {
    /** Classes of the JDK that are made for parameters, by their constructors without arguments. */
    private static final List<Class<?>> JDK_VALUES = Arrays.asList(
            ArrayList.class, HashMap.class, TreeSet.class, StringBuffer.class, StringBuilder.class,
            StringWriter.class, ByteArrayOutputStream.class);

    final Class<?> target;
    final List<Executable> operations;
    private final Map<Class<?>, List<Executable>> makers = new HashMap<>();

    /** The subclasses make its objects if it cannot itself. */
    Api(Class<?> target, List<Class<?>> subclasses) {
        this.target = target;
        operations = declared(target);
        if (makers(target).isEmpty()) {
            subclasses.stream().flatMap(subclass -> declared(subclass).stream())
                    .filter(maker -> !needsReceiver(maker) && target.isAssignableFrom(result(maker)))
                    .forEach(makers(target)::add);
        }
    }

    static boolean needsReceiver(Executable operation) {
        return operation instanceof Method && !Modifier.isStatic(operation.getModifiers());
    }

    static Class<?> result(Executable operation) {
        return operation instanceof Method ? ((Method) operation).getReturnType() : operation.getDeclaringClass();
    }

    /** Constructors and factories that give a value of the type. */
    List<Executable> makers(Class<?> type) {
        return makers.computeIfAbsent(type, absent -> {
            Stream<Executable> own = type.getClassLoader() != target.getClassLoader() ? Stream.empty() : declared(type).stream();
            Stream<Executable> jdk = JDK_VALUES.stream().flatMap(value -> declared(value).stream())
                    .filter(maker -> !(maker instanceof Method) && maker.getParameterCount() == 0);
            return Stream.of(own, operations.stream(), jdk).flatMap(each -> each)
                    .filter(maker -> !needsReceiver(maker) && type.isAssignableFrom(result(maker)))
                    .distinct().collect(Collectors.toList());
        });
    }

    boolean isVisible(Class<?> type) {
        if (type.isArray()) {
            return isVisible(type.getComponentType());
        }
        boolean named = type.getCanonicalName() != null && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
        return named && isVisible(type.getModifiers(), type);
    }

    static String packageOf(Class<?> type) {
        return type.getName().substring(0, Math.max(0, type.getName().lastIndexOf('.')));
    }

    private boolean isVisible(int modifiers, Class<?> owner) {
        return Modifier.isPublic(modifiers) || !Modifier.isPrivate(modifiers) && packageOf(owner).equals(packageOf(target));
    }

    private List<Executable> declared(Class<?> type) {
        try {
            boolean inner = type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
            boolean constructible = !inner && !Modifier.isAbstract(type.getModifiers());
            Stream<Executable> constructors = constructible ? Arrays.stream(type.getDeclaredConstructors()) : Stream.empty();
            return Stream.concat(constructors, Arrays.stream(type.getDeclaredMethods()))
                    .filter(each -> !each.isSynthetic() && isVisible(type) && isVisible(each.getModifiers(), type))
                    .filter(each -> Arrays.stream(each.getParameterTypes()).allMatch(this::isVisible))
                    .sorted(Comparator.comparing(Executable::toString))
                    .collect(Collectors.toList());
        } catch (LinkageError missingDependency) {
            return new ArrayList<>();
        }
    }
}
