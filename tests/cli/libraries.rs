//! A suite that passes under Maven passes in joust: with its resources, its JUnit and its runners.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;

use crate::engines::ONE;
use crate::frameworks::{JUPITER, numbers};
use crate::support::{Desk, assert_has, counts, items, maven_classpath};

/// Measures `tests`, and asserts that there are so many, which all pass and kill the subject's one mutant.
#[track_caller]
fn passes(desk: &Desk, tests: u64, more: &str) -> Value {
    let measured = desk.subject(ONE).json(format!("measure --subject s.yaml {more}").trim_end());
    assert_eq!(counts(&measured)[1..], [0, tests, 0, 1, 1], "{}", measured["details"]);
    measured
}

fn with_libraries(desk: &Desk, artifacts: &[&str]) -> String {
    format!("--tests tests --classpath {}", maven_classpath(desk, artifacts))
}

#[test]
fn files_beside_the_tests_are_on_the_class_path_and_replace_no_class() {
    let desk = Desk::new();
    let test = r#"@ParameterizedTest @CsvFileSource(resources = "rows.csv") void a(int n) throws Exception {
        assertEquals(n, S.one());
        assertEquals(1, java.nio.file.Files.size(java.nio.file.Paths.get(getClass().getResource("rows.csv").toURI()))); }"#;
    desk.write("tests/flat/T.java", format!("package a.b; {JUPITER} class T {{ {test} }}"))
        .write("tests/flat/rows.csv", "1")
        .write("tests/shop/S.class", "not a class");
    passes(&desk, 1, "--tests tests");
}

#[test]
fn a_maven_tree_has_its_resources_its_relative_paths_and_junits_settings() {
    let desk = Desk::new();
    let tests = r#"public class T implements org.junit.jupiter.api.extension.BeforeEachCallback {
        static boolean extended; int steps;
        public void beforeEach(org.junit.jupiter.api.extension.ExtensionContext context) { extended = true; }
        @Test void a() throws Exception {
            assertEquals(1, ++steps);
            assertEquals("main", Thread.currentThread().getName());
            assertEquals(S.one(), new java.io.File("src/test/resources/p/data").length());
            assertNotNull(T.class.getResource("data"));
            assertTrue(extended && new java.io.File("target/out").createNewFile()); }
        @Test void b() { assertEquals(2, ++steps); }
        @Test void c() { assertEquals(3, ++steps); } }"#;
    let settings =
        "junit.jupiter.testinstance.lifecycle.default=per_class\njunit.jupiter.extensions.autodetection.enabled=true
        junit.jupiter.execution.parallel.enabled=true\njunit.jupiter.execution.parallel.mode.default=concurrent
        junit.jupiter.testmethod.order.default=org.junit.jupiter.api.MethodOrderer$Random";
    desk.write("project/src/test/java/p/T.java", format!("package p; {JUPITER} {tests}"))
        .write("project/src/test/resources/p/data", "x")
        .write("project/src/test/resources/junit-platform.properties", settings)
        .write("project/src/test/resources/META-INF/services/org.junit.jupiter.api.extension.Extension", "p.T");
    for folder in ["project", "project/src/test", "project/src/test/java"] {
        passes(&desk, 3, &format!("--tests {folder}"));
    }
}

#[test]
fn the_junit_5_that_runs_is_whole_and_of_one_release() {
    let desk = Desk::new();
    for (brought, jupiter, platform) in [
        (&["org.junit.jupiter:junit-jupiter:6.0.1"][..], "6.0.1", "6.0.1"),
        (&["org.junit.jupiter:junit-jupiter-engine:5.10.2"], "5.10.2", "1.10.2"),
        (&["org.mockito:mockito-junit-jupiter:5.20.0"], "5.14.5", "1.14.5"),
    ] {
        let test = format!(
            r#"static String of(String name) throws Exception {{ return Class.forName(name).getPackage().getImplementationVersion(); }}
            @ParameterizedTest @ValueSource(ints = 1) void a(int n) throws Exception {{
                assertEquals(n, S.one());
                for (String part : List.of("api.Test", "params.ParameterizedTest", "engine.JupiterTestEngine")) {{ assertEquals("{jupiter}", of("org.junit.jupiter." + part)); }}
                for (String part : List.of("commons.JUnitException", "launcher.Launcher")) {{ assertEquals("{platform}", of("org.junit.platform." + part)); }} }}"#
        );
        desk.write("tests/T.java", format!("{JUPITER} class T {{ {test} }}"));
        passes(&desk, 1, &with_libraries(&desk, brought));
    }
}

