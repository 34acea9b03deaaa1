package joust.worker;

import java.io.IOException;
import java.joust.Hooked;
import java.joust.Plugin;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Tries to prove that one test of any suite never ends, in an ordinary run with a mutant. The subject and the tests get
 * the worker's hooks. Here a call that reaches beyond them is not refused: it only means that the loop has not repeated.
 */
public final class LoopProver implements Plugin, ClassFileTransformer {
    private final Set<Thread> ownThreads = new HashSet<>();
    private Hooks hooks;
    private Watch watch;
    private int suspect;
    /** Whether code of the subject's or the tests' may run without hooks. */
    private volatile boolean blind;

    /** @param arguments the test's number, and the class path of the subject and the tests */
    @Override
    public void install(Instrumentation instrumentation, List<String> arguments, Consumer<String> events) throws IOException {
        suspect = Integer.parseInt(arguments.get(0));
        hooks = new Hooks(new ClassPath(arguments.get(1)));
        ownThreads.addAll(Thread.getAllStackTraces().keySet());
        watch = new Watch(hooks, new Statics(hooks, ClassLoader.getSystemClassLoader())) {
            @Override
            public void escaping(String call) {
                chance();
            }

            @Override
            public void using(int type) {}

            @Override
            public void refuel() {
                Hooked.fuel = Integer.MAX_VALUE;
            }

            @Override
            void repeated() {
                Hooked.sampling = false;
                events.accept(!blind && hooks.blindSpot == null && isAlone() ? "endless" : "unproven");
            }
        };
        Hooked.listener = watch;
        instrumentation.addTransformer(this, true);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        if (loader == null || loader == LoopProver.class.getClassLoader() || name == null || hooks.path.outline(name) == null) {
            // An inline mock of a class of the JDK's makes its harmless methods anything but.
            blind |= redefined != null && !name.equals("java/lang/Object");
            return null;
        }
        blind |= redefined != null || loader != ClassLoader.getSystemClassLoader();
        return blind ? null : hooks.hooked(name);
    }

    @Override
    public void starting(int test) {
        if (test == suspect) {
            watch.statics.forget();
            watch.begin(Long.MAX_VALUE, Long.MAX_VALUE);
        }
        Hooked.sampling = test == suspect;
    }

    /** Whether no other thread could end the loop, or pass the test in spite of it. */
    private boolean isAlone() {
        Thread current = Thread.currentThread();
        // JUnit 4 runs a test with a time limit in a thread of this name, and fails it when the limit is reached.
        boolean isTest = ownThreads.contains(current) || current.getName().equals("Time-limited test");
        return isTest && Thread.getAllStackTraces().keySet().stream().allMatch(thread -> thread == current || ownThreads.contains(thread));
    }
}
