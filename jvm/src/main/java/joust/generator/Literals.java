package joust.generator;

import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/** Picks primitives and strings, and writes them as Java. */
final class Literals {
    static final int MAX_TEXT = 200;

    private static final double[] NUMBERS = {0, 1, -1, 2, 3, 5, 10, 100, -100, 0.5, -2.5};
    private static final String[] TEXTS = {"", " ", "a", "A", "abc", "Hello World", "one two three", "0", "12", "a.b", "x\ny"};
    private static final String LETTERS = "aZ0 -.\n";

    private final Random random;
    private final List<Object> numbers;
    private final List<Object> texts;

    /** Half of the values come from {@code constants}, if it has any of their kind. */
    Literals(Random random, List<Object> constants) {
        this.random = random;
        numbers = constants.stream().filter(Number.class::isInstance).distinct().collect(Collectors.toList());
        texts = constants.stream().filter(c -> c instanceof String && c.toString().length() < MAX_TEXT).distinct().collect(Collectors.toList());
    }

    static Class<?> unboxed(Class<?> type) {
        return MethodType.methodType(type).unwrap().returnType();
    }

    static boolean isLiteral(Class<?> type) {
        return type == String.class || unboxed(type).isPrimitive() && unboxed(type) != void.class;
    }

    Object pick(Class<?> type) {
        boolean mined = random.nextBoolean();
        if (type == String.class) {
            return mined && !texts.isEmpty() ? texts.get(random.nextInt(texts.size())) : TEXTS[random.nextInt(TEXTS.length)];
        }
        mined &= !numbers.isEmpty();
        // A constant's neighbours lie on either side of a comparison with it.
        double number = mined
                ? ((Number) numbers.get(random.nextInt(numbers.size()))).doubleValue() + random.nextInt(3) - 1
                : NUMBERS[random.nextInt(NUMBERS.length)];
        switch (unboxed(type).getName()) {
            case "boolean":
                return random.nextBoolean();
            case "char":
                return mined ? (char) number : LETTERS.charAt(random.nextInt(LETTERS.length()));
            case "byte":
                return (byte) number;
            case "short":
                return (short) number;
            case "int":
                return (int) number;
            case "long":
                return (long) number;
            case "float":
                return (float) number;
            default:
                return number;
        }
    }

    /** An expression of exactly the value's primitive type, or a string. */
    static String source(Object value) {
        if (value instanceof String) {
            StringBuilder text = new StringBuilder("\"");
            for (char c : ((String) value).toCharArray()) {
                boolean plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
                text.append(plain ? String.valueOf(c) : String.format(c < 256 ? "\\%03o" : "\\u%04x", (int) c));
            }
            return text.append('"').toString();
        }
        if (value instanceof Double || value instanceof Float) {
            double number = ((Number) value).doubleValue();
            String special = Double.isNaN(number) ? "NaN" : number > 0 ? "POSITIVE_INFINITY" : "NEGATIVE_INFINITY";
            return Double.isFinite(number) ? value + (value instanceof Float ? "f" : "d") : value.getClass().getName() + "." + special;
        }
        if (value instanceof Boolean || value instanceof Integer || value instanceof Long) {
            return value + (value instanceof Long ? "L" : "");
        }
        return "(" + unboxed(value.getClass()) + ") " + (value instanceof Character ? (int) (Character) value : value);
    }
}
