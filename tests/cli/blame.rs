//! A failure counts for a mutant or the fault only if it is the change's.

use serde_json::Value;

use crate::engines::{NOT_PLAIN, ONE};
use crate::support::{Desk, assert_has};

const OLD: &str = "package shop; public class S { public static int one() { return 1; } }";

/// A desk whose buggy version lacks `two`, and is otherwise the same.
fn with_buggy_version() -> Desk {
    let desk = Desk::new();
    desk.subject(&format!("{ONE}\npublic static int two() {{ return 2; }}")).write("old/shop/S.java", OLD);
    desk.write("s.yaml", desk.read("s.yaml") + "buggy: {sources: old}");
    desk
}

/// Measures a test that does `before`, and then fails if `condition` holds of `run`, the number of times that it has
/// been run in any JVM. It counts in a file that no sandbox and no copy hides.
fn measure_flaky(desk: &Desk, before: &str, condition: &str, flag: &str) -> Value {
    let counter = desk.write("counter", "").path("counter");
    let tests = format!(
        r#"@Test public void flaky() throws Exception {{
            {before}
            try (java.io.OutputStream out = new java.io.FileOutputStream({counter:?}, true)) {{ out.write(0); }}
            long run = new java.io.File({counter:?}).length();
            assertFalse("run " + run, {condition}); }}
        @Test public void sound() {{ S.one(); }}"#
    );
    desk.class("T", &tests).json(&format!("measure --subject s.yaml --tests tests --no-sandbox{flag}"))
}

#[test]
fn a_test_that_turns_flaky_after_the_five_runs_kills_nothing() {
    let desk = Desk::new();
    desk.subject(ONE);
    // The sixth run has the placebo, the seventh finds what the suite reaches, and the eighth has the mutant.
    for (before, condition, check) in [
        ("", "run == 8", "unused"),
        ("S.one();", "run == 8", "not_repeated"),
        ("S.one();", "run >= 8", "fails_in_control"),
    ] {
        let reference = measure_flaky(&desk, before, condition, " --reference");
        assert_eq!(reference["details"]["flaky"][0]["check"], check);
        let default = measure_flaky(&desk, before, condition, "");
        for measured in [&default, &reference] {
            let figures =
                [&measured["mutants"]["killed"], &measured["tests"]["broken"], &measured["mutants"]["covered"]];
            assert_eq!(figures, [0, 0, 1], "{check}: {}", measured["details"]);
        }
        assert!(before.is_empty() || default["details"]["flaky"][0]["check"] == check, "{}", default["details"]);
    }
}

#[test]
fn the_search_goes_on_past_a_flaky_test() {
    let desk = Desk::new();
    desk.subject(ONE).class("U", "@Test public void kills() { assertEquals(1, S.one()); }");
    for flag in ["", " --reference"] {
        let measured = measure_flaky(&desk, "S.one();", "run == 8", flag);
        assert_eq!(measured["tests"]["flaky"], 1);
        assert_eq!(measured["details"]["mutants"][0]["killer"], "U#kills");
    }
}

#[test]
fn a_flaky_test_reveals_no_fault() {
    let desk = with_buggy_version();
    for (before, condition, check) in [
        ("", "run == 7 || run == 9", "unused"),
        ("S.one();", "run == 7", "not_repeated"),
        ("S.one();", "run >= 7", "fails_in_control"),
    ] {
        let measured = measure_flaky(&desk, before, condition, "");
        assert_eq!(measured["fault_found"], false, "{check}");
        assert_eq!(measured["details"]["flaky"][0]["check"], check);
    }
}

#[test]
fn a_missing_member_reveals_nothing_however_it_is_met() {
    let desk = with_buggy_version();
    for body in [
        "int n = 0; try { n = S.two(); } catch (Throwable missing) {} assertEquals(2, n);",
        r#"assertEquals(2, S.class.getMethod("two").invoke(null));"#,
        r#"boolean there = true; try { S.class.getMethod("two"); } catch (Exception e) { there = false; } assertTrue(there);"#,
        "assertEquals(2, S.class.getDeclaredMethods().length);",
        "int[] n = {0}; Thread other = new Thread(() -> n[0] = S.two()); other.start(); other.join(); assertEquals(2, n[0]);",
    ] {
        desk.class("T", &format!("{NOT_PLAIN} @Test public void a() throws Exception {{ {body} }}"));
        let measured = desk.json("measure --subject s.yaml --tests tests");
        assert_eq!(measured["fault_found"], false, "{body}");
        assert_eq!(measured["tests"]["flaky"], 0, "{}", measured["details"]["flaky"]);
        assert_eq!(measured["details"]["unlinked"][0]["method"], "a", "{body}");
    }
}

#[test]
fn the_leaderboard_warns_of_tests_found_flaky() {
    let desk = Desk::new();
    let counter = desk.write("counter", "").path("counter");
    let test = format!(
        r#"@Test public void a() throws Exception {{
            new Till().total();
            try (java.io.OutputStream out = new java.io.FileOutputStream({counter:?}, true)) {{ out.write(0); }}
            assertNotEquals(7, new java.io.File({counter:?}).length()); }}"#
    );
    desk.class("T", &test)
        .tool("t", "", "cp T.java temp/testcases")
        .write("t/T.java", desk.read("tests/T.java"))
        .round(60, &["t"], "");
    let board = desk.json("run round.yaml --out out --no-sandbox");
    assert_has(&board["warnings"].to_string(), "1 test was found flaky after the five runs, in 1 trial");
    assert_eq!(desk.record("t")["assessment"]["fault_found"], false);
}

#[test]
fn a_test_that_reads_a_changed_constant_has_each_versions_own_value() {
    let desk = Desk::new();
    desk.subject("public static final int MAX = 5;\npublic static int max() { return MAX; }");
    desk.write("old/shop/S.java", desk.read("src/shop/S.java").replace('5', "4"));
    desk.write("s.yaml", desk.read("s.yaml") + "buggy: {sources: old}");
    desk.class(
        "T",
        "@Test public void a() { assertEquals(5, S.MAX); } @Test public void b() { assertEquals(S.MAX, S.max()); }",
    );
    for task in ["regression", "reveal"] {
        let revealing =
            &desk.json(&format!("measure --subject s.yaml --tests tests --task {task}"))["details"]["revealing"];
        assert_eq!((&revealing[0]["method"], &revealing[1]), (&"a".into(), &Value::Null), "{task}");
    }
}
