package joust.controller;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;

/** Lists what JUnit 5 would run. */
final class JupiterTests {
    private static final String API = "org.junit.jupiter.api.";

    private final Elements elements;
    private final boolean available;

    JupiterTests(Elements elements) {
        this.elements = elements;
        available = elements.getTypeElement(API + "Test") != null;
    }

    /** Those of a concrete class: its own, and those of its base classes and interfaces that it does not override. */
    List<String> methods(TypeElement type) {
        if (!available || !isRunnable(type)) {
            return new ArrayList<>();
        }
        return ElementFilter.methodsIn(elements.getAllMembers(type)).stream()
                .filter(JupiterTests::isTest)
                .map(method -> method.getSimpleName().toString())
                .distinct()
                .collect(Collectors.toList());
    }

    private static boolean isTest(ExecutableElement method) {
        Set<Modifier> modifiers = method.getModifiers();
        if (modifiers.contains(Modifier.PRIVATE) || modifiers.contains(Modifier.STATIC) || modifiers.contains(Modifier.ABSTRACT)
                || marked(method, "Disabled")) {
            return false;
        }
        return method.getReturnType().getKind() == TypeKind.VOID
                ? marked(method, "Test") || marked(method, "TestTemplate")
                : marked(method, "TestFactory");
    }

    /** An inner class must be marked as nested, within a class that can run. */
    private static boolean isRunnable(Element type) {
        Element outer = type.getEnclosingElement();
        boolean inner = outer instanceof TypeElement && !type.getModifiers().contains(Modifier.STATIC);
        return !type.getModifiers().contains(Modifier.PRIVATE) && !type.getModifiers().contains(Modifier.ABSTRACT)
                && !marked(type, "Disabled") && (!inner || marked(type, "Nested") && isRunnable(outer));
    }

    private static boolean marked(Element element, String name) {
        return marked(element, API + name, new HashSet<>());
    }

    /** JUnit 5 also reads the annotations of annotations. */
    private static boolean marked(Element element, String name, Set<Element> seen) {
        for (AnnotationMirror annotation : element.getAnnotationMirrors()) {
            Element type = annotation.getAnnotationType().asElement();
            if (type.toString().equals(name) || seen.add(type) && marked(type, name, seen)) {
                return true;
            }
        }
        return false;
    }
}
