package joust.compiler;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.BlockTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.AnnotationValue;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;

/** Lists the methods that JUnit would run, by class, without running anything. */
final class TestFinder {
    private static final List<String> TEST_ANNOTATIONS = Arrays.asList(
            "org.junit.Test", "org.junit.experimental.theories.Theory", "org.evosuite.runtime.annotation.EvoSuiteTest");
    private static final List<String> IGNORE = Collections.singletonList("org.junit.Ignore");
    private static final List<String> RUN_WITH = Collections.singletonList("org.junit.runner.RunWith");
    private static final List<String> CLASS_FIXTURES =
            Arrays.asList("org.junit.BeforeClass", "org.junit.AfterClass", "org.junit.ClassRule");

    /** The style (see {@code PlannedClass}) of each listed class. A class for JUnit 4's runners has no entry. */
    final Map<String, String> styles = new TreeMap<>();

    /** The top-level classes that can have instances. Another engine of the JUnit Platform may find tests in any. */
    final List<String> concreteClasses = new ArrayList<>();

    /** The classes whose runner only lists other classes. */
    final List<String> drivers = new ArrayList<>();

    /** The methods that are annotated as tests but that JUnit skips. */
    final List<String> warnings = new ArrayList<>();

    private final Trees trees;
    private final Elements elements;
    private final JupiterTestFinder jupiter;

    TestFinder(JavacTask task) {
        trees = Trees.instance(task);
        elements = task.getElements();
        jupiter = new JupiterTestFinder(elements, task.getTypes());
    }

    /** The tests of a file whose names javac has resolved, inherited ones included. */
    Map<String, List<String>> runnableTests(CompilationUnitTree unit) {
        Map<String, List<String>> tests = new TreeMap<>();
        for (Tree tree : unit.getTypeDecls()) {
            Element type = trees.getElement(new TreePath(new TreePath(unit), tree));
            if (type instanceof TypeElement) {
                collect((TypeElement) type, true, tests);
            }
        }
        // javac drops an annotation that it cannot resolve. The tests of such a file still count, so its text is used.
        return tests.isEmpty() && hasUnresolvedAnnotation(unit) ? DeclaredTests.of(unit) : tests;
    }

    /** The tests of top-level classes that are compiled already. */
    Map<String, List<String>> runnableTests(List<TypeElement> types) {
        Map<String, List<String>> tests = new TreeMap<>();
        types.forEach(type -> collect(type, true, tests));
        return tests;
    }

    private boolean hasUnresolvedAnnotation(CompilationUnitTree unit) {
        boolean[] found = {false};
        new TreePathScanner<Void, Void>() {
            @Override
            public Void visitAnnotation(AnnotationTree annotation, Void nothing) {
                TypeMirror type = trees.getTypeMirror(new TreePath(getCurrentPath(), annotation.getAnnotationType()));
                found[0] |= type != null && type.getKind() == TypeKind.ERROR;
                return null;
            }

            @Override
            public Void visitBlock(BlockTree body, Void nothing) {
                return null;
            }
        }.scan(unit, null);
        return found[0];
    }

    /** @param reachable whether JUnit 4 would find this class */
    private void collect(TypeElement type, boolean reachable, Map<String, List<String>> tests) {
        boolean runs = reachable && annotation(type, IGNORE) == null;
        boolean concrete = type.getKind().isClass() && type.getKind() != ElementKind.ENUM
                && !type.getModifiers().contains(Modifier.ABSTRACT);
        List<String> junit4Tests = runs && concrete && !isDriver(type) ? methods(type) : Collections.emptyList();
        List<String> jupiterTests = concrete ? jupiter.methods(type) : Collections.emptyList();
        warnings.addAll(jupiter.skippedTests(type));
        Set<String> methods = new TreeSet<>(junit4Tests);
        methods.addAll(jupiterTests);
        String name = elements.getBinaryName(type).toString();
        String style = !jupiterTests.isEmpty() ? junit4Tests.isEmpty() ? "jupiter" : "both"
                : runs && concrete ? junit4Style(type, !junit4Tests.isEmpty()) : null;
        if (!methods.isEmpty()) {
            tests.put(name, new ArrayList<>(methods));
        }
        if (style != null) {
            styles.put(name, style);
        }
        if (concrete && !type.getNestingKind().isNested()) {
            concreteClasses.add(name);
        }
        if (isDriver(type)) {
            drivers.add(name);
        }
        for (TypeElement nested : ElementFilter.typesIn(type.getEnclosedElements())) {
            collect(nested, runs && nested.getModifiers().containsAll(Arrays.asList(Modifier.PUBLIC, Modifier.STATIC)),
                    tests);
        }
    }

