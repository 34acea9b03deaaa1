package joust.wire;

import java.util.LinkedHashMap;
import java.util.Map;

/** Writes JSON. It uses no library, because the runner shares its class path with untrusted tests. */
public final class Json {
    private Json() {}

    /** An object from alternating keys and values. */
    public static Map<String, Object> object(Object... keysAndValues) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            object.put((String) keysAndValues[i], keysAndValues[i + 1]);
        }
        return object;
    }

    /** Appends a map, an iterable, a string, a number, a boolean or null, in ASCII and on one line. */
    public static StringBuilder write(StringBuilder out, Object value) {
        String separator = "";
        if (value instanceof Map) {
            out.append('{');
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                out.append(separator);
                write(out, entry.getKey());
                out.append(':');
                write(out, entry.getValue());
                separator = ",";
            }
            return out.append('}');
        }
        if (value instanceof Iterable) {
            out.append('[');
            for (Object item : (Iterable<?>) value) {
                out.append(separator);
                write(out, item);
                separator = ",";
            }
            return out.append(']');
        }
        return value instanceof String ? writeString(out, (String) value) : out.append(value);
    }

    private static StringBuilder writeString(StringBuilder out, String text) {
        out.append('"');
        for (int i = 0; i < text.length(); i += Character.charCount(text.codePointAt(i))) {
            int point = text.codePointAt(i);
            if (point >= ' ' && point <= '~' && point != '"' && point != '\\') {
                out.append((char) point);
                continue;
            }
            // Half a surrogate pair is a legal Java string, but not legal JSON.
            for (char unit : Character.toChars(Character.getType(point) == Character.SURROGATE ? 0xFFFD : point)) {
                out.append("\\u").append(Integer.toHexString(0x10000 | unit), 1, 5);
            }
        }
        return out.append('"');
    }
}
