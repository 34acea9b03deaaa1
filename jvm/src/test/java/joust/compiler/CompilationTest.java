package joust.compiler;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import joust.testing.Fixtures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests that a bad file costs a suite no more than it must. */
class CompilationTest {
    private static final String GOOD = "public class Good { @org.junit.Test public void good() {} }";

    @TempDir
    Path folder;

    @Test
    void anErrorCostsOnlyItsFileAndTheFilesThatDependOnIt() throws IOException {
        CompiledSuite suite = new CompiledSuite(folder, GOOD,
                "class Helper { static int value() { return \"text\"; } }",
                "class Direct { static int value() { return Helper.value(); } }",
                "public class Indirect { @org.junit.Test public void uses() { Direct.value(); } }");
        assertEquals(List.of("Good"), suite.classes());
        assertEquals("[]", suite.report("Good", "errors"));
        assertTrue(suite.report("Helper", "errors").startsWith("['line 1: incompatible types"));
        assertTrue(suite.report("Indirect", "errors").startsWith("['line 1: cannot find symbol"));
    }

    @Test
    void aClassWhoseBaseFailsStillCountsItsInheritedTests() throws IOException {
        CompiledSuite suite = new CompiledSuite(folder,
                "public abstract class Base { @org.junit.Test public void inherited() { missing(); } }",
                "public class Child extends Base { @org.junit.Test public void own() {} }");
        assertEquals(List.of(), suite.classes());
        assertEquals("{'Child':['inherited','own']}", suite.report("Child", "tests"));
    }

    @Test
    void aFileThatDoesNotParseStillCountsItsTests() throws IOException {
        CompiledSuite suite = new CompiledSuite(folder, GOOD,
                "public class Broken { @org.junit.Test public void broken() { int x = ; } }");
        assertEquals(List.of("Good"), suite.classes());
        assertEquals("false", suite.report("Broken", "parses"));
        assertEquals("true", suite.report("Good", "parses"));
        assertEquals("{'Broken':['broken']}", suite.report("Broken", "tests"));
    }

    @Test
    void aTestWhoseAnnotationIsNotImportedStillCounts() throws IOException {
        CompiledSuite suite = new CompiledSuite(folder, "public class Lost { @Test public void lost() {} }");
        assertEquals("{'Lost':['lost']}", suite.report("Lost", "tests"));
        assertEquals("true", suite.report("Lost", "parses"));
    }

    @Test
    void ofTwoFilesWithTheSameClassOnlyTheSecondFails() throws IOException {
        CompiledSuite suite = new CompiledSuite(folder, "class A {} class Twin {}", "class B {} class Twin {}");
        assertEquals(List.of("A", "Twin"), suite.classes());
        assertTrue(suite.report("B", "errors").contains("duplicate class"));
    }

    @Test
    void theSecondFileWithAClassCompilesIfTheFirstFails() throws IOException {
        CompiledSuite suite =
                new CompiledSuite(folder, "class A { Missing m; } class Twin {}", "class B {} class Twin {}");
        assertEquals(List.of("B", "Twin"), suite.classes());
    }

    @Test
    void aCopyOfASubjectsClassIsCutOut() throws IOException {
        Fixtures.compile(folder.resolve("subject"), "public class Till { public static void real() {} }");
        CompiledSuite suite = new CompiledSuite(folder,
                "public class TillTest { @org.junit.Test public void t() { Till.real(); } } class Till {}");
        assertEquals(List.of("TillTest"), suite.classes());
    }

    @Test
    void aTestClassWithTheNameOfASubjectsClassFails() throws IOException {
        Fixtures.compile(folder.resolve("subject"), "public class Good {}");
        CompiledSuite suite = new CompiledSuite(folder, GOOD);
        assertEquals(List.of(), suite.classes());
        assertTrue(suite.report("Good", "errors").contains("already has a class Good"));
    }

    @Test
    void aFileThatIsNotUtf8FailsAlone() throws IOException {
        Path latin = Files.createDirectories(folder.resolve("suite")).resolve("Latin.java");
        Files.writeString(latin, "class Latin { String text = \"\u00e9\"; }", StandardCharsets.ISO_8859_1);
        assertEquals(List.of("Good"), new CompiledSuite(folder, GOOD).classes());
    }
}
