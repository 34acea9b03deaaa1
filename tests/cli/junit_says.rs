//! JUnit says what the tests are: those of a `suite()` method, of a runner, and of another engine.

use serde_json::Value;

use crate::engines::ONE;
use crate::support::{Desk, assert_has, counts, items};

const JUNIT_3: &str = "import junit.framework.*; import junit.extensions.*; import shop.S;";

fn measure(desk: &Desk, more: &str) -> Value {
    desk.subject(ONE).json(format!("measure --subject s.yaml --tests tests {more}").trim_end())
}

fn broken(measured: &Value) -> Vec<String> {
    let name = |it: &Value| format!("{}#{}", it["class"].as_str().unwrap(), it["method"].as_str().unwrap());
    items(&measured["details"]["broken"]).iter().map(name).collect()
}

#[test]
fn a_suite_method_builds_wraps_and_leaves_out_tests_and_none_counts_twice() {
    let desk = Desk::new();
    let write = |name: &str, text: &str| {
        desk.write(&format!("tests/{name}.java"), format!("{JUNIT_3} public class {name} {text}"));
    };
    write(
        "Rows",
        r#"extends TestCase { int row; Rows(int row) { super("row" + row); this.row = row; }
        public static Test suite() { TestSuite inner = new TestSuite(), all = new TestSuite(); all.addTest(inner);
            for (int row = 1; row <= 3; row++) inner.addTest(new Rows(row));
            return new TestSetup(all); }
        protected void runTest() { assertTrue(row != 2); } }"#,
    );
    write(
        "Some",
        r#"extends TestCase { public void testKept() {} public void testLeftOut() { fail(); }
        public static Test suite() { return TestSuite.createTest(Some.class, "testKept"); } }"#,
    );
    write("Plain", "extends TestCase { public void testNothing() {} }");
    write("Needy", "extends TestCase { static int set; public void testOne() { assertEquals(set, S.one()); } }");
    write(
        "All",
        "{ public static Test suite() { TestSuite all = new TestSuite(Plain.class); all.addTest(Rows.suite());
        all.addTest(new JUnit4TestAdapter(Four.class));
        all.addTest(new TestSetup(new TestSuite(Needy.class)) { protected void setUp() { Needy.set = 1; } });
        return all; } }",
    );
    write("Throws", "{ public static Test suite() { throw new IllegalStateException(\"no rows\"); } }");
    write("Exits", "{ public static Test suite() { System.exit(0); return null; } }");
    desk.class("Four", "@Test public void a() {}");
    let measured = measure(&desk, "");
    assert_eq!(broken(&measured), ["Exits#suite", "Rows#row2", "Throws#suite"]);
    assert_has(measured["details"]["broken"][2]["message"].as_str().unwrap(), "no rows");
    assert_eq!(counts(&measured), [7, 0, 9, 3, 1, 1]);
    assert_has(&measured["details"]["mutants"][0]["killer"].to_string(), "Needy.testOne");
}

#[test]
fn one_tester_counts_for_each_suite_that_gives_it_other_data_and_a_class_that_cannot_be_listed_is_named() {
    let desk = Desk::new();
    let tester = r#"class Tester extends TestCase { int row; Tester(int row) { super("same"); this.row = row; }
        protected void runTest() { assertEquals(row, S.one()); } }"#;
    desk.write("tests/Tester.java", format!("{JUNIT_3} {tester}"));
    for (name, row) in [("One", 1), ("OneAgain", 1), ("Two", 2)] {
        let suite = format!("public static Test suite() {{ return new Tester({row}); }}");
        desk.write(&format!("tests/{name}.java"), format!("{JUNIT_3} public class {name} {{ {suite} }}"));
    }
    desk.source(
        "Odd",
        r#"@RunWith(Odd.Own.class) public class Odd { public static class Own extends BlockJUnit4ClassRunner {
        public Own(Class<?> type) throws Exception { super(type); } } }"#,
    );
    let measured = measure(&desk, "");
    assert_eq!(broken(&measured), ["Two#Tester.same"]);
    assert_eq!(counts(&measured), [2, 0, 2, 1, 1, 1]);
    assert_has(&measured["details"]["warnings"].to_string(), "JUnit cannot list the tests of Odd");
}

