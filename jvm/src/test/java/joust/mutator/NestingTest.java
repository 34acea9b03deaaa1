package joust.mutator;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import joust.testing.Fixtures;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests which classes count as part of the class under test. */
class NestingTest {
    @TempDir
    static Path classes;

    @BeforeAll
    static void compile() throws IOException {
        Fixtures.compile(classes, """
                class Outer {
                    static class Member { class Deep {} }
                    Object make() { class Local {} return new Object() {}; }
                }
                class Outer$Stranger { class Child {} }
                class OuterToo {}
                """);
    }

    private static boolean liesInOuter(String type) {
        return Nesting.liesIn(
                type, "Outer", name -> assertDoesNotThrow(() -> Files.readAllBytes(classes.resolve(name + ".class"))));
    }

    @Test
    void memberLocalAndAnonymousClassesLieInTheirOuterClass() {
        for (String type : new String[] {"Outer", "Outer$Member", "Outer$Member$Deep", "Outer$1Local", "Outer$1"}) {
            assertTrue(liesInOuter(type), type);
        }
    }

    @Test
    void aTopLevelClassWithASimilarNameDoesNot() {
        for (String type : new String[] {"Outer$Stranger", "Outer$Stranger$Child", "OuterToo"}) {
            assertFalse(liesInOuter(type), type);
        }
    }
}
