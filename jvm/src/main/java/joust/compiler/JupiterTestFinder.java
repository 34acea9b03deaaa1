package joust.compiler;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.lang.model.util.Types;

/** Lists the methods that JUnit 5 would run, from javac's model of a class. */
final class JupiterTestFinder {
    private static final String API = "org.junit.jupiter.api.";

    private final Elements elements;
    private final Types types;
    private final boolean available;

    JupiterTestFinder(Elements elements, Types types) {
        this.elements = elements;
        this.types = types;
        available = elements.getTypeElement(API + "Test") != null;
    }

    /**
     * The tests of a class and of its {@code @Nested} classes, inherited ones included. They are named as in
     * {@code Inner.method(int, String)}, as the runner names them too.
     */
    List<String> methods(TypeElement type) {
        List<String> tests = new ArrayList<>();
        if (available && !isInner(type)) {
            collect(type, "", new HashSet<>(), tests);
        }
        return tests;
    }

    private void collect(TypeElement type, String prefix, Set<TypeElement> enclosing, List<String> tests) {
        Set<Modifier> modifiers = type.getModifiers();
        if (modifiers.contains(Modifier.PRIVATE) || modifiers.contains(Modifier.ABSTRACT)
                || hasAnnotation(type, "Disabled") || enclosing.contains(type)) {
            return;
        }
        enclosing.add(type);
        List<Element> members = members(type);
        ElementFilter.methodsIn(members).stream().filter(JupiterTestFinder::isTest)
                .forEach(method -> tests.add(prefix + name(method)));
        for (TypeElement nested : ElementFilter.typesIn(members)) {
            if (isInner(nested) && hasAnnotation(nested, "Nested")) {
                collect(nested, prefix + nested.getSimpleName() + ".", enclosing, tests);
            }
        }
        enclosing.remove(type);
    }

    /** Unlike Java, JUnit lets a class inherit the package-private members of a base class in another package. */
    private List<Element> members(TypeElement type) {
        List<Element> members = new ArrayList<>(elements.getAllMembers(type));
        for (TypeElement base : TestFinder.classAndSuperclasses(type)) {
            if (elements.getPackageOf(base).equals(elements.getPackageOf(type))) {
                continue;
            }
            for (Element member : base.getEnclosedElements()) {
                boolean replaced = member instanceof ExecutableElement && ElementFilter.methodsIn(members).stream()
                        .anyMatch(other -> elements.overrides(
                                other, (ExecutableElement) member, (TypeElement) other.getEnclosingElement()));
                if (!replaced && !members.contains(member)) {
                    members.add(member);
                }
            }
        }
        return members;
    }

    /** The methods of this class that are annotated as tests but that JUnit skips, each with the reason. */
    List<String> skippedTests(TypeElement type) {
        List<String> warnings = new ArrayList<>();
        if (!available || hasAnnotation(type, "Disabled")) {
            return warnings;
        }
        for (ExecutableElement method : ElementFilter.methodsIn(type.getEnclosedElements())) {
            boolean isAnnotated = hasAnnotation(method, "Test") || hasAnnotation(method, "TestTemplate")
                    || hasAnnotation(method, "TestFactory");
            String reason = isAnnotated && !hasAnnotation(method, "Disabled") ? skipReason(type, method) : null;
            if (reason != null) {
                warnings.add(elements.getBinaryName(type) + "#" + name(method) + ", which " + reason);
            }
        }
        return warnings;
    }

    private static String skipReason(TypeElement type, ExecutableElement method) {
        if (method.getModifiers().contains(Modifier.PRIVATE) || type.getModifiers().contains(Modifier.PRIVATE)) {
            return "is private";
        }
        if (method.getModifiers().contains(Modifier.STATIC)) {
            return "is static";
        }
        if (method.getModifiers().contains(Modifier.ABSTRACT)
                || type.getModifiers().contains(Modifier.ABSTRACT) && isTest(method)) {
            return null;
        }
        return !isTest(method) ? "has the wrong return type"
                : isInner(type) && !hasAnnotation(type, "Nested") ? "lies in an inner class without @Nested" : null;
    }

    private String name(ExecutableElement method) {
        return method.getSimpleName() + method.getParameters().stream()
                .map(parameter -> simpleName(types.erasure(parameter.asType())))
                .collect(Collectors.collectingAndThen(
                        Collectors.joining(", "), all -> all.isEmpty() ? "" : "(" + all + ")"));
    }

    private String simpleName(TypeMirror type) {
        if (type.getKind() == TypeKind.ARRAY) {
            return simpleName(((ArrayType) type).getComponentType()) + "[]";
        }
        Element named = types.asElement(type);
        return named == null ? type.getKind().name().toLowerCase(Locale.ROOT) : named.getSimpleName().toString();
    }

    private static boolean isTest(ExecutableElement method) {
        Set<Modifier> modifiers = method.getModifiers();
        if (modifiers.contains(Modifier.PRIVATE) || modifiers.contains(Modifier.STATIC)
                || modifiers.contains(Modifier.ABSTRACT)
                || hasAnnotation(method, "Disabled")) {
            return false;
        }
        return method.getReturnType().getKind() == TypeKind.VOID
                ? hasAnnotation(method, "Test") || hasAnnotation(method, "TestTemplate")
                : hasAnnotation(method, "TestFactory");
    }

    private static boolean isInner(TypeElement type) {
        return type.getNestingKind().isNested() && !type.getModifiers().contains(Modifier.STATIC);
    }

    private static boolean hasAnnotation(Element element, String name) {
        return hasAnnotation(element, API + name, new HashSet<>());
    }

    /** JUnit 5 also reads the annotations of annotations. */
    private static boolean hasAnnotation(Element element, String name, Set<Element> seen) {
        for (AnnotationMirror annotation : element.getAnnotationMirrors()) {
            Element type = annotation.getAnnotationType().asElement();
            if (type.toString().equals(name) || seen.add(type) && hasAnnotation(type, name, seen)) {
                return true;
            }
        }
        return false;
    }
}
