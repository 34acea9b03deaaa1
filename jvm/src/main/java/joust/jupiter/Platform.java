package joust.jupiter;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.platform.engine.ConfigurationParameters;
import org.junit.platform.engine.TestEngine;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** The JUnit Platform with the engines that a suite brings, and the names of their tests. */
public final class Platform {
    private static final String JUPITER = "junit-jupiter";
    /** The runner has JUnit 4 itself, and a suite of the Platform's only lists other classes. */
    private static final List<String> NOT_LOADED = Arrays.asList(JUPITER, "junit-vintage", "junit-platform-suite");
    private static final List<String> RANDOM_ORDERS = randomOrders();

    /** One session for all classes, as under Maven. */
    static final Launcher LAUNCHER = LauncherFactory.openSession(
            LauncherConfig.builder().enableTestEngineAutoRegistration(false).addTestEngines(engines()).build())
            .getLauncher();

    private Platform() {}

    private static TestEngine[] engines() {
        List<TestEngine> engines = new ArrayList<>(Arrays.asList(new JupiterTestEngine()));
        for (Iterator<TestEngine> brought = ServiceLoader.load(TestEngine.class).iterator();;) {
            try {
                if (!brought.hasNext()) {
                    return engines.toArray(new TestEngine[0]);
                }
                Optional.of(brought.next()).filter(engine -> !NOT_LOADED.contains(engine.getId()))
                        .ifPresent(engines::add);
            } catch (ServiceConfigurationError | LinkageError unfit) {
                // A part of another release of JUnit must not keep the others from running.
            }
        }
    }

    private static List<String> randomOrders() {
        ConfigurationParameters own = LauncherDiscoveryRequestBuilder.request().build().getConfigurationParameters();
        return Arrays.asList("junit.jupiter.testmethod.order.default", "junit.jupiter.testclass.order.default").stream()
                .filter(key -> own.get(key).orElse("").trim().endsWith("Random")).collect(Collectors.toList());
    }

    /** It overrules some of the suite's own settings, since all runs must have one order. */
    static LauncherDiscoveryRequestBuilder request(Class<?> type) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(type))
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "false");
        RANDOM_ORDERS.forEach(key -> request.configurationParameter(key, ""));
        return request;
    }

    /** The tests of a class that pass these tags, each with whether it is Jupiter's. */
    public static Map<String, Boolean> tests(Class<?> type, List<String> includedTags, List<String> excludedTags) {
        LauncherDiscoveryRequestBuilder request = request(type);
        if (!includedTags.isEmpty()) {
            request.filters(TagFilter.includeTags(includedTags));
        }
        if (!excludedTags.isEmpty()) {
            request.filters(TagFilter.excludeTags(excludedTags));
        }
        TestPlan plan = LAUNCHER.discover(request.build());
        Map<String, Boolean> tests = new TreeMap<>();
        plan.getRoots().stream().flatMap(root -> plan.getDescendants(root).stream())
                .forEach(node -> name(type, node).ifPresent(name -> tests.put(name, isJupiters(node))));
        return tests;
    }

    /** Empty for what only holds tests, such as a class. */
    static Optional<String> name(Class<?> type, TestIdentifier node) {
        Optional<MethodSource> source =
                node.getSource().filter(MethodSource.class::isInstance).map(MethodSource.class::cast);
        if (isJupiters(node)) {
            return source.map(method -> jupiterName(node, method.getJavaMethod()));
        }
        if (!source.isPresent()) {
            return Optional.of(node.getDisplayName()).filter(name -> node.isTest());
        }
        String owner = source.get().getClassName();
        String nesting =
                owner.startsWith(type.getName() + "$") ? owner.substring(type.getName().length() + 1) + "$" : "";
        return Optional.of(nesting.replace('$', '.') + source.get().getMethodName());
    }

    private static boolean isJupiters(TestIdentifier node) {
        return node.getUniqueIdObject().getEngineId().orElse("").equals(JUPITER);
    }

    /** As the compiler's {@code JupiterTestFinder} names it. */
    private static String jupiterName(TestIdentifier node, Method method) {
        // For an inherited nested class, the segment holds the full name. Only the simple name is wanted.
        String classes = node.getUniqueIdObject().getSegments().stream()
                .filter(segment -> segment.getType().contains("nested-class"))
                .map(segment -> segment.getValue().replaceFirst(".*[$]", "") + ".").collect(Collectors.joining());
        String parameters =
                Arrays.stream(method.getParameterTypes()).map(Class::getSimpleName).collect(Collectors.joining(", "));
        return classes + method.getName() + (parameters.isEmpty() ? "" : "(" + parameters + ")");
    }
}
