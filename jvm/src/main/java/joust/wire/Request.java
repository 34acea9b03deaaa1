package joust.wire;

import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One request of the harness. {@code src/language/java/wire/} lists the verbs and their fields.
 *
 * <p>It arrives as one line of tab-separated {@code name=value} fields. A list has one field for each item, so an empty
 * list has none. In a value, a backslash escapes a tab, a line end or another backslash.
 */
public final class Request {
    public final String verb;
    private final Map<String, List<String>> fields = new HashMap<>();

    public Request(String line) {
        for (String field : line.split("\t")) {
            int sign = field.indexOf('=');
            String name = field.substring(0, sign);
            if (!fields.containsKey(name)) {
                fields.put(name, new ArrayList<String>());
            }
            fields.get(name).add(unescape(field.substring(sign + 1)));
        }
        verb = text("verb");
    }

    /** For a plugin, whose class loader does not have this class. */
    public Map<String, List<String>> fields() {
        return fields;
    }

    public List<String> texts(String name) {
        return fields.getOrDefault(name, Collections.<String>emptyList());
    }

    public String text(String name) {
        List<String> values = texts(name);
        if (values.size() != 1) {
            throw new IllegalArgumentException("a request has " + values.size() + " values for " + name);
        }
        return values.get(0);
    }

    public int number(String name) {
        return Integer.parseInt(text(name));
    }

    public int[] numbers(String name) {
        List<String> values = texts(name);
        int[] numbers = new int[values.size()];
        for (int index = 0; index < numbers.length; index++) {
            numbers[index] = Integer.parseInt(values.get(index));
        }
        return numbers;
    }

    public File file(String name) {
        return new File(text(name));
    }

    public List<File> files(String name) {
        List<File> files = new ArrayList<>();
        for (String path : texts(name)) {
            files.add(new File(path));
        }
        return files;
    }

    private static String unescape(String value) {
        if (value.indexOf('\\') < 0) {
            return value;
        }
        StringBuilder text = new StringBuilder();
        for (int index = 0; index < value.length(); index++) {
            char next = value.charAt(index);
            if (next == '\\') {
                index++;
                next = "\t\n\r\\".charAt("tnr\\".indexOf(value.charAt(index)));
            }
            text.append(next);
        }
        return text.toString();
    }
}
