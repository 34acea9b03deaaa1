package joust.compiler;

import static joust.testing.Fixtures.json;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import joust.testing.Fixtures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the outline, by which tests are cut out of their source files. */
class SourceOutlineTest {
    @TempDir
    Path folder;

    /** One field of each method's outline. */
    private List<?> ofMethods(String field, String source) throws IOException {
        Fixtures.write(folder, source);
        List<?> methods = (List<?>) SourceOutline.of(folder).get(0).get("methods");
        return methods.stream().map(method -> ((Map<?, ?>) method).get(field)).toList();
    }

    @Test
    void aMethodReachesFromItsAnnotationToItsLastBrace() throws IOException {
        String method = "@Test void t() { new Object() { void inside() {} }; }";
        String source = "package p; class A { String s = \"\u00e9\u20ac\ud83d\ude00\"; class B { " + method + " } }";
        assertEquals(List.of("p.A$B"), ofMethods("class", source));
        int start = source.substring(0, source.indexOf(method)).getBytes(StandardCharsets.UTF_8).length;
        assertEquals(List.of(start), ofMethods("start", source));
        assertEquals(List.of(start + method.length()), ofMethods("end", source));
    }

    @Test
    void positionsFitTheTextEvenIfTheFileIsNotUtf8() throws IOException {
        Files.writeString(folder.resolve("A.java"), "/*\u00e9*/class A {}\n", StandardCharsets.ISO_8859_1);
        Map<String, Object> outline = SourceOutline.of(folder).get(0);
        assertEquals("/*\ufffd*/class A {}\n", outline.get("text"));
        assertEquals("[{'name':'A','start':7,'end':17,'parents':[]}]", json(outline.get("classes")));
    }

    /** The names of the methods that are tests. */
    private List<?> tests(String source) throws IOException {
        Iterator<?> isTest = ofMethods("is_test", source).iterator();
        return ofMethods("name", source).stream().filter(name -> isTest.next().equals(true)).toList();
    }

    @Test
    void aTestHasAKnownAnnotationOrTheFormOfJunit3() throws IOException {
        assertEquals(List.of("a", "b", "c", "d", "e", "f", "g", "testOld"), tests("""
                class A {
                    @org.junit.Test(timeout = 1) void a() {} @ParameterizedTest void b(int row) {}
                    @RepeatedTest(2) void c() {} @TestFactory Object d() {} @TestTemplate void e() {}
                    @Theory void f(int row) {} @EvoSuiteTest void g() {} public void testOld() {}
                    @Ignore @Test void ignored() {} @Test @Disabled("why") void disabled() {}
                    @Test static void shared() {} @Before public void testSetUp() {} void testHidden() {}
                    public void testWith(int value) {} public int testValue() {} public void helper() {}
                }
                """));
    }

    @Test
    void abstractAndIgnoredClassesDoNotRun() throws IOException {
        assertEquals(List.of("a", "b"), tests("""
                import org.junit.Ignore;
                class A { @Ignore void x() {} @Test void a() {} class B { @Test void b() {} } }
                @Ignore @SuiteClasses({A.class}) public class C { @Test void c() {} }
                abstract class D { abstract void y(); @Test void d() {} class E { @Test void e() {} } }
                interface F { @Test default void f() {} }
                """));
    }

    @Test
    void aHelperIsToldFromATestOfTheSameName() throws IOException {
        assertEquals(List.of(true, true, false, false, false), ofMethods("may_be_test", """
                class A {
                    void t() {}
                    @Unknown void t(int row) {}
                    void t(String helper) {}
                    @Override int t(long helper) { return 0; }
                    @Test static void t(char shared) {}
                }
                """));
    }

    @Test
    void aCallIsOwnUnlessItHasAnotherReceiver() throws IOException {
        assertEquals("[[{'name':'a','arguments':0,'own':true},{'name':'b','arguments':2,'own':true},"
                + "{'name':'c','arguments':1,'own':false},{'name':'d','arguments':null,'own':true}]]",
                json(ofMethods("calls", "class A { void t() { a(); this.b(1, 2); other.c(this::d); } }")));
    }

    @Test
    void aJunit3TestThatIsNamedToAConstructorIsCalled() throws IOException {
        assertEquals("[[{'name':'testOne','arguments':0,'own':false}]]",
                json(ofMethods("calls", "class A { void suite() { new A(\"testOne\"); new A(\"other\"); } }")));
    }
}
