package joust.runner;

import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.junit.runner.Description;

/** Finds the test method that each row of a parameterised test belongs to, for runners that name rows freely. */
final class RowNames {
    private final Set<String> testMethods = new HashSet<>();
    private final Map<Description, String> methodOfRow = new HashMap<>();

    RowNames(Class<?> type, Description classDescription) {
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                for (Annotation annotation : method.getAnnotations()) {
                    if (annotation.annotationType().getSimpleName().matches(".*Test|Theory")) {
                        testMethods.add(method.getName());
                    }
                }
            }
        }
        for (Description child : classDescription.getChildren()) {
            assignRows(child, null);
        }
    }

    /** Null if the description is not a row, or its name does not show the method. */
    String methodOf(Description description) {
        return methodOfRow.get(description);
    }

    /** A row belongs to the group around it if that has a method's name, or else to the first method that it names. */
    private void assignRows(Description node, String group) {
        String name = node.getMethodName() == null ? node.getDisplayName() : node.getMethodName();
        if (node.isSuite()) {
            for (Description child : node.getChildren()) {
                assignRows(child, group == null && testMethods.contains(name) ? name : group);
            }
            return;
        }
        String owner = group;
        for (String word : name.split("\\P{javaJavaIdentifierPart}+")) {
            if (owner == null && testMethods.contains(word)) {
                owner = word;
            }
        }
        methodOfRow.put(node, owner);
    }
}
