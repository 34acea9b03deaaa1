package joust.compiler;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.lang.model.element.Modifier;

/** The tests that a file declares, judged by its syntax alone. This is for files that do not compile. */
final class DeclaredTests {
    private static final List<String> TEST_NAMES =
            Arrays.asList("Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate");

    private DeclaredTests() {}

    static Map<String, List<String>> of(CompilationUnitTree unit) {
        Map<String, List<String>> tests = new TreeMap<>();
        for (Tree tree : unit.getTypeDecls()) {
            if (tree instanceof ClassTree) {
                collect(name(unit, (ClassTree) tree), (ClassTree) tree, tests);
            }
        }
        return tests;
    }

    private static void collect(String name, ClassTree type, Map<String, List<String>> tests) {
        if (isIgnored(type.getModifiers())) {
            return;
        }
        boolean concrete = !type.getModifiers().getFlags().contains(Modifier.ABSTRACT);
        boolean junit3 = String.valueOf(type.getExtendsClause()).endsWith("TestCase");
        for (Tree member : type.getMembers()) {
            if (member instanceof ClassTree) {
                collect(name + "$" + ((ClassTree) member).getSimpleName(), (ClassTree) member, tests);
            } else if (member instanceof MethodTree && concrete) {
                MethodTree method = (MethodTree) member;
                boolean test = TEST_NAMES.stream().anyMatch(each -> hasAnnotation(method.getModifiers(), each))
                        || junit3 && method.getName().toString().startsWith("test");
                if (test && !isIgnored(method.getModifiers())) {
                    tests.computeIfAbsent(name, key -> new ArrayList<>()).add(method.getName().toString());
                }
            }
        }
    }

    static boolean isIgnored(ModifiersTree modifiers) {
        return hasAnnotation(modifiers, "Ignore") || hasAnnotation(modifiers, "Disabled");
    }

    static boolean hasAnnotation(ModifiersTree modifiers, String simpleName) {
        return modifiers.getAnnotations().stream()
                .anyMatch(annotation -> ("." + annotation.getAnnotationType()).endsWith("." + simpleName));
    }

    static String name(CompilationUnitTree unit, ClassTree type) {
        return (unit.getPackageName() == null ? "" : unit.getPackageName() + ".") + type.getSimpleName();
    }
}
