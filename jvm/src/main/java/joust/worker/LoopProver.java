package joust.worker;

import java.io.IOException;
import java.joust.Hooks;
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
    private final Set<Thread> initialThreads = new HashSet<>();
    private HookInstrumenter instrumenter;
    private TestTracer tracer;
    private int suspectTest;
    /** Whether code of the subject's or the tests' may run without hooks. */
    private volatile boolean hasUnhookedCode;

    /** @param arguments the test's number, and the class path of the subject and the tests */
    @Override
    public void install(Instrumentation instrumentation, List<String> arguments, Consumer<String> events) throws IOException {
        suspectTest = Integer.parseInt(arguments.get(0));
        instrumenter = new HookInstrumenter(new ClassPath(arguments.get(1)));
        initialThreads.addAll(Thread.getAllStackTraces().keySet());
        tracer = new TestTracer(instrumenter, new StaticState(instrumenter, ClassLoader.getSystemClassLoader())) {
            @Override
            public void unsafeCall(String call) {
                nondeterministicCall();
            }

            @Override
            public void usingClass(int type) {}

            @Override
            public void refuel() {
                Hooks.fuel = Integer.MAX_VALUE;
            }

            @Override
            void loopRepeated() {
                Hooks.sampling = false;
                events.accept(!hasUnhookedCode && instrumenter.failure == null && isOnlyTestThread() ? "endless" : "unproven");
            }
        };
        Hooks.listener = tracer;
        instrumentation.addTransformer(this, true);
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        if (loader == null || loader == LoopProver.class.getClassLoader() || name == null || instrumenter.classPath.declarations(name) == null) {
            // An inline mock of a class of the JDK's makes its harmless methods anything but.
            hasUnhookedCode |= redefined != null && !name.equals("java/lang/Object");
            return null;
        }
        hasUnhookedCode |= redefined != null || loader != ClassLoader.getSystemClassLoader();
        return hasUnhookedCode ? null : instrumenter.hookedClass(name);
    }

    @Override
    public void testStarting(int test) {
        if (test == suspectTest) {
            tracer.staticState.reset();
            tracer.begin(Long.MAX_VALUE, Long.MAX_VALUE);
        }
        Hooks.sampling = test == suspectTest;
    }

    /** Whether no other thread could end the loop, or pass the test in spite of it. */
    private boolean isOnlyTestThread() {
        Thread current = Thread.currentThread();
        // JUnit 4 runs a test with a time limit in a thread of this name, and fails it when the limit is reached.
        boolean isTest = initialThreads.contains(current) || current.getName().equals("Time-limited test");
        return isTest && Thread.getAllStackTraces().keySet().stream().allMatch(thread -> thread == current || initialThreads.contains(thread));
    }
}
