package joust.compiler;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests which methods count as tests, and which classes as plain. Each fixture is the file of a class named A. */
class TestFinderTest {
    private static final String JUNIT4 = "import org.junit.*; import org.junit.runner.*; import org.junit.runners.*;";
    private static final String JUNIT5 = "import org.junit.jupiter.api.*; import org.junit.jupiter.params.*;";

    @TempDir
    Path folder;

    private String report(String field, String source) throws IOException {
        CompiledSuite suite = new CompiledSuite(folder, source);
        assertEquals("[]", suite.report("A", "errors"));
        return suite.report("A", field);
    }

    @Test
    void inheritedTestsCountForTheSubclassAndNotForAnAbstractBase() throws IOException {
        assertEquals("{'A':['inherited','overridden']}", report("tests", JUNIT4 + """
                public class A extends Base { public void overridden() {} public void helper() {} }
                abstract class Base { @Test public void inherited() {} @Test public void overridden() {} }
                """));
    }

    @Test
    void ignoredTestsAndClassesDoNotCount() throws IOException {
        assertEquals("{'A':['runs']}", report("tests", JUNIT4 + """
                public class A extends Base {
                    @Test public void runs() {}
                    @Ignore @Test public void ignoredHere() {}
                    @Ignore public static class Off { @Test public void off() {} }
                }
                abstract class Base { @Test public void ignoredHere() {} }
                """));
    }

    @Test
    void junit4FindsOnlyPublicStaticNestedClasses() throws IOException {
        assertEquals("{'A$Found':['t']}", report("tests", JUNIT4 + """
                public class A {
                    public static class Found { @Test public void t() {} }
                    public class Inner { @Test public void t() {} }
                    static class Hidden { @Test public void t() {} }
                }
                """));
    }

    @Test
    void aSuiteDriverHasNoTestsButAParameterisedClassHas() throws IOException {
        assertEquals("{'Rows':['t']}", report("tests", JUNIT4 + """
                @RunWith(Suite.class) public class A { @Test public void t() {} }
                @RunWith(Parameterized.class) class Rows { @Test public void t() {} }
                """));
    }

    @Test
    void junit3TestsAreFoundByNameAndSignature() throws IOException {
        assertEquals("{'A':['testRuns']}", report("tests", """
                public class A extends junit.framework.TestCase {
                    public void testRuns() {}
                    public void testWithParameter(int x) {}
                    public int testWithResult() { return 0; }
                    private void testPrivate() {}
                    public void helper() {}
                }
                """));
    }

    @Test
    void junit5TestsAreNamedWithTheirNestedClassesAndParameters() throws IOException {
        assertEquals("{'A':['Inner.deep','composed','rows(int, String[], List)']}", report("tests", JUNIT5 + """
                class A {
                    @Test @interface Quick {}
                    @Quick void composed() {}
                    @ParameterizedTest void rows(int a, String[] b, java.util.List<String> c) {}
                    @Disabled @Test void off() {}
                    @Nested class Inner { @Test void deep() {} }
                }
                """));
    }

    @Test
    void whatJunit5SkipsDoesNotCountAndGetsAWarning() throws IOException {
        String source = JUNIT5 + """
                class A {
                    @Test private void hidden() {}
                    @Test static void shared() {}
                    @Test int valued() { return 0; }
                    class Inner { @Test void lost() {} }
                }
                """;
        assertEquals("{}", report("tests", source));
        assertEquals("['A#hidden, which is private','A#shared, which is static',"
                + "'A#valued, which has the wrong return type',"
                + "'A$Inner#lost, which lies in an inner class without @Nested']", report("warnings", source));
    }

    @Test
    void aClassWithJunit5TestsGetsItsStyle() throws IOException {
        assertEquals("{'A':'both','B':'jupiter'}", report("styles", JUNIT5 + """
                public class A { @Test void five() {} @org.junit.Test public void four() {} }
                class B { @Test void five() {} }
                """));
    }

    @Test
    void aClassOfBareTestsIsPlainAndKeepsItsOrder() throws IOException {
        String plain = "public class A { int field; @Deprecated @Test public void t() {} void helper() {} }";
        assertEquals("{'A':'by_hash'}", report("styles", JUNIT4 + plain));
        assertEquals(
                "{'A':'by_name'}", report("styles", JUNIT4 + "@FixMethodOrder(MethodSorters.NAME_ASCENDING)" + plain));
    }

    @Test
    void aClassThatNeedsAnythingElseOfJunitIsNotPlain() throws IOException {
        for (String source : new String[] {
            "public class A { @Before public void setUp() {} @Test public void t() {} }",
            "public class A { @Test(timeout = 1) public void t() {} }",
            "public class A { @Test private void t() {} }",
            "public class A { @Test public static void t() {} }",
            "public class A { @Test public int t() { return 0; } }",
            "public class A { public A() {} A(int x) {} @Test public void t() {} }",
            "public class A extends Assert { @Test public void t() {} }",
            "@FixMethodOrder(MethodSorters.JVM) public class A { @Test public void t() {} }",
            "class A { public A() {} @Test public void t() {} }",
        }) {
            assertEquals("{}", report("styles", JUNIT4 + source), source);
        }
    }
}
