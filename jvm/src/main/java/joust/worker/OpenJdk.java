package joust.worker;

import java.lang.instrument.Instrumentation;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Lets a {@link HeapSnapshot} look into the JDK's objects. The tests, which have another class loader, still cannot. */
final class OpenJdk {
    private static final String[] PACKAGES = {
        "java.lang", "java.io", "java.text", "java.util", "java.util.concurrent", "java.util.concurrent.atomic"};

    private OpenJdk() {}

    /** By reflection, since JDK 8 has no modules. */
    static void toThisLoader(Instrumentation instrumentation) {
        try {
            Class<?> module = Class.forName("java.lang.Module");
            Object own = Class.class.getMethod("getModule").invoke(OpenJdk.class);
            Map<String, Set<Object>> opens = new HashMap<>();
            for (String name : PACKAGES) {
                opens.put(name, Collections.singleton(own));
            }
            Map<Class<?>, List<Class<?>>> none = Collections.emptyMap();
            Instrumentation.class
                    .getMethod("redefineModule", module, Set.class, Map.class, Map.class, Set.class, Map.class)
                    .invoke(instrumentation, Class.class.getMethod("getModule").invoke(Object.class),
                            Collections.emptySet(), none, opens, Collections.emptySet(), none);
        } catch (ClassNotFoundException withoutModules) {
            // All is open already.
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
