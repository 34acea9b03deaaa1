package joust.mutator;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import joust.testing.Fixtures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.JumpInsnNode;

class PlaceboTest {
    @TempDir Path folder;
    private byte[] original;
    private byte[] placebo;

    private void make(String members) throws Exception {
        Fixtures.compile(folder, "public class Subject {" + members + "}");
        original = Files.readAllBytes(folder.resolve("Subject.class"));
        placebo = Placebo.of(original);
    }

    private static String result(byte[] classFile, Object... arguments) throws Exception {
        return String.valueOf(Fixtures.call(Fixtures.define(classFile), "run", arguments));
    }

    @Test
    void everyKindOfConstantAndOfControlFlowGivesWhatItGave() throws Exception {
        make("""
            static final Object[] KEPT = {"secret word", 70000, -0.0f, 1e300, Double.NaN, Long.MIN_VALUE, 'x', "𝄞"};
            public static String run(int n) {
                while (n > 100) n -= 7;
                StringBuilder text = new StringBuilder(n > 9 ? "many" : "few");
                switch (text.toString()) { case "many": text.append(1000); break; default: text.append(-128); }
                try {
                    synchronized (text) { text.append(12 / n); }
                } catch (ArithmeticException none) {
                    text.append("none");
                }
                return text + java.util.Arrays.toString(KEPT) + (KEPT[0] == "secret word");
            }""");
        for (int n : new int[] {0, 5, 300}) {
            assertEquals(result(original, n), result(placebo, n));
        }
        assertFalse(new String(placebo, StandardCharsets.ISO_8859_1).contains("secret word"));
    }

    @Test
    void theJvmExplainsANullAsBefore() throws Exception {
        make("public static int run() { String[][] a = new String[9][9]; return a[7][8].length(); }");
        assertEquals(result(original), result(placebo));
    }

    @Test
    void linesAndTheirDistancesChange() throws Exception {
        make("""
            static int line() { return new Error().getStackTrace()[1].getLineNumber(); }
            public static int run(boolean distance) {
                int first = line();
                return distance ? line() - first : first;
            }""");
        assertNotEquals(result(original, true), result(placebo, true));
        assertNotEquals(result(original, false), result(placebo, false));
    }

    @Test
    void noJumpIsAdded() throws Exception {
        make("public static int run() { return 70000; }");
        ClassNode type = new ClassNode();
        new ClassReader(placebo).accept(type, 0);
        type.methods.forEach(method -> method.instructions.forEach(it -> assertFalse(it instanceof JumpInsnNode)));
    }

    @Test
    void aMethodWithoutRoomIsKept() throws Exception {
        make("public static int run(int n) {" + "n++;".repeat(21844) + "return n; }");
        assertEquals("21845", result(placebo, 1));
    }
}
