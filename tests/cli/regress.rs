//! `joust regress`.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};

use crate::support::{Desk, assert_has, items};

const USER: (&str, &str) = ("User", "public static int doubled(int n) { return 2 * new Sum().next(n); }");
const OLD: &str = "public int next(int n) { return n + 1; } public int same(int n) { return n * 3; }";

fn build(desk: &Desk, name: &str, classes: &[(&str, &str)]) {
    for (class, members) in classes {
        desk.write(&format!("{name}-src/{class}.java"), format!("package p; public class {class} {{ {members} }}"));
    }
    let javac = format!("javac -g -d {name} {name}-src/*.java");
    Command::new("sh").args(["-c", &javac]).current_dir(desk.path("")).assert().success();
}

/// A tool that writes these tests, whatever the class.
fn tool(desk: &Desk, tests: &str) {
    desk.class("T", tests)
        .tool("t", "", "cp *.java temp/testcases")
        .write("t/T.java", desk.read("tests/T.java").replace("shop", "p"));
}

fn outcome(desk: &Desk, code: i32, arguments: &str) -> Value {
    let command = format!("regress {arguments} --json");
    serde_json::from_slice(&desk.command(&command).assert().code(code).get_output().stdout).unwrap()
}

#[test]
fn a_change_of_behaviour_is_shown_by_its_smallest_test_and_apart_from_the_api() {
    let desk = Desk::new();
    let new = OLD.replace("n + 1", "n + 2") + "public long added;";
    build(&desk, "old", &[("Sum", &format!("{OLD} public int gone() {{ return 1; }}")), USER]);
    build(&desk, "new", &[("Sum", &new), USER]);
    tool(
        &desk,
        "@Test public void long1() { assertEquals(3, new Sum().same(1)); assertEquals(2, new Sum().next(1)); }
        @Test public void short1() {
            assertEquals(1, new Sum().next(0));
        }
        @Test public void flaky() { assertEquals(0, System.nanoTime()); }
        @Test public void holds() { assertEquals(3, new Sum().same(1)); }
        @Test public void api() { new Sum().gone(); }",
    );
    let found = outcome(&desk, 1, "old new --tools t --out kept");
    let change = |member: &str, removed: bool| json!({"class": "p.Sum", "member": member, "removed": removed});
    assert_eq!(found["api"], json!([change("public int gone()", true), change("public long added", false)]));
    let [class] = items(&found["tested"]) else { panic!("{found}") };
    let [difference] = items(&class["differences"]) else { panic!("{found}") };
    assert_eq!(
        json!([difference["test"], difference["tests"], difference["methods"]]),
        json!(["T#short1", 2, ["next"]])
    );
    assert_eq!(class["unlinked"].as_object().unwrap().values().collect::<Vec<_>>(), [1]);

    let printed = desk.command("regress old new --tools t --out kept").assert().code(1).get_output().stdout.clone();
    insta::assert_snapshot!(String::from_utf8(printed).unwrap());
}

#[test]
fn the_users_of_a_changed_class_are_tested_on_request() {
    let desk = Desk::new();
    build(&desk, "old", &[("Sum", OLD), USER]);
    build(&desk, "new", &[("Sum", &OLD.replace("n + 1", "n + 2")), USER]);
    assert_eq!(outcome(&desk, 0, "old new --classes User")["tested"], json!([]));
    let found = outcome(&desk, 1, "old new --classes User --users --budget 3");
    assert_eq!(found["tested"][0]["differences"][0]["methods"], json!(["doubled"]));
    assert_has(&desk.fails(2, "regress old new --classes Usr"), "neither version has a class \"Usr\"");
}

#[test]
fn a_build_that_keeps_its_behaviour_passes() {
    let desk = Desk::new();
    build(&desk, "old", &[("Sum", OLD)]);
    build(&desk, "moved", &[("Sum", &format!("\n\n{OLD}"))]);
    build(&desk, "new", &[("Sum", &(OLD.replace("n + 1", "1 + n") + "public void added() {}"))]);
    assert_eq!(outcome(&desk, 0, "old moved"), json!({"api": [], "tested": [], "unloadable": {}, "untested": {}}));
    tool(&desk, "@Test public void t() { assertEquals(1, new Sum().next(0)); }");
    let found = outcome(&desk, 0, "old new --tools t");
    assert_eq!(json!([found["tested"][0]["tests"], found["tested"][0]["differences"]]), json!([1, []]));
}

