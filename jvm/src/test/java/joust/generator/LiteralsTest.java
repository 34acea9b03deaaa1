package joust.generator;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import joust.testing.Fixtures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the values that the baseline generator picks, and how it writes them. */
class LiteralsTest {
    @Test
    void aLiteralCompilesToTheSameValueAndType(@TempDir Path folder) throws Exception {
        Object[] values = {
            "", "quote \" backslash \\ line\n\r", "\\u000a", "\0" + "7", "\u00e9\u20ac\ud83d", '\'', '\n', '\uffff',
            true, (byte) -128, (short) -1, Integer.MIN_VALUE, Long.MIN_VALUE, 1L, 0.1f, -0.0, Double.MIN_VALUE,
            Float.NaN, Double.NaN, Float.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY,
        };
        String literals = Arrays.stream(values).map(Literals::source).collect(Collectors.joining(", "));
        Fixtures.compile(folder, "public class A { public static Object[] f() { return new Object[] {%s}; } }"
                .formatted(literals));
        assertArrayEquals(values, (Object[]) Fixtures.call(Fixtures.load(folder, "A"), "f"));
    }

    @Test
    void aPickedValueHasTheRequestedType() {
        Literals literals = new Literals(new Random(1), List.of(1000, "text"));
        for (Class<?> type : List.of(boolean.class, char.class, byte.class, short.class, int.class, long.class,
                float.class, double.class, Long.class, String.class)) {
            for (int pick = 0; pick < 20; pick++) {
                assertEquals(Literals.unboxed(type), Literals.unboxed(literals.pick(type).getClass()));
            }
        }
    }

    @Test
    void aConstantOfTheSubjectIsPickedWithItsNeighbours() {
        Literals literals = new Literals(new Random(1), List.of(1000));
        Set<Object> picked = Stream.generate(() -> literals.pick(int.class)).limit(200).collect(Collectors.toSet());
        assertTrue(picked.containsAll(List.of(999, 1000, 1001)), picked::toString);
    }
}