    /** Where a class's methods do not show its tests, its style has JUnit list them. */
    private static String junit4Style(TypeElement type, boolean hasTestMethods) {
        TypeElement runner = runner(type);
        if (runner == null || isSubclass(runner, "org.junit.runners.AllTests")) {
            return hasMember(type, TestFinder::isSuiteMethod) ? "suite_method"
                    : hasTestMethods ? PlainClassDetector.style(type) : null;
        }
        boolean isJUnitsOwn = runner.getQualifiedName().toString().startsWith("org.junit.");
        boolean isDescribed = isDriver(type)
                ? hasMember(type, member -> annotation(member, CLASS_FIXTURES) != null)
                        || !isJUnitsOwn && !methods(type).isEmpty()
                : !isJUnitsOwn && (!hasTestMethods || hasMember(type, TestFinder::isInnerClassWithTests));
        return isDescribed ? "described" : null;
    }

    private static boolean isSuiteMethod(Element member) {
        return member.getKind() == ElementKind.METHOD && member.getSimpleName().contentEquals("suite")
                && member.getModifiers().containsAll(Arrays.asList(Modifier.PUBLIC, Modifier.STATIC))
                && ((ExecutableElement) member).getParameters().isEmpty()
                && ((ExecutableElement) member).getReturnType().toString().startsWith("junit.");
    }

    private static boolean isInnerClassWithTests(Element member) {
        return member.getKind() == ElementKind.CLASS && !member.getModifiers().contains(Modifier.STATIC)
                && (!methods((TypeElement) member).isEmpty()
                        || member.getEnclosedElements().stream().anyMatch(TestFinder::isInnerClassWithTests));
    }

    private static boolean hasMember(TypeElement type, Predicate<Element> isWanted) {
        return classAndSuperclasses(type).stream().flatMap(owner -> owner.getEnclosedElements().stream())
                .anyMatch(isWanted);
    }

    /**
     * The JUnit 3 or 4 tests of a class. If a test is overridden, the nearest {@code @Test} decides on {@code @Ignore}.
     */
    private static List<String> methods(TypeElement type) {
        boolean junit3 = isSubclass(type, "junit.framework.TestCase") && runner(type) == null;
        Set<String> seen = new HashSet<>();
        List<String> names = new ArrayList<>();
        for (TypeElement owner : classAndSuperclasses(type)) {
            for (ExecutableElement method : ElementFilter.methodsIn(owner.getEnclosedElements())) {
                String name = method.getSimpleName().toString();
                boolean test = junit3 ? isJUnit3Test(method) : annotation(method, TEST_ANNOTATIONS) != null;
                if (test && seen.add(name) && (junit3 || annotation(method, IGNORE) == null)) {
                    names.add(name);
                }
            }
        }
        return names;
    }

    private static boolean isJUnit3Test(ExecutableElement method) {
        return method.getSimpleName().toString().startsWith("test") && method.getParameters().isEmpty()
                && method.getReturnType().getKind() == TypeKind.VOID && method.getModifiers().contains(Modifier.PUBLIC);
    }

    /** Whether the class only runs other test classes, whose tests must not count twice. */
    private static boolean isDriver(TypeElement type) {
        TypeElement runner = runner(type);
        return isSubclass(runner, "org.junit.runners.AllTests")
                || isSubclass(runner, "org.junit.runners.Suite")
                        && !isSubclass(runner, "org.junit.runners.Parameterized");
    }

    private static TypeElement runner(TypeElement type) {
        for (TypeElement owner : classAndSuperclasses(type)) {
            AnnotationMirror runWith = annotation(owner, RUN_WITH);
            if (runWith != null) {
                for (AnnotationValue value : runWith.getElementValues().values()) {
                    return value.getValue() instanceof TypeMirror ? element((TypeMirror) value.getValue()) : null;
                }
            }
        }
        return null;
    }

    private static boolean isSubclass(TypeElement type, String ancestor) {
        return classAndSuperclasses(type).stream().anyMatch(each -> each.getQualifiedName().contentEquals(ancestor));
    }

    static List<TypeElement> classAndSuperclasses(TypeElement type) {
        List<TypeElement> lineage = new ArrayList<>();
        for (TypeElement each = type; each != null && !lineage.contains(each); each = element(each.getSuperclass())) {
            lineage.add(each);
        }
        return lineage;
    }

    private static TypeElement element(TypeMirror type) {
        return type.getKind() == TypeKind.DECLARED ? (TypeElement) ((DeclaredType) type).asElement() : null;
    }

    private static AnnotationMirror annotation(Element element, List<String> names) {
        for (AnnotationMirror annotation : element.getAnnotationMirrors()) {
            if (names.contains(annotation.getAnnotationType().toString())) {
                return annotation;
            }
        }
        return null;
    }
}
