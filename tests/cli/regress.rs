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
    assert_eq!(outcome(&desk, 0, "old moved"), json!({"api": [], "tested": [], "untested": {}}));
    tool(&desk, "@Test public void t() { assertEquals(1, new Sum().next(0)); }");
    let found = outcome(&desk, 0, "old new --tools t");
    assert_eq!(json!([found["tested"][0]["tests"], found["tested"][0]["differences"]]), json!([1, []]));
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
