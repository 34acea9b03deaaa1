package joust.compiler;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import joust.testing.Fixtures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourceDependenciesTest {
    @TempDir
    Path folder;

    @Test
    void aClassNamesOthersInCodeInAnnotationsAndInText() throws IOException {
        Fixtures.compile(folder, "package p; class A { Object b = new B(); String c = \"q.C\", prose = \"no q.E\";"
                + " @Source(\"q.D#rows\") void m() {} } class B {} @interface Source { String value(); }");
        String described = Fixtures.json(SourceDependencies.of(folder).get("p.A"));
        for (String name : Set.of("'p.B'", "'q.C'", "'q.D'", "'p.Source'")) {
            assertTrue(described.contains(name), described);
        }
        assertFalse(described.contains("q.E"), described);
    }

    @Test
    void eachClassOfAFileHasThatSourceAndDamagedFilesAreLeftOut() throws IOException {
        Fixtures.compile(folder, "package p; class A { class Inner {} } class Second {}");
        Files.writeString(folder.resolve("p/Damaged.class"), "no class");
        Map<String, Object> classes = SourceDependencies.of(folder);
        assertEquals(Set.of("p.A", "p.A$Inner", "p.Second"), classes.keySet());
        classes.values().forEach(it -> assertEquals("p/A.java", ((Map<?, ?>) it).get("source")));
    }
}
