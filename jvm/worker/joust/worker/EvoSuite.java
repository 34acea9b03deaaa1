package joust.worker;

import java.util.List;
import joust.runner.PlannedClass;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;

/**
 * What the worker knows of EvoSuite's runtime. Its runner loads the tests and the subject anew, and it and the
 * scaffolding put back what they change in the JVM, so these two alone go unwatched.
 */
final class EvoSuite {
    static final String RUNNER = "org.evosuite.runtime.EvoRunner";

    private final ClassPath path;
    private final String runtime;

    private EvoSuite(ClassPath path, String runtime) {
        this.path = path;
        this.runtime = runtime;
    }

    /** Null unless every class of the suite asks for EvoSuite's separate class loader. */
    static EvoSuite of(List<PlannedClass> plan, ClassPath path) {
        String runtime = path.origin(RUNNER.replace('.', '/'));
        if (runtime == null) {
            return null;
        }
        for (PlannedClass planned : plan) {
            AnnotationNode settings = annotation(path.outline(planned.name.replace('.', '/')), "EvoRunnerParameters");
            int key = settings == null || settings.values == null ? -1 : settings.values.indexOf("separateClassLoader");
            if (key < 0 || !Boolean.TRUE.equals(settings.values.get(key + 1))) {
                return null;
            }
        }
        return new EvoSuite(path, runtime);
    }

    boolean owns(String type) {
        return runtime.equals(path.origin(type))
                || type.endsWith("_scaffolding") && annotation(path.outline(type), "EvoSuiteClassExclude") != null;
    }

    /** Whether a new runner gives all these classes new static state. EvoSuite leaves some packages to its parent. */
    static boolean reloads(Iterable<String> types, ClassLoader loader) throws ReflectiveOperationException {
        Class<?> instrumentation = loader.loadClass("org.evosuite.runtime.instrumentation.RuntimeInstrumentation");
        for (String type : types) {
            if (!(Boolean) instrumentation.getMethod("checkIfCanInstrument", String.class).invoke(null, type.replace('/', '.'))) {
                return false;
            }
        }
        return true;
    }

    private static AnnotationNode annotation(ClassNode type, String simpleName) {
        if (type != null && type.visibleAnnotations != null) {
            for (AnnotationNode annotation : type.visibleAnnotations) {
                if (annotation.desc.startsWith("Lorg/evosuite/") && annotation.desc.endsWith("/" + simpleName + ";")) {
                    return annotation;
                }
            }
        }
        return null;
    }
}
