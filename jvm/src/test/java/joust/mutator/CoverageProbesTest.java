package joust.mutator;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.joust.Probes;
import java.nio.file.Files;
import java.nio.file.Path;
import joust.testing.Fixtures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests where JaCoCo's probes are recorded. */
class CoverageProbesTest {
    @Test
    void allCopiesOfAClassWriteToTheArrayWithItsNumber(@TempDir Path folder) throws Exception {
        Fixtures.compile(folder, "public class A { public static int f(boolean b) { if (b) return 1; return 2; } }");
        CoverageProbes probes = new CoverageProbes(1);
        byte[] instrumented = probes.addTo(Files.readAllBytes(folder.resolve("A.class")));
        assertEquals(3, probes.count, "one for the constructor, and one for each return");

        Probes.coverage = new boolean[2][3];
        Fixtures.call(Fixtures.define(instrumented), "f", true);
        assertArrayEquals(new boolean[][] {{false, false, false}, {false, true, false}}, Probes.coverage);
        Fixtures.call(Fixtures.define(instrumented), "f", false);
        assertArrayEquals(new boolean[][] {{false, false, false}, {false, true, true}}, Probes.coverage);
    }
}
