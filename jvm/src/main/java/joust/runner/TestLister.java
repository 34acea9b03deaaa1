package joust.runner;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import joust.wire.Json;
import joust.wire.Request;
import org.junit.AfterClass;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.experimental.categories.Category;
import org.junit.internal.runners.ErrorReportingRunner;
import org.junit.runner.Description;
import org.junit.runner.Runner;
import org.junit.runners.Suite;
import org.junit.runners.model.TestClass;

/** Asks JUnit which tests a class has. That runs code of the suite's, so the compiler cannot do it. */
final class TestLister {
    private final PlannedClass planned;
    private final List<String> includedTags;
    private final List<String> excludedTags;
    private final List<Object> found = new ArrayList<>();
    private final Set<String> ofOtherEngines = new TreeSet<>();
    /** The tests that the tags leave out. */
    private final Set<String> excluded = new TreeSet<>();

    private TestLister(Request request) {
        planned = PlannedClass.withoutTests(request.text("class"), request.text("style"));
        includedTags = request.texts("include_tags");
        excludedTags = request.texts("exclude_tags");
    }

    /** The answer, or why JUnit gives none. */
    static Map<String, Object> list(Request request) {
        TestLister lister = new TestLister(request);
        try {
            Class<?> type = Class.forName(lister.planned.name, false, TestLister.class.getClassLoader());
            if (Boolean.parseBoolean(request.text("asks_junit_4"))) {
                lister.askJUnit4(type);
            }
            if (Boolean.parseBoolean(request.text("asks_platform"))) {
                lister.askPlatform(type);
            }
        } catch (Throwable failure) {
            return Json.object("Err", failure.getClass().getName() + ": " + failure.getMessage());
        }
        return Json.object("Ok", Json.object("found", lister.found, "excluded", new ArrayList<>(lister.excluded),
                "of_other_engines", new ArrayList<>(lister.ofOtherEngines)));
    }

    private void askJUnit4(Class<?> type) throws Throwable {
        Runner runner = planned.junit4Runner(type);
        if (runner instanceof ErrorReportingRunner) {
            throw new IllegalStateException("the class is not valid");
        }
        String wrappers = runner instanceof Suite && hasClassFixture(type) ? " " + planned.name : "";
        List<ListedTest> tests = runner instanceof SuiteMethodRunner ? ((SuiteMethodRunner) runner).tests()
                : ListedTest.under(runner.getDescription(), wrappers);
        for (ListedTest test : tests) {
            Description description = test.description;
            String name = ListedTest.name(description, planned.name);
            found.add(Json.object("name", name, "class", description.getClassName(),
                    "method", ListedTest.method(description), "wrappers", test.wrappers));
            if (!passesTags(description)) {
                excluded.add(name);
            }
        }
    }

    private static boolean hasClassFixture(Class<?> type) {
        TestClass members = new TestClass(type);
        return Stream.<Class<? extends Annotation>>of(BeforeClass.class, AfterClass.class, ClassRule.class).anyMatch(
                kind -> !members.getAnnotatedMethods(kind).isEmpty() || !members.getAnnotatedFields(kind).isEmpty());
    }

    private boolean passesTags(Description test) {
        Set<String> tags = new HashSet<>();
        AnnotatedElement owner = test.getTestClass();
        Stream.of(test.getAnnotation(Category.class), owner == null ? null : owner.getAnnotation(Category.class))
                .filter(category -> category != null).flatMap(category -> Arrays.stream(category.value()))
                .forEach(category -> addWithSupertypes(category, tags));
        return (includedTags.isEmpty() || includedTags.stream().anyMatch(tag -> TagExpression.holds(tag, tags)))
                && excludedTags.stream().noneMatch(tag -> TagExpression.holds(tag, tags));
    }

    private static void addWithSupertypes(Class<?> category, Set<String> tags) {
        if (category != null && tags.add(category.getName())) {
            addWithSupertypes(category.getSuperclass(), tags);
            Arrays.stream(category.getInterfaces()).forEach(above -> addWithSupertypes(above, tags));
        }
    }

    private void askPlatform(Class<?> type) throws ReflectiveOperationException {
        List<String> none = Collections.emptyList();
        Map<String, Boolean> all = platformTests(type, none, none);
        Set<String> chosen = platformTests(type, includedTags, excludedTags).keySet();
        all.forEach((name, isJupiters) -> {
            if (!chosen.contains(name)) {
                excluded.add(name);
            } else if (!isJupiters) {
                ofOtherEngines.add(name);
            }
        });
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Boolean> platformTests(Class<?> type, List<String> included, List<String> excluded)
            throws ReflectiveOperationException {
        return (Map<String, Boolean>) Class.forName("joust.jupiter.Platform")
                .getMethod("tests", Class.class, List.class, List.class).invoke(null, type, included, excluded);
    }
}
