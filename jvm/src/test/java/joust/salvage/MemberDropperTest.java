package joust.salvage;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import joust.testing.Fixtures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MemberDropperTest {
    private static final String HEAD = "import org.junit.Test;\npublic class A {\n";

    @TempDir
    Path folder;

    private final Map<String, String> sources = new TreeMap<>();

    private static String test(String name, String body) {
        return "    @Test\n    public void " + name + "() {\n        " + body + "\n    }\n";
    }

    /** The steps, after a check that all that is not given up compiles. */
    private String salvage(String source) throws IOException {
        sources.put("A.java", source);
        try (SourceCompiler compiler =
                new SourceCompiler(List.of(Fixtures.jarOf(org.junit.Test.class)), List.of(), folder.toFile())) {
            List<SalvageStep> steps = MemberDropper.dropUncompilable(sources, compiler);
            Map<String, String> kept = new TreeMap<>(sources);
            steps.stream().filter(step -> step.action == SalvageStep.Action.GAVE_UP)
                    .forEach(step -> kept.remove(step.file));
            assertEquals(List.of(), compiler.compile(kept), source);
            return steps.stream().map(step -> (step.action + " " + step.what).trim()).collect(Collectors.joining(", "));
        }
    }

    @Test
    void onlyTheMethodWithTheErrorGoes() throws IOException {
        for (String error : List.of(
                "missing();", "int x = ;", "new Object()", "String s = \"open;", "if (true) {", "toString(); }",
                "toString(;", "throw new Exception();", "...", "toString();\n    }")) {
            String source =
                    HEAD + test("a", "String s = \"}\"; // {") + test("b", error) + test("c", "char c = '{';") + "}\n";
            assertEquals("DROPPED_METHOD b", salvage(source), error);
            assertEquals(source.replace(test("b", error).trim(), test("b", error).trim().replaceAll(".", "")),
                    sources.get("A.java"));
        }
    }

    @Test
    void aMemberWithoutItsEndTakesNoOtherWithIt() throws IOException {
        String tests = test("a", "") + test("b", "") + "}\n";
        assertEquals("DROPPED_OTHER int x", salvage(HEAD + "    int x = 1\n" + tests));
        assertEquals("DROPPED_OTHER ...", salvage(HEAD + "    ...\n" + tests));
        assertEquals("DROPPED_OTHER import java.util.List", salvage("import java.util.List\n" + HEAD + tests));
        assertEquals("DROPPED_OTHER B", salvage(HEAD + tests + "class B extends Nope {}"));
    }

    @Test
    void whatNeededADroppedMemberGoesToo() throws IOException {
        String members = "    Nope field = new Nope() {{ }};\n    void helper() { field.go(); }\n";
        assertEquals(
                "DROPPED_OTHER import no.Nope, DROPPED_OTHER Nope field, DROPPED_METHOD helper, DROPPED_METHOD b",
                salvage("import no.Nope;\n" + HEAD + members + test("a", "") + test("b", "helper();") + "}"));
    }

    @Test
    void nestedClassesLoseSingleMethodsAndOfTwoWithOneNameTheSecondGoes() throws IOException {
        String nested = "@SuppressWarnings({\"a\"}) class B { void x() { y(); } void z() {} } class C extends Nope {}";
        assertEquals(
                "DROPPED_METHOD a, DROPPED_METHOD x, DROPPED_OTHER C",
                List.of(salvage(HEAD + test("a", "int first;") + test("a", "") + nested + "}").split(", ")).stream()
                        .sorted()
                        .collect(Collectors.joining(", ")));
        assertTrue(sources.get("A.java").contains("int first;") && sources.get("A.java").contains("void z() {}"));
    }

    @Test
    void aFileThatIsCutOffAnywhereKeepsItsWholeTests() throws IOException {
        String start = HEAD + test("a", "toString();");
        String rest = "    /** Doc. */\n" + test("b", "String s = \"x\"; for (int i = 0; i < 2; i++) { s += 'y'; }");
        for (int length = 0; length < rest.length(); length += 3) {
            assertTrue(salvage(start + rest.substring(0, length)).endsWith("CLOSED 1 brace(s)"),
                    rest.substring(0, length));
            assertTrue(sources.get("A.java").startsWith(start.trim()));
        }
    }

    @Test
    void aFileThatCannotKeepATestStaysAsItIs() throws IOException {
        for (String source : List.of(
                HEAD + test("a", "missing();") + "}", HEAD.replace("A {", "A extends Nope {") + test("a", "") + "}",
                "I cannot help with that.")) {
            assertEquals("GAVE_UP", salvage(source));
            assertEquals(source, sources.get("A.java"));
        }
    }

    @Test
    void aSoundFileIsNotTouchedByAnotherThatIsBroken() throws IOException {
        sources.put("B.java", "class B { @org.junit.Test void b() { nope(); } }");
        String source = HEAD + test("a", "") + "}";
        assertEquals("GAVE_UP", salvage(source));
        assertEquals(source, sources.get("A.java"));
    }

    @Test
    void anyDamageEndsInASourceThatCompilesOrIsGivenUp() throws IOException {
        String sound =
                HEAD + "    int[] x = {1};\n" + test("a", "x[0] = '\\'';") + test("b", "/* c */ String s = \"\";") + "}\n";
        Random random = new Random(1);
        for (int round = 0; round < 60; round++) {
            StringBuilder source = new StringBuilder(sound).deleteCharAt(random.nextInt(sound.length()));
            source.insert(random.nextInt(source.length()), "{}()\"'/*;@=\\".charAt(random.nextInt(12)));
            salvage(source.toString());
        }
    }
}
