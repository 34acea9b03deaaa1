package joust.wire;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.Strictness;
import com.google.gson.ToNumberPolicy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Tests that whatever a test puts into a message reaches the harness as valid JSON. */
class JsonTest {
    private static String write(Object value) {
        return Json.write(new StringBuilder(), value).toString();
    }

    @Test
    void anObjectKeepsTheOrderOfItsKeys() {
        assertEquals("{\"z\":[1,null,true],\"a\":{}}",
                write(Json.object("z", Arrays.asList(1, null, true), "a", Json.object())));
    }

    @Test
    void halfASurrogatePairBecomesTheReplacementCharacter() {
        assertEquals("\"\\ufffdx\\ufffd\\ud83d\\ude00\"", write("\ud83dx\ude00\ud83d\ude00"));
    }

    @Test
    void anyValueIsOneLineOfAsciiThatAStrictParserReadsBack() {
        Gson parser = new GsonBuilder()
                .setStrictness(Strictness.STRICT).setObjectToNumberStrategy(ToNumberPolicy.LONG_OR_DOUBLE).create();
        for (int seed = 0; seed < 2000; seed++) {
            Object value = randomValue(new Random(seed), 3);
            String text = write(value);
            assertTrue(text.chars().allMatch(c -> c >= ' ' && c <= '~'), "seed " + seed);
            assertEquals(value, parser.fromJson(text, Object.class), "seed " + seed);
        }
    }

    private static Object randomValue(Random random, int depth) {
        switch (random.nextInt(depth == 0 ? 4 : 6)) {
            case 0:
                return null;
            case 1:
                return random.nextBoolean();
            case 2:
                return random.nextLong();
            case 3:
                return randomText(random);
            case 4:
                List<Object> list = new ArrayList<>();
                for (int left = random.nextInt(4); left > 0; left--) {
                    list.add(randomValue(random, depth - 1));
                }
                return list;
            default:
                Map<String, Object> map = new LinkedHashMap<>();
                for (int left = random.nextInt(4); left > 0; left--) {
                    map.put(randomText(random), randomValue(random, depth - 1));
                }
                return map;
        }
    }

    /** Mostly ASCII, where the special characters are, and never half a surrogate pair. */
    private static String randomText(Random random) {
        StringBuilder text = new StringBuilder();
        for (int left = random.nextInt(12); left > 0; left--) {
            int point = random.nextInt(random.nextInt(4) == 0 ? 0x20000 : 0x80);
            if (Character.getType(point) != Character.SURROGATE) {
                text.appendCodePoint(point);
            }
        }
        return text.toString();
    }
}
