package joust.compiler;

import static joust.testing.Fixtures.json;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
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

    /** The probes are those of {@code A}, and perhaps of its nested class. */
    private static List<Object> ofLines(String field, String... probes) throws IOException {
        List<String> types = List.of("A", "A$Nested").subList(0, probes.length);
        return Coverage.count(classes.toFile(), types, List.of(probes)).stream().map(line -> line.get(field)).toList();
    }

    @Test
    void aProbeCoversTheLinesAndTheBranchThatLeadToIt() throws IOException {
        assertEquals(List.of(false, true, false, true), ofLines("covered", "001"));
        assertEquals(List.of(0, 2, 0, 0), ofLines("branches", "001"));
        assertEquals("[[],['1.1'],[],[]]", json(ofLines("branches_taken", "001")));
        assertEquals("[[],['1.0'],[],[]]", json(ofLines("branches_taken", "010")));
    }

    @Test
    void aLineThatIsSharedWithANestedClassCountsOnce() throws IOException {
        assertEquals(List.of(true, false, false, false), ofLines("covered", "", "1"));
        assertEquals(List.of("A.java"), ofLines("file", "", "1").stream().distinct().toList());
    }

    @Test
    void theXmlReportHasTheSameFiguresAndKeepsItsNameAsText() throws IOException {
        Map<String, Object> report = Coverage.report(classes.toFile(), List.of("A"), List.of("001"), "<ü>");
        assertEquals(List.of(2, 1), List.of(report.get("lines"), report.get("branches")));
        String xml = (String) report.get("xml");
        assertTrue(xml.contains("<report name=\"&lt;ü&gt;\">"), xml);
        assertTrue(xml.contains("<counter type=\"BRANCH\" missed=\"1\" covered=\"1\"/>"), xml);
    }

    @Test
    void eachProbeIsExplainedWithTheSameNamesOfBranches() throws IOException {
        assertEquals("{'A':[[{'line':1,'taken':[]}],"
                + "[{'line':2,'taken':['1.0']},{'line':3,'taken':[]}],"
                + "[{'line':2,'taken':['1.1']},{'line':4,'taken':[]}]]}",
                json(ProbeGoals.of(classes.toFile(), List.of("A"))));
    }
}
