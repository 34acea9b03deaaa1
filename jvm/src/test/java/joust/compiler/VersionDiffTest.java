package joust.compiler;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import joust.testing.Fixtures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests what the buggy version is found to lack, and the stubs that it gets. */
class VersionDiffTest {
    @TempDir
    Path folder;

    private String compare(String buggy, String fixed) throws IOException {
        Path buggyClasses = Fixtures.compile(folder.resolve("buggy"), buggy);
        Path fixedClasses = Fixtures.compile(folder.resolve("fixed"), fixed);
        return Fixtures.json(VersionDiff.of(
                List.of(buggyClasses.toFile(), fixedClasses.toFile()), stubs(), folder.resolve("constants")));
    }

    private Path stubs() {
        return folder.resolve("stubs");
    }

    @Test
    void aChangedBodyIsAChangeWithNothingMissing() throws IOException {
        assertEquals("{'classes':['A'],'missing':[],'other_files':false}", compare(
                "class A { int f() { return 1; } } class Same {}", "class A { int f() { return 2; } } class Same {}"));
        assertFalse(Files.exists(stubs()));
    }

    @Test
    void aMissingMethodGetsAStubThatThrowsAndTheBugStays() throws Exception {
        assertEquals("{'classes':['A'],'missing':['A.LIMIT','A.added'],'other_files':false}", compare(
                "public class A { public static int f() { return 1; } }",
                """
                public class A {
                    public static final int LIMIT = 7;
                    public static int f() { return 2; }
                    public static int added() { return 3; }
                }
                """));
        Class<?> stubbed = Fixtures.load(stubs(), "A");
        assertEquals(1, Fixtures.call(stubbed, "f"));
        assertEquals("java.lang.NoSuchMethodError: A.added", Fixtures.call(stubbed, "added").toString());
        assertEquals(7, stubbed.getField("LIMIT").get(null));
    }

    @Test
    void aMissingOverrideGetsNoStubSinceTheInheritedMethodIsTheBug() throws IOException {
        compare("class A {}", "class A { public String toString() { return \"fixed\"; } }");
        assertFalse(Files.exists(stubs()));
    }

    @Test
    void aMemberWithOtherAccessIsMissingButGetsNoSecondCopy() throws IOException {
        assertEquals("{'classes':['A'],'missing':['A.f'],'other_files':false}",
                compare("class A { private void f() {} }", "class A { public void f() {} }"));
        assertFalse(Files.exists(stubs()));
    }

    @Test
    void aMissingInitialiserOrSerialisationMethodIsBehaviour() throws IOException {
        assertEquals("{'classes':['A'],'missing':[],'other_files':false}", compare(
                "class A { static int x; }", "class A { static int x = 1; Object readResolve() { return this; } }"));
    }

    @Test
    void aNewSupertypeMakesTheDeclarationMissing() throws IOException {
        assertEquals("{'classes':['A'],'missing':['A.'],'other_files':false}",
                compare("class A {}", "class A implements Cloneable {}"));
    }

    @Test
    void aChangedResourceIsReported() throws IOException {
        Files.writeString(Files.createDirectories(folder.resolve("buggy")).resolve("rates.txt"), "old");
        assertEquals("{'classes':[],'missing':[],'other_files':true}", compare("class A {}", "class A {}"));
    }
}
