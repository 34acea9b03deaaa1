package joust.worker;

import java.io.IOException;
import java.joust.Hooks;
import java.joust.Plugin;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The runner's plugin that tries to prove that one test never ends with a mutant, or only for lack of memory.
 * It works for any suite.
 *
 * <p>The subject and the tests get the worker's hooks. Unlike the worker, it allows unsafe calls. Such a call only
 * means that the iteration in which it happens proves nothing.
 */
public final class LoopProver implements Plugin, ClassFileTransformer {
    /** A loop that has not repeated itself by then most likely counts or grows, so the search for a proof ends. */
    private static final int MAX_STEPS = 1 << 17;

    /** The threads that existed before the first test. */
    private final Set<Thread> initialThreads = new HashSet<>();
    /** Thrown at once from a loop that is bound to end with such an error. */
    private final OutOfMemoryError heapIsFull = new OutOfMemoryError("Java heap space");
    private Consumer<String> events;
    private HookInstrumenter instrumenter;
    private TestTracer tracer;
    private int suspectTest;
    /** Whether some code of the subject or the tests may run without hooks. Then nothing can be proven. */
    private volatile boolean hasUnhookedCode;

    @Override
    public void install(Instrumentation instrumentation, Map<String, List<String>> fields, Consumer<String> events)
            throws IOException {
        OpenJdk.toThisLoader(instrumentation);
        suspectTest = Integer.parseInt(fields.get("test").get(0));
        instrumenter = new HookInstrumenter(new ClassPath(fields.get("classpath")));
        instrumenter.watchesTexts = true;
        this.events = events;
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
            public Object sampleLoop(Object detector, int head, Object[] numbers, Object[] counters, Object[] objects) {
                if (detector != null && ((CycleDetector) detector).steps() == MAX_STEPS) {
                    Hooks.sampling = false;
                    events.accept("unproven");
                }
                return super.sampleLoop(detector, head, numbers, counters, objects);
            }

            @Override
            void loopRepeated(CycleDetector.Finding finding) {
                Hooks.sampling = false;
                if (hasUnhookedCode || instrumenter.failure != null || !isOnlyTestThread()) {
                    events.accept("unproven");
                } else if (finding == CycleDetector.Finding.ENDLESS) {
                    events.accept("endless");
                } else {
                    throw heapIsFull;
                }
            }
        };
        Hooks.listener = tracer;
        instrumentation.addTransformer(this, true);
    }

    @Override
    public byte[] transform(
            ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        if (loader == null || loader == LoopProver.class.getClassLoader() || name == null
                || instrumenter.classPath.declarations(name) == null) {
            // A class of the JDK that is redefined, as for an inline mock, may no longer be safe.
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

    /** Any other failure may come from code that has caught the error, and has found the text too short. */
    @Override
    public void testFailed(Throwable failure) {
        if (failure == heapIsFull) {
            events.accept("fills_heap");
        }
    }

    /** Whether the loop runs in the test's thread, and no other thread could end it or make the test pass anyway. */
    private boolean isOnlyTestThread() {
        Thread current = Thread.currentThread();
        // JUnit 4 runs a test with a time limit in a thread of this name, and fails it when the limit is reached.
        boolean isTest = initialThreads.contains(current) || current.getName().equals("Time-limited test");
        return isTest && Thread.getAllStackTraces().keySet().stream()
                .allMatch(thread -> thread == current || initialThreads.contains(thread));
    }
}
