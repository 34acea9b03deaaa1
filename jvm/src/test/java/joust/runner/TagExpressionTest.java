package joust.runner;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.TestTag;

class TagExpressionTest {
    private static final String[] WORDS = {"a", "b", "p.C$D", "any()", "none()"};

    private static String expression(Random random, int depth) {
        switch (depth == 0 ? 0 : random.nextInt(5)) {
            case 0:
                return WORDS[random.nextInt(WORDS.length)];
            case 1:
                return "!" + expression(random, depth - 1);
            case 2:
                return "(" + expression(random, depth - 1) + ")";
            default:
                return expression(random, depth - 1) + (random.nextBoolean() ? " & " : "|")
                        + expression(random, depth - 1);
        }
    }

    @Test
    void itAgreesWithJUnit5() {
        Random random = new Random(1);
        for (int round = 0; round < 3000; round++) {
            String text = expression(random, 4);
            Set<String> tags = new HashSet<>(Arrays.asList(WORDS).subList(random.nextInt(2), 1 + random.nextInt(3)));
            boolean expected = org.junit.platform.launcher.tagexpression.TagExpression.parseFrom(text)
                    .tagExpressionOrThrow(IllegalStateException::new)
                    .evaluate(tags.stream().map(TestTag::create).collect(Collectors.toSet()));
            assertEquals(expected, TagExpression.holds(text, tags), text + " with " + tags);
        }
    }
}
