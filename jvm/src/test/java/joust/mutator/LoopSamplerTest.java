package joust.mutator;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.joust.Hooks;
import java.joust.Probes;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import joust.testing.Fixtures;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests which local variables the loops of a schema pass to the hooks. */
class LoopSamplerTest {
    private record Sample(Object detector, List<Object> numbers, List<Object> counters, List<Object> objects) {}

    private static MutatedSubject subject;

    @BeforeAll
    static void mutate(@TempDir Path folder) throws Exception {
        subject = new MutatedSubject(folder, """
                public static long total(String label, int n) {
                    long total = 100;
                    while (n > 0) { total += 10; n--; }
                    return total;
                }
                public static int divide(long divisor, int n) {
                    long unused = 0;
                    while (n > 0) { unused = 100 % divisor; n--; }
                    return n;
                }
                public static int relay(int n) {
                    int step = 1;
                    while (n > 0) { int copy = step; n -= copy; }
                    return n;
                }
                public static int rarelyRead(int n) {
                    int counter = 0;
                    while (n > 0) {
                        n = n - 1;
                        if (n == 0 && counter > 50) { return -1; }
                        counter++;
                    }
                    return 0;
                }
                """);
    }

    /** The listener answers each sample with the number of samples so far. */
    private static List<Sample> samples(boolean sampling, String method, Object... arguments) throws Exception {
        List<Sample> samples = new ArrayList<>();
        subject.activate(Probes.NO_MUTANT);
        Hooks.sampling = sampling;
        Hooks.listener = (Hooks.Listener) Proxy.newProxyInstance(
                LoopSamplerTest.class.getClassLoader(), new Class<?>[] {Hooks.Listener.class}, (self, hook, given) -> {
                    samples.add(new Sample(given[0], list(given[2]), list(given[3]), list(given[4])));
                    return samples.size();
                });
        Fixtures.call(subject.loadSchema(), method, arguments);
        return samples;
    }

    private static List<Object> list(Object array) {
        return Arrays.asList((Object[]) array);
    }

    @Test
    void aLoopGivesNoSampleWhileSamplingIsOff() throws Exception {
        assertEquals(List.of(), samples(false, "total", "label", 2));
    }

    @Test
    void aSampleHasTheObjectsAndTheSteeringNumbersButNotAMereSum() throws Exception {
        List<Sample> samples = samples(true, "total", "label", 2);
        assertEquals(List.of(List.of(2), List.of(1), List.of(0)), samples.stream().map(Sample::numbers).toList());
        assertEquals("label", samples.get(0).objects.get(0));
    }

    @Test
    void aDivisorSteersBecauseItCanThrow() throws Exception {
        assertEquals(List.of(7L, 1), samples(true, "divide", 7L, 1).get(0).numbers);
    }

    @Test
    void aVariableSteersThroughOtherVariables() throws Exception {
        assertEquals(List.of(3, 1), samples(true, "relay", 3).get(0).numbers);
    }

    @Test
    void eachSampleGetsTheDetectorThatTheLastOneReturned() throws Exception {
        List<Sample> samples = samples(true, "total", "label", 2);
        assertEquals(Arrays.asList(null, 1, 2), samples.stream().map(Sample::detector).toList());
    }

    @Test
    void aCounterIsSampledApartAndItsReadsAreCounted() throws Exception {
        long readsBefore = Hooks.COUNTER_READS[0];
        Sample last = samples(true, "rarelyRead", 3).get(3);
        assertEquals(List.of(0), last.numbers);
        assertEquals(List.of(3), last.counters);
        assertEquals(1, Hooks.COUNTER_READS[0] - readsBefore);
    }
}
