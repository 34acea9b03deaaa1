package joust.salvage;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class UnwrapperTest {
    private static final String A = "public class A { @Test void a() { Helper.go(); } }\n";

    private static Map<String, String> unwrapped(Map<String, String> files) {
        Map<String, String> result = new TreeMap<>(files);
        Unwrapper.unwrap(result, "shop.Till");
        return result;
    }

    @Test
    void fencesAreFoundWhereverModelsPutThem() {
        for (String answer : List.of(
                "Here's the code:\n```java\n" + A + "```\nThat's all.",
                "```Java\n" + A + "```",
                "Sure: ```java\n" + A,
                A + "```\nThe class tests a.",
                "<think>```java\nclass Draft { @Test void d() {} }\n```</think>\n```java\n" + A + "```",
                "```java\n" + A + "```\nCorrected:\n```java\npublic class A { @Test void a() { Hel",
                "~~~\n" + A + "~~~\n```xml\n<dependency/>\n```")) {
            assertEquals(Map.of("p/A.java", A), unwrapped(Map.of("p/x.java", answer)), answer);
        }
    }

    @Test
    void onlyTheLastVersionOfATestAndTheHelpersThatItNamesAreTaken() {
        List<String> blocks = List.of(
                "public class Till {}\n", "class A { @Test void old() {} }\n", "class Helper {}\n", A,
                "class A { /* as above */ }\n", "class Example {}\n");
        String answer = "```java\n" + String.join("```\nAnd:\n```java\n", blocks) + "```";
        assertEquals(Map.of("A.java", A, "Helper.java", "class Helper {}\n"), unwrapped(Map.of("A.java", answer)));
    }

    @Test
    void aSoundSourceStaysAsItIsWhateverItsCommentsHold() {
        Map<String, String> files =
                Map.of("A.java", "/*\n```\nclass B { @Test void b() {} }\n```\n*/" + A, "x.java", "class C {}");
        assertEquals(files, unwrapped(files));
    }

    @Test
    void anAnswerIsKeptAndAddsNoClassThatASourceHas() {
        String answer = "```java\n" + A + "```";
        assertEquals(Map.of("a.md", answer, "A.java", A), unwrapped(Map.of("a.md", answer)));
        Map<String, String> both = Map.of("a.md", answer, "p/A.java", A);
        assertEquals(both, unwrapped(both));
        assertEquals(1, unwrapped(Map.of("src/test/resources/input.txt", A)).size());
    }

    @Test
    void whatSurroundsASourceIsCutAway() {
        String source = "package p;\n" + A;
        for (String text : List.of(
                "Here's the class:\n" + source, source + "\nThis class we test with `${a}`.",
                source + "package p;\nclass Again { @Test void b() {", "```java title=\"A.java\"\n" + source + "```",
                "```java\nA.java\n" + source + "```", "```package p;\n" + A + "```", "<code>" + source + "</code>")) {
            assertEquals(Map.of("A.java", source), unwrapped(Map.of("A.java", text)), text);
        }
    }

    @Test
    void anAnswerWhoseTestsHaveNoClassIsReported() {
        List<SalvageStep> steps =
                Unwrapper.unwrap(new TreeMap<>(Map.of("a.md", "```\n@Test void a() {}\n```")), "Till");
        assertEquals(SalvageStep.Action.GAVE_UP, steps.get(0).action);
    }

    @Test
    void aFileIsNamedAfterItsPublicClassAndASecondClassOfThatNameGetsAnother() {
        String withCopy = "public class Till {}\n" + A;
        String second = "public class A { A a; Ab b; @Test void a() { go(\"A\"); } }";
        assertEquals(
                Map.of("A.java", withCopy, "salvaged-2/A_2.java", second.replace("A { A a", "A_2 { A_2 a")),
                unwrapped(Map.of("1.java", withCopy, "2.java", second)));
    }
}