#[test]
fn runners_have_their_inner_classes_and_drivers_their_set_up() {
    let desk = Desk::new();
    desk.source(
        "Outer",
        "@RunWith(de.bechte.junit.runners.context.HierarchicalContextRunner.class) public class Outer {
        int one; @Before public void set() { one = 1; } @Test public void own() {}
        public class Inner { @Test public void a() { assertEquals(one, S.one()); } @Ignore @Test public void off() {}
            public class Deeper { @Test public void a() {} } } }",
    );
    desk.source(
        "Driver",
        "@RunWith(Suite.class) @Suite.SuiteClasses(Member.class) public class Driver {
        static boolean isUp; @BeforeClass public static void up() { isUp = true; }
        @AfterClass public static void down() { isUp = false; } }",
    );
    desk.class("Member", "@Test public void a() { assertTrue(Driver.isUp); } @Test public void b() { fail(); }");
    let measured = measure(&desk, "--library de.bechte.junit:junit-hierarchicalcontextrunner:4.12.2");
    assert_eq!(broken(&measured), ["Driver#Member.b"]);
    assert_eq!(counts(&measured), [2, 0, 5, 1, 1, 1]);
}

#[test]
fn any_engine_that_a_suite_brings_runs_beside_junits_own() {
    let desk = Desk::new();
    desk.write(
        "tests/Laws.java",
        "import net.jqwik.api.*; class Laws { @Property(tries = 3) boolean any(@ForAll int n) { return true; }
        @Group class Inner { @Example boolean wrong() { return false; } } @org.junit.jupiter.api.Test void usual() {} }",
    );
    desk.write(
        "tests/Ng.java",
        r#"import org.testng.annotations.*; public class Ng { int one; @BeforeMethod public void set() { one = 1; }
        @DataProvider public Object[][] rows() { return new Object[][] {{1}, {2}}; }
        @Test(dataProvider = "rows") public void each(int row) { org.testng.Assert.assertEquals(shop.S.one(), one); }
        @Test public void later() {} @Test public void wrong() { assert false; } @Test(enabled = false) public void off() {} }"#,
    );
    desk.class("Four", "@Test public void a() {}");
    let measured = measure(&desk, "--library net.jqwik:jqwik:1.9.2 --library org.testng:testng:7.10.2");
    assert_eq!(broken(&measured), ["Laws#Inner.wrong", "Ng#wrong"]);
    assert_has(&measured["details"]["broken"][1]["message"].to_string(), "AssertionError");
    assert_eq!(counts(&measured), [3, 0, 7, 2, 1, 1]);
}

#[test]
fn a_suite_without_a_test_gets_a_warning_and_so_does_evosuites_placeholder() {
    for (members, warning) in [("", "no test is found"), ("@Test public void notGeneratedAnyTest() {}", "placeholder")]
    {
        let desk = Desk::new();
        assert_has(measure(desk.class("T", members), "")["details"]["warnings"][0].as_str().unwrap(), warning);
    }
}

#[test]
fn with_a_jvm_for_each_class_the_engines_agree() {
    let desk = Desk::new();
    desk.subject(
        r#"static final boolean ON = Boolean.getBoolean("on");
        public static int scaled(int n) { return ON ? n * 3 : n + 1; }
        public static int count(int n) { int i = 0; while (i != n) { i += 1; } return i; }"#,
    );
    desk.write("s.yaml", desk.read("s.yaml") + "jvm_per_class: true").write("limits.yaml", "test: 2");
    desk.class("A", "@Test public void a() { assertEquals(6, S.scaled(5)); } @Test public void b() { fail(); }");
    desk.class("B", r#"@Test public void a() { System.setProperty("on", "true"); assertEquals(15, S.scaled(5)); }"#);
    desk.class("C", "@Test public void a() { S.count(0); }");
    let [default, reference] = ["", " --reference"]
        .map(|engine| desk.json(&format!("measure --subject s.yaml --tests tests --limits limits.yaml{engine}")));
    let verdicts = |measured: &Value| {
        Vec::from_iter(
            items(&measured["details"]["mutants"]).iter().map(|it| [it["status"].clone(), it["killer"].clone()]),
        )
    };
    assert_eq!(verdicts(&default), verdicts(&reference));
    assert_eq!(counts(&default)[..5], [3, 0, 4, 1, 3]);
    assert!(
        items(&default["details"]["mutants"])
            .iter()
            .any(|it| it["way"] == "copy" && it["killer"].to_string().contains('B'))
    );
}