#[test]
fn whatever_breaks_a_compiled_caller_is_a_removal() {
    let desk = Desk::new();
    let versions = [
        "class Hidden { public void handed() {} } interface I {}
        public class K extends Hidden implements I { public static final int MAX = 1; public static void moved() {}
            public static class Made {} public interface Inner { void m(); } }",
        "class Hidden {} interface I { static void moved() {} }
        public class K extends Hidden implements I { public static final int MAX = 2;
            public abstract static class Made {} protected interface Inner { void m(); } }",
    ];
    for (name, text) in ["old", "new"].into_iter().zip(versions) {
        desk.write(&format!("{name}-src/K.java"), format!("package p; {text}"));
        build(&desk, name, &[]);
    }
    desk.write("new/p/._K.class", "what macOS leaves");
    let found = outcome(&desk, 1, "old new --classes K --budget 1");
    let removed = items(&found["api"]).iter().filter(|it| it["removed"] == true).map(|it| &it["member"]);
    let members = [
        "public static int MAX = 1",
        "public static void moved()",
        "public void handed()",
        "public void m()",
        "public new()",
    ];
    assert_eq!(removed.collect::<Vec<_>>(), members);
    desk.write("new/p/Bad.class", "cut");
    assert_has(&desk.fails(2, "regress old new"), "new holds \"p/Bad.class\", which is damaged");
    assert_has(&desk.fails(2, "regress old new --classpath no.jar"), "--classpath: no.jar is not there");
}

#[test]
fn a_class_that_no_longer_loads_has_changed_its_behaviour() {
    let desk = Desk::new();
    build(&desk, "old", &[("Sum", OLD)]);
    build(&desk, "new", &[("Sum", &format!("{OLD} static int n = Integer.parseInt(\"x\");"))]);
    assert_has(outcome(&desk, 1, "old new")["unloadable"]["p.Sum"].as_str().unwrap(), "NumberFormatException");
}

#[test]
fn the_default_tool_looks_into_arrays_and_a_kept_folder_follows_the_new_version() {
    let desk = Desk::new();
    let pair = |second: &str| format!("public static int[] pair(int n) {{ return new int[] {{n, {second}}}; }}");
    build(&desk, "old", &[("Pairs", &pair("n + 1"))]);
    for (second, code) in [("n + 2", 1), ("1 + n", 0)] {
        build(&desk, "new", &[("Pairs", &pair(second))]);
        assert_eq!(outcome(&desk, code, "old new --budget 2 --out kept --update")["tested"][0]["class"], "p.Pairs");
    }
}

#[test]
fn a_new_version_that_no_test_can_run_on_does_not_pass() {
    let desk = Desk::new();
    build(&desk, "old", &[("Sum", OLD)]);
    build(
        &desk,
        "new",
        &[("Sum", &OLD.replace("n + 1", "Lost.next(n)")), ("Lost", "static int next(int n) { return n; }")],
    );
    std::fs::remove_file(desk.path("new/p/Lost.class")).unwrap();
    tool(&desk, "@Test public void t() { assertEquals(1, new Sum().next(0)); }");
    desk.write("t/U.java", "package p; public class U { @org.junit.Test public void uncompilable() { lost(); } }");
    assert_has(&desk.fails(3, "regress old new --tools t"), "no test can run on the new version");
}

#[test]
fn a_class_without_mutants_is_tested_too() {
    let desk = Desk::new();
    for (version, word) in [("old", "a"), ("new", "b")] {
        build(&desk, version, &[("Box", &format!("public String word; public Box() {{ word = \"{word}\"; }}"))]);
    }
    tool(&desk, "@Test public void word() { assertEquals(\"a\", new Box().word); }");
    assert_eq!(outcome(&desk, 1, "old new --tools t")["tested"][0]["differences"][0]["test"], "T#word");
}