#[test]
fn a_suite_gets_its_junit_4_and_its_hamcrest_under_their_own_names() {
    let desk = Desk::new();
    let test = r#"@Test(timeout = 60000) public void a() {
        assertEquals("4.12", junit.runner.Version.id());
        org.hamcrest.MatcherAssert.assertThat(Arrays.asList(S.one()), org.hamcrest.Matchers.containsInRelativeOrder(1));
        assertTrue(System.getProperty("java.class.path").contains("/objenesis-3.3.jar")); }"#;
    let libraries = ["junit:junit:4.12", "org.hamcrest:hamcrest:2.2", "org.objenesis:objenesis:3.3"];
    let measured = passes(desk.class("T", test), 1, &with_libraries(&desk, &libraries));
    assert_has(&measured["details"]["warnings"].to_string(), "hamcrest-2.2.jar hides");
    assert_has(&measured["details"]["warnings"].to_string(), "other class(es) of hamcrest-core-1.3.jar, such as org.");
}

#[test]
fn a_rounds_jars_keep_their_names_too() {
    let desk = Desk::new();
    let test =
        r#"@Test public void a() { assertTrue(System.getProperty("java.class.path").contains("/my-agent-1.jar")); }"#;
    Command::new("jar")
        .args(["cf", "my-agent-1.jar", "tests"])
        .current_dir(desk.class("T", test).path(""))
        .assert()
        .success();
    desk.round(60, &[], "  - {name: t, builtin: replay, path: tests, classpath: [my-agent-1.jar]}");
    desk.joust("run round.yaml --out out");
    assert_eq!(counts(&desk.record("t")["assessment"])[2..4], [1, 0]);
}

#[test]
fn a_runner_may_name_its_rows_as_it_likes() {
    let desk = Desk::new();
    let tests = r#"@RunWith(junitparams.JUnitParamsRunner.class) public class T {
        @Test @junitparams.Parameters({"0", "1"}) @junitparams.naming.TestCaseName("bad is not {0}")
        public void good(int n) { assertEquals(n, n * S.one()); }
        @Test @junitparams.Parameters({"0", "1"}) @junitparams.naming.TestCaseName("good is {0}")
        public void bad(int n) { assertEquals(0, n); }
        @Test public void plain() {} }"#;
    let arguments = with_libraries(&desk, &["pl.pragmatists:JUnitParams:1.1.1"]);
    let measured = desk.subject(ONE).source("T", tests).json(&format!("measure --subject s.yaml {arguments}"));
    assert_eq!(counts(&measured), [1, 0, 3, 1, 1, 1], "{}", measured["details"]);
    assert_eq!(measured["details"]["broken"][0]["method"], "bad");
}

#[test]
fn junit_5_decides_what_runs_and_what_cannot_gets_a_warning() {
    let desk = Desk::new();
    let base = "public abstract class Base { @Test void inherited() { assertEquals(1, S.n1()); } @Test public void replaced() { fail(); } }";
    let heir = "class T extends base.Base { public void replaced() {} @Test private void hidden() {} @Test static void shared() {}
        @Test int answers() { return 1; } class Inner { @Test void lost() {} } }";
    desk.subject(&numbers(1))
        .write("tests/base/Base.java", format!("package base; {JUPITER} {base}"))
        .write("tests/p/T.java", format!("package p; {JUPITER} {heir}"));
    let measured = desk.json("measure --subject s.yaml --tests tests");
    assert_eq!(counts(&measured), [1, 0, 1, 0, 1, 1], "{}", measured["details"]);
    assert_eq!(
        items(&measured["details"]["warnings"]),
        [
            "p.T#hidden, which is private",
            "p.T#shared, which is static",
            "p.T#answers, which has the wrong return type",
            "p.T$Inner#lost, which lies in an inner class without @Nested"
        ]
    );
    assert_has(&desk.fails(0, "measure --subject s.yaml --tests tests"), "some tests cannot run, such as p.T#hidden");
}
