//! `joust-test` and `JOUST_PROMPT`, as a tool has them.

use crate::python::fare_desk;
use crate::support::{Desk, assert_has, score};

const TRY: &str = "try() { joust-test >&2; echo \"exit $?\" >&2; }";

#[test]
fn a_tool_learns_of_errors_failures_and_missed_lines_once_its_time_runs() {
    let desk = Desk::new();
    let steps = "cat \"$JOUST_PROMPT\" >&2; try; cp Bad.java Half.java temp/testcases; echo 7 >made.txt; try; \
                 rm temp/testcases/*; win; try";
    desk.tool("t", &format!("{TRY}; try; cat \"$JOUST_PROMPT\""), steps)
        .write("t/Bad.java", "class Bad {\n int x = y; }");
    desk.write(
        "t/Half.java",
        r#"import org.junit.*; public class Half {
            @Test public void reads() { Assert.assertEquals(2, new java.io.File("made.txt").length()); new shop.Till().isOpen(); }
            @Test public void wrong() { Assert.assertEquals(1, new shop.Till().total()); } }"#,
    );
    let board = desk.round(120, &["t"], "").json("run round.yaml --out out");
    let log = desk.log("t");
    for part in [
        "joust-test works only once the tool has been told its class\nexit 1\ncat: /joust/task/prompt.md: No such file",
        "Write JUnit 4 tests for the Java class shop.Till.\n\n- Its source is /subject/sources/shop/Till.java.",
        "You have 120 seconds",
        "Bad.java does not compile: line 2: cannot find symbol",
        "Half#wrong fails: java.lang.AssertionError: expected:<1> but was:<0>",
        "1 of 2 tests pass.\nLines: 2 of 6 covered. Missed: 7-15\nBranches: 1 of 4 covered. Partly covered lines: 19 (1 of 2)",
        "2 of 2 tests pass.\nLines: 6 of 6 covered.\nBranches: 4 of 4 covered.\nexit 0",
    ] {
        assert_has(&log, part);
    }
    assert_eq!((log.matches("exit 1").count(), score(&board, "t")), (3, 11.0), "{log}");
}

#[test]
fn its_tests_see_no_mutant_and_no_other_version_and_a_round_can_replace_the_prompt() {
    let desk = fare_desk();
    desk.write("mine.md", "\u{feff}Test {class} with {framework} in {budget} s.\r\n");
    desk.write(
        "t/test_look.py",
        r#"import pathlib
from shop.fare import fare
def test_child():
    assert fare(3) == 5
def test_look():
    files = [it for top in ("/joust", "/subject") for it in pathlib.Path(top).rglob("*") if "site-packages" not in str(it)]
    named = [str(it) for it in files if any(word in str(it) for word in ("mutant", "buggy", "placebo", "difference"))]
    sources = [it.read_text().splitlines()[1] for it in pathlib.Path("/subject").rglob("fare.py")]
    raise Exception(named, sources)
"#,
    );
    let line = r#"sh -c 'cat $0; cp test_look.py $1; joust-test; true' {prompt} {out}"#;
    let round = format!(
        "budgets: [120]\nruns: 1\nsubjects: [s.yaml]\nprompt: mine.md\ntools: [{{path: t, command: \"{line}\"}}]"
    );
    desk.write("round.yaml", round).joust("generate round.yaml --out out");
    let log = desk.log("t");
    assert_has(&log, "Test shop.fare with pytest in 120 s.\n");
    assert_has(&log, "([], ['    if age < 12:'])");
    assert_has(&log, "1 of 2 tests pass.\nLines: 3 of 4 covered. Missed: 4\n");

    desk.write("mine.md", "Test {clas}.");
    let said = desk.fails(2, "generate round.yaml --out out");
    ["tool t has changed (prompt)", "{clas} is no placeholder"].iter().for_each(|part| assert_has(&said, part));
}
