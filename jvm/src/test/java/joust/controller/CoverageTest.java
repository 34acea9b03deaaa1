package joust.controller;

import static joust.testing.Fixtures.json;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import joust.testing.Fixtures;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests how probes become lines and branches. The fixture has a probe for its constructor, and one for each return. */
class CoverageTest {
    @TempDir
    static Path classes;

    @BeforeAll
    static void compile() throws IOException {
        Fixtures.compile(classes, """
                class A { static class Nested {}
                    static int f(boolean b) { if (b)
                        return 1;
                        return 2; }
                }
                """);
    }

    private static List<Object> ofLines(String field, String... probes) throws IOException {
        return Coverage.count(classes.toFile(), List.of(probes)).stream().map(line -> line.get(field)).toList();
    }

    @Test
    void aProbeCoversTheLinesAndTheBranchThatLeadToIt() throws IOException {
        assertEquals(List.of(false, true, false, true), ofLines("covered", "A=001"));
        assertEquals(List.of(0, 2, 0, 0), ofLines("branches", "A=001"));
        assertEquals("[[],['1.1'],[],[]]", json(ofLines("branches_taken", "A=001")));
        assertEquals("[[],['1.0'],[],[]]", json(ofLines("branches_taken", "A=010")));
    }

    @Test
    void aLineThatIsSharedWithANestedClassCountsOnce() throws IOException {
        assertEquals(List.of(true, false, false, false), ofLines("covered", "A=", "A$Nested=1"));
    }

    @Test
    void eachProbeIsExplainedWithTheSameNamesOfBranches() throws IOException {
        assertEquals("{'A':[[{'line':1,'taken':[]}],"
                + "[{'line':2,'taken':['1.0']},{'line':3,'taken':[]}],"
                + "[{'line':2,'taken':['1.1']},{'line':4,'taken':[]}]]}",
                json(ProbeGoals.of(classes.toFile(), List.of("A"))));
    }
}
