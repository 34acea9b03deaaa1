package joust.worker;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.joust.Plugin;
import java.joust.Probes;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import joust.mutator.MutatedSubject;
import joust.testing.Fixtures;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/** Runs real loops under the prover. Its first event ends the loop, as the harness would end the JVM. */
class LoopProverTest {
    private static MutatedSubject subject;
    private Class<?> hooked;

    @BeforeAll
    static void mutate(@TempDir Path folder) throws Exception {
        subject = new MutatedSubject(folder, """
                static int left = 1000;
                static final int[] LEFT = {1000};
                public static String spin() { int x = 0; while (x != 5) { x = (x + 2) % 4; } return "ended"; }
                public static String clock() {
                    long end = System.nanoTime() + 20_000_000;
                    while (System.nanoTime() < end) {}
                    return "ended";
                }
                public static String field() { while (left > 0) { left--; } return "ended"; }
                public static String array() { while (LEFT[0] > 0) { LEFT[0]--; } return "ended"; }
                public static String grows() { StringBuilder text = new StringBuilder(); for (;;) text.append('a'); }
                public static String growsToLength() {
                    StringBuilder text = new StringBuilder();
                    while (text.length() < 1000) { text.append('a'); }
                    return "ended";
                }
                public static String growsUnderOtherName() {
                    java.io.Writer text = new java.io.StringWriter();
                    try { while (String.valueOf(text).length() < 1000) { text.write("a"); } }
                    catch (java.io.IOException e) { return null; }
                    return "ended";
                }
                public static String growsWithinHandler() {
                    StringBuilder text = new StringBuilder();
                    while (true) { try { text.append('a'); } catch (OutOfMemoryError full) { return "ended"; } }
                }
                public static String property() {
                    System.setProperty("loop", "");
                    while (System.getProperty("loop").length() < 1000) {
                        System.setProperty("loop", System.getProperty("loop") + "x");
                    }
                    return "ended";
                }
                """);
    }

    @BeforeEach
    void install() throws Exception {
        subject.activate(Probes.NO_MUTANT);
        Instrumentation ignored = (Instrumentation) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Instrumentation.class}, (self, method, given) -> null);
        Plugin prover = newProver();
        var fields = Map.of("test", List.of("0"), "classpath", List.of(subject.schema.toString()));
        prover.install(ignored, fields, event -> {
            throw new IllegalStateException(event);
        });
        hooked = Fixtures.define(((ClassFileTransformer) prover)
                .transform(ClassLoader.getSystemClassLoader(), "Subject", null, null, null));
        prover.testStarting(0);
    }

    /** The prover hooks no class of its own class loader. So it gets a separate one, as it does in the runner. */
    private static Plugin newProver() throws Exception {
        List<URL> urls = new ArrayList<>();
        for (Class<?> type : List.of(LoopProver.class, ClassReader.class, ClassNode.class)) {
            urls.add(Fixtures.jarOf(type).toURI().toURL());
        }
        ClassLoader loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        return (Plugin) loader.loadClass(LoopProver.class.getName()).getConstructor().newInstance();
    }

    /** The prover's event, or "ended" if the loop ended without one. */
    private Object run(String method) throws IllegalAccessException {
        Object result = Fixtures.call(hooked, method);
        return result instanceof Throwable thrown ? thrown.getMessage() : result;
    }

    @Test
    void aLoopThatReturnsToAStateIsEndless() throws Exception {
        assertEquals("endless", run("spin"));
    }

    @Test
    void nothingIsProvenWhileAnotherThreadCouldEndTheLoop() throws Exception {
        Semaphore finished = new Semaphore(0);
        Thread other = new Thread(finished::acquireUninterruptibly);
        other.start();
        try {
            assertEquals("unproven", run("spin"));
        } finally {
            finished.release();
            other.join();
        }
    }

    @Test
    void aLoopThatOnlyAddsToATextRunsOutOfMemoryAtOnce() throws Exception {
        assertEquals("Java heap space", run("grows"));
    }

    @Test
    void aLoopThatCanLearnOfItsTextIsLeftToRun() throws Exception {
        assertEquals("ended", run("growsToLength"));
        assertEquals("ended", run("growsUnderOtherName"));
        assertEquals("unproven", run("growsWithinHandler"));
    }

    @Test
    void aLoopThatWaitsForTheClockIsNotEndless() throws Exception {
        assertEquals("ended", run("clock"));
    }

    @Test
    void aLoopThatCountsInStaticStateIsNotEndless() throws Exception {
        assertEquals("ended", run("field"));
        assertEquals("ended", run("array"));
    }

    @Test
    void aLoopThatCountsThroughAnUnsafeCallIsNotEndless() throws Exception {
        assertEquals("ended", run("property"));
    }
}
