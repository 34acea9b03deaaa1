package joust.mutator;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Properties;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.pitest.classinfo.CachingByteArraySource;
import org.pitest.classinfo.ClassByteArraySource;
import org.pitest.classinfo.ClassName;
import org.pitest.classpath.ClassFilter;
import org.pitest.classpath.ClassPathByteArraySource;
import org.pitest.classpath.ClassloaderByteArraySource;
import org.pitest.classpath.CodeSource;
import org.pitest.classpath.PathFilter;
import org.pitest.classpath.ProjectClassPaths;
import org.pitest.coverage.NoCoverage;
import org.pitest.mutationtest.EngineArguments;
import org.pitest.mutationtest.MutationConfig;
import org.pitest.mutationtest.build.MutationInterceptor;
import org.pitest.mutationtest.build.MutationSource;
import org.pitest.mutationtest.build.ProjectMutationInterceptor;
import org.pitest.mutationtest.build.TestPrioritiser;
import org.pitest.mutationtest.config.PluginServices;
import org.pitest.mutationtest.config.ReportOptions;
import org.pitest.mutationtest.config.SettingsFactory;
import org.pitest.mutationtest.engine.Mutater;
import org.pitest.mutationtest.engine.MutationDetails;
import org.pitest.mutationtest.engine.MutationEngine;
import org.pitest.mutationtest.incremental.NullHistory;

/** Runs PIT's mutation engine and filters, with the default settings of its command line. */
final class Pit {
    /** PIT's operators when none are named. Its group called DEFAULTS is a different set. */
    private static final List<String> OPERATORS = Arrays.asList(
            "CONDITIONALS_BOUNDARY", "EMPTY_RETURNS", "FALSE_RETURNS", "INCREMENTS", "INVERT_NEGS", "MATH",
            "NEGATE_CONDITIONALS", "NULL_RETURNS", "PRIMITIVE_RETURNS", "TRUE_RETURNS", "VOID_METHOD_CALLS");

    private final ReportOptions options = new ReportOptions();
    private final List<String> types;
    private final SettingsFactory settings;
    private final ClassByteArraySource classes;
    private final MutationEngine engine;
    private final Mutater mutater;

    Pit(List<String> classpath, List<String> types) {
        this.types = types;
        options.setClassPathElements(classpath);
        options.setDetectInlinedCode(true);
        options.setFeatures(Collections.emptyList());
        options.setFreeFormProperties(new Properties());
        settings = new SettingsFactory(options, PluginServices.makeForContextLoader());
        ClassByteArraySource subject = new ClassPathByteArraySource(options.getClassPath());
        ClassByteArraySource jdk = ClassloaderByteArraySource.fromContext();
        classes = new CachingByteArraySource(name -> subject.getBytes(name).or(() -> jdk.getBytes(name)), 200);
        engine = settings.createEngine().createEngine(EngineArguments.arguments().withMutators(OPERATORS));
        mutater = engine.createMutator(classes);
    }

    List<MutationDetails> mutants() {
        Predicate<String> underTest = name -> types.contains(name.replace('.', '/'));
        CodeSource code = settings.createCodeSource(new ProjectClassPaths(
                options.getClassPath(),
                new ClassFilter(name -> false, underTest),
                new PathFilter(root -> true, root -> false)));
        TestPrioritiser noTests = mutant -> Collections.emptyList();
        MutationInterceptor classFilters = settings.getInterceptor()
                .createInterceptor(options, new NoCoverage(), classes, noTests, code, new NullHistory());
        classFilters.initialise(code);
        ProjectMutationInterceptor projectFilters = settings.getProjectFilter()
                .createFilter(options, new NoCoverage(), classes, noTests, code, new NullHistory());
        projectFilters.initialise(code);

        MutationSource source = new MutationSource(new MutationConfig(engine, null), noTests, classes, classFilters);
        List<MutationDetails> mutants = new ArrayList<>(projectFilters.intercept(types.stream()
                .flatMap(type -> source.createMutations(ClassName.fromString(type)).stream())
                .collect(Collectors.toList())));
        mutants.sort(Comparator.comparing(MutationDetails::getLineNumber).thenComparing(MutationDetails::getId));
        return mutants;
    }

    byte[] original(String type) {
        return classes.getBytes(type).orElseThrow();
    }

    byte[] mutated(MutationDetails mutant) {
        return mutater.getMutation(mutant.getId()).getBytes();
    }

    /** Where superclasses are looked up when stack frames are computed. */
    ClassByteArraySource hierarchy() {
        return classes;
    }
}
