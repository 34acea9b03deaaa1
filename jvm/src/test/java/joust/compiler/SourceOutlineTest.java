package joust.compiler;

import static joust.testing.Fixtures.json;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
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
        String source = "package p; class A { String s = \"\u20ac\"; class B { " + method + " } }";
        assertEquals(List.of("p.A$B"), ofMethods("class", source));
        assertEquals(List.of((long) source.indexOf(method)), ofMethods("start", source));
        assertEquals(List.of((long) source.indexOf(method) + method.length()), ofMethods("end", source));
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
