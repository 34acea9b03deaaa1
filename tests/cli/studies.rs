//! Parameter sweeps, and tools combined.

use serde_json::{Value, json};

use crate::browser::{Browser, Chromium};
use crate::report_page::MISPLACED_LABELS;
use crate::support::{Desk, TILL, assert_has, items};

/// Its branches are 4 on line 4, and on line 5 the 3 of a switch on strings, which JaCoCo filters.
const SUBJECT: &str = "public static int both(int a, int b) { if (a > 0 && b > 0) return 1; return 2; }
public static int word(String w) { switch (w) { case \"a\": case \"b\": return 3; case \"c\": return 4; default: return 5; } }
public static int unused() { return 6; }";

fn round(desk: &Desk, subject: &str, tools: &str) {
    desk.write("round.yaml", format!("budgets: [20]\nruns: 1\nsubjects: [{subject:?}]\ntools:\n{tools}"));
}

#[test]
fn variants_are_compared_and_their_suites_combined() {
    let desk = Desk::new();
    let write = r#"echo "public class T { @org.junit.Test public void t() { $1; } }" > temp/testcases/T.java; pwd"#;
    desk.subject(SUBJECT).script("gen/gen", &format!("#!/bin/sh\n{write}"));
    round(
        &desk,
        "s.yaml",
        r#"- path: gen
  command: ./gen {param.call}
  sweep:
    grid:
      call:
      - shop.S.both(0, 0); shop.S.word("a")
      - shop.S.both(1, 0); shop.S.word("b"); shop.S.word("z")
      - org.junit.Assert.assertEquals(2, shop.S.both(0, 0))"#,
    );
    desk.joust("run round.yaml --out out");

    let sweep = &desk.json("sweep out")["sweeps"][0];
    assert_eq!(sweep["sensitive"][0]["raw"], json!({"worst": 1.0, "median": 2.0, "best": 4.0, "default": 2.0}));
    assert_eq!((&sweep["variants"][1]["name"], &sweep["variants"][1]["place"]), (&sweep["default"], &json!(2)));
    let default = sweep["default"].as_str().unwrap();
    assert_has(&desk.read(&format!("out/trials/{default}/S/20s/1/tool.log")), "/home/gen\n");
    assert_has(&desk.joust("sweep out"), "needs two runs");
    assert_has(&desk.fails(2, &format!("sweep out --tools {default}")), "one default, and another variant");

    // Counts by line would give 4 or 7 branches, and not 5.
    let union = &desk.json("combine out")["subjects"][0];
    assert_eq!((&union["together"]["branches"], &union["total"]["branches"]), (&json!(5), &json!(7)));
    let parts =
        |tool: &Value| ["/own/branches", "/alone/branches", "/alone/mutants"].map(|at| tool.pointer(at).cloned());
    let mut tools: Vec<_> = items(&union["tools"]).iter().map(|tool| json!(parts(tool)).to_string()).collect();
    tools.sort();
    assert_eq!(tools, ["[1,0,1]", "[2,0,0]", "[4,3,0]"]);
    let missed = json!([{"line": 4, "missed": 1, "total": 4}, {"line": 5, "missed": 1, "total": 3}]);
    assert_eq!(union["missed_branches"], missed);
    assert_eq!(items(&union["unreached_mutants"]).iter().map(|it| &it["line"]).collect::<Vec<_>>(), [4, 5, 6]);
    assert_has(&desk.fails(2, "combine out out"), "name each round once");

    desk.joust("report out --out report.html");
    let mut page = Chromium::start();
    page.open(&desk.path("report.html"), "");
    assert_eq!(page.strings(MISPLACED_LABELS), [""; 0]);
    for part in ["gen at 20 s: relative coverage", "branches not taken"] {
        assert_has(&desk.read("report.html"), part);
    }
}

#[test]
fn parameters_reach_wrappers_and_built_in_tools() {
    let desk = Desk::new();
    desk.tool("own", "", "echo \"$JOUST_PARAMS: $JOUST_PARAM_MAX_DEPTH $JOUST_PARAM_RATE\" >&2");
    round(
        &desk,
        TILL,
        "- {path: own, sweep: {grid: {rate: [0.50, true], max-depth: [3]}}}
- {builtin: random, sweep: {grid: {tests: [2, 3]}}}",
    );
    desk.joust("generate round.yaml --out out");
    assert_has(&desk.read(&format!("{}/tool.log", desk.trial("own+3+0.50"))), "max-depth rate: 3 0.50");
    let suite = std::fs::read_dir(desk.path(&format!("{}/suite/shop", desk.trial("random+3")))).unwrap();
    let text: String = suite.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert_eq!(text.matches("public void test").count(), 3, "{text}");
    assert_has(&desk.fails(2, "combine out"), "run `joust assess` first");
}

#[test]
fn a_bad_sweep_is_refused_with_its_place() {
    let desk = Desk::new();
    let huge = ["a", "b", "c", "d", "e"].map(|name| format!("{name}: [1, 2, 3, 4, 5, 6, 7]")).join(", ");
    for (entry, expected) in [
        ("command: x, sweep: {grid: {a: []}}", "a has no values"),
        ("command: x, sweep: {grid: {a: [1, 1]}}", "a has a value twice"),
        ("command: x, sweep: {grid: {a: [1]}}", "that makes 1 variant(s)"),
        (&format!("command: x, sweep: {{grid: {{{huge}}}}}"), "that makes 16807 variant(s)"),
        ("command: x, sweep: {grid: {a b: [1, 2]}}", "cannot name a parameter"),
        ("command: x, sweep: {grid: {a-b: [1, 2], a_b: [1]}}", "would both be JOUST_PARAM_A_B"),
        ("command: x, sweep: {grid: {a: [1, 2]}, default: {a: 3}}", "a is never 3"),
        ("command: x, sweep: {grid: {a: [1, 2]}, default: {b: 1}}", "b is not in the grid"),
        ("command: 'x {param.b}', sweep: {grid: {a: [1, 2]}}", "{param.b} has no values"),
        ("builtin: guided, sweep: {grid: {a: [1, 2]}}", "its only one is `tests`"),
        ("builtin: guided, sweep: {grid: {tests: [1, -1]}}", "tests cannot be \"-1\""),
    ] {
        round(&desk, TILL, &format!("- {{name: t, {entry}}}"));
        let message = desk.fails(2, "run round.yaml --dry-run");
        assert_has(&message, expected);
        assert_has(&message, "round.yaml:5");
    }
}
