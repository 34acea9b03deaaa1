package joust.compiler;

import java.util.List;
import java.util.stream.Collectors;
import javax.lang.model.element.AnnotationMirror;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.NestingKind;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeKind;
import javax.lang.model.util.ElementFilter;

/**
 * Finds plain classes: those that hold only valid {@code @Test} methods without options, and use nothing else of JUnit.
 * The runner runs them without reading their annotations, which would take longer than such tests do.
 */
final class PlainClassDetector {
    private PlainClassDetector() {}

    /** The order in which JUnit would run a plain class, as {@code by_name} or {@code by_hash}. Null for any other. */
    static String style(TypeElement type) {
        List<ExecutableElement> constructors = ElementFilter.constructorsIn(type.getEnclosedElements());
        boolean plain = type.getNestingKind() == NestingKind.TOP_LEVEL && type.getModifiers().contains(Modifier.PUBLIC)
                && type.getSuperclass().toString().equals("java.lang.Object") && type.getInterfaces().isEmpty()
                && constructors.size() == 1 && isPublicWithoutParameters(constructors.get(0))
                && type.getEnclosedElements().stream()
                        .allMatch(member -> annotations(member).isEmpty() || isBareTest(member));
        List<AnnotationMirror> own = annotations(type);
        if (!plain || own.size() > 1) {
            return null;
        }
        return own.isEmpty() ? "by_hash" : ordersByName(own.get(0)) ? "by_name" : null;
    }

    private static boolean ordersByName(AnnotationMirror annotation) {
        return is(annotation, "org.junit.FixMethodOrder") && annotation.getElementValues().values().stream()
                .anyMatch(order -> order.getValue().toString().equals("NAME_ASCENDING"));
    }

    private static boolean isBareTest(Element member) {
        List<AnnotationMirror> all = annotations(member);
        return member.getKind() == ElementKind.METHOD && all.size() == 1 && is(all.get(0), "org.junit.Test")
                && all.get(0).getElementValues().isEmpty() && isPublicWithoutParameters((ExecutableElement) member)
                && ((ExecutableElement) member).getReturnType().getKind() == TypeKind.VOID
                && !member.getModifiers().contains(Modifier.STATIC);
    }

    private static boolean isPublicWithoutParameters(ExecutableElement member) {
        return member.getModifiers().contains(Modifier.PUBLIC) && member.getParameters().isEmpty();
    }

    private static boolean is(AnnotationMirror annotation, String name) {
        return annotation.getAnnotationType().toString().equals(name);
    }

    /** The annotations, without those of {@code java.lang}, which JUnit ignores. */
    private static List<AnnotationMirror> annotations(Element element) {
        return element.getAnnotationMirrors().stream()
                .filter(annotation -> !annotation.getAnnotationType().toString().startsWith("java.lang."))
                .collect(Collectors.toList());
    }
}
