//! The task `reveal`, in both languages.

use std::fs;
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};
use subjects::Trigger;

use crate::fake_service::{FakeService, says};
use crate::llm::answer;
use crate::python::{FARE, desk_with};
use crate::support::{ADDS, Desk, FIXTURES, assert_has, items, score};

const FREE: &str = "@Test public void free() { Till t = new Till(); t.add(50); assertTrue(t.shipsFree()); }";
const NOT_FREE: &str = "@Test public void notFree() { Till t = new Till(); t.add(50); assertFalse(t.shipsFree()); }";

/// The till, whose fix has brought a source, a nested class and a comment. Each of those has the word `Mended`.
pub fn till_with_issue() -> Desk {
    let desk = Desk::new();
    let [buggy, fixed] =
        ["buggy", "fixed"].map(|it| fs::read_to_string(format!("{FIXTURES}/{it}/shop/Till.java")).unwrap());
    let more = "class Till { /* Mended */ static class MendedInside { MendedHelper helper; } static class Old {}";
    desk.write("fixed/shop/Till.java", fixed.replace("class Till {", more));
    desk.write("fixed/shop/MendedHelper.java", "package shop; class MendedHelper {}");
    desk.write("buggy/shop/Till.java", buggy.replace("class Till {", "class Till { static class Old {}"));
    desk.write("trigger/MendedTest.java", "class MendedTest {}")
        .write("data/Till.java", "Mended")
        .write("data/prices.txt", "5");
    desk.write("issue.md", "\u{feff}Fifty <b>cents</b> do not ship {out} free.\r\n");
    let versions = "fixed: {sources: fixed}\nbuggy: {sources: buggy}";
    desk.write(
        "s.yaml",
        format!("id: Till\nclass: shop.Till\n{versions}\nissue: issue.md\ntrigger: trigger\nworkdir: data"),
    );
    desk
}

/// Writes a stored suite of one class.
pub fn suite(desk: &Desk, name: &str, members: &str) {
    desk.write(&format!("{name}/T.java"), desk.class("T", members).read("tests/T.java"));
}

fn transitions(measured: &Value) -> Vec<String> {
    let describe = |it: &Value| format!("{} {}", it["method"].as_str().unwrap(), it["transition"].as_str().unwrap());
    items(&measured["details"]["transitions"]["tests"]).iter().map(describe).collect()
}

#[test]
fn each_java_test_gets_its_results_on_both_versions() {
    let desk = till_with_issue();
    // It fails on just the code that its author has seen.
    let knows_code = r#"@Test public void knows() throws Exception {
        byte[] code = Till.class.getResourceAsStream("Till.class").readAllBytes();
        new Till();
        assertFalse(!new String(code, "ISO-8859-1").contains("isOpen") && code.length == LENGTH); }"#;
    let javac = ["-g", "-d", "classes", "buggy/shop/Till.java"];
    Command::new("javac").args(javac).current_dir(desk.path("")).assert().success();
    let length = desk.path("classes/shop/Till.class").metadata().unwrap().len().to_string();
    let others = "@Test public void never() { fail(); } @Test public void open() { new Till().isOpen(); }";
    desk.class("T", &format!("{ADDS} {FREE} {NOT_FREE} {others} {}", knows_code.replace("LENGTH", &length)));
    let measured = desk.json("measure --subject s.yaml --tests tests --task reveal");
    let expected = [
        "adds pass_to_pass",
        "free fail_to_pass",
        "knows code_bound",
        "never fail_to_fail",
        "notFree pass_to_fail",
        "open unlinked",
    ];
    assert_eq!(transitions(&measured), expected);
    assert_eq!(
        (&measured["resolved"], &measured["revealing_tests"], &measured["mutants"]["total"]),
        (&json!(false), &json!(1), &json!(0))
    );
    assert_eq!(measured["details"]["transitions"]["changed_lines_covered"], json!([3, 15, 19]));
}

#[test]
fn each_python_test_gets_its_results_on_both_versions() {
    let buggy = FARE.replace("age < 12", "(\n        age <= 12\n    )");
    let desk = desk_with(&(buggy.replace("<=", "<") + "def new(): pass\n"), Some(&buggy));
    let tests = "import inspect, shop.fare as m\n\
        def test_a(): assert m.fare(12) == 10\ndef test_b(): assert m.fare(3) == 5\n\
        def test_c(): assert m.fare(12) == 7\ndef test_d(): assert m.fare(12) == 5\ndef test_e(): m.new()\n\
        def test_f(): assert '(\\n        age <= 12' not in inspect.getsource(m)\n";
    let measured = desk.write("tests/test_t.py", tests).json("measure --subject s.yaml --tests tests --task REVEAL");
    let expected =
        ["a fail_to_pass", "b pass_to_pass", "c fail_to_fail", "d pass_to_fail", "e unlinked", "f code_bound"];
    assert_eq!(transitions(&measured), expected.map(|it| format!("test_{it}")));
    assert_eq!(measured["details"]["transitions"]["changed_lines"], json!([2, 7]));
    assert_has(&desk.joust("measure --subject s.yaml --tests tests --task reveal"), "resolved  no");
}

#[test]
fn a_round_scores_only_a_clean_suite_and_is_never_pooled_with_another_task() {
    let desk = till_with_issue();
    let suites = [
        ("good", FREE.into()),
        ("blind", ADDS.into()),
        ("old", NOT_FREE.into()),
        ("loud", format!("{FREE} @Test public void x() {{ fail(); }}")),
    ];
    suites.iter().for_each(|(name, members)| suite(&desk, name, members));
    let tools = suites.map(|(name, _)| format!("{{builtin: replay, name: {name}, path: {name}}}")).join(", ");
    desk.write("round.yaml", format!("task: reveal\nsubjects: [s.yaml]\ntools: [{tools}]\n"));
    for shard in [1, 2] {
        desk.joust(&format!("run round.yaml --out part{shard} --shard {shard}/2"));
    }
    desk.joust("merge part1 part2 --out out");
    let board = desk.json("score out");
    assert_eq!(["good", "blind", "old", "loud"].map(|tool| score(&board, tool)), [1.0, 0.0, 0.0, 0.0]);
    let of = |tool: &str, key: &str| {
        items(&board["resolution"]["tools"]).iter().find(|it| it["name"] == tool).unwrap()[key].clone()
    };
    assert_eq!(
        [of("good", "resolved"), of("loud", "false_alarms"), of("old", "pass_to_fail"), of("old", "false_alarms")],
        [1.0, 1.0, 1.0, 0.0]
    );
    assert_eq!(
        (&board["warnings"], &desk.json("score out/transcript.csv")["resolution"]),
        (&json!([]), &board["resolution"])
    );
    assert_has(&desk.joust("score out"), "Task reveal. Rules reveal");
    assert_eq!(desk.json("verify out --all")["differences"], json!([]));
    desk.joust("export out --out data --tools good");
    assert_has(&desk.read("data/trials.csv"), ",resolved,fail_to_pass,");

    desk.write("r.yaml", "mutants: 4")
        .write("round.yaml", "task: reveal\nrules: r.yaml\nsubjects: [s.yaml]\ntools: [{builtin: replay, path: good}]");
    assert!(score(&desk.json("run round.yaml --out weighed"), "replay") > 2.0);
    desk.write("round.yaml", "subjects: [s.yaml]\ntools: [{builtin: replay, path: good}]");
    assert_has(&desk.fails(2, "run round.yaml --out weighed"), "(task)");
    desk.joust("run round.yaml --out usual");
    ["out", "out/transcript.csv"]
        .iter()
        .for_each(|it| assert_has(&desk.fails(2, &format!("score usual {it}")), "score each task by itself"));
}

/// Lists each file of its sandbox that has one of the words in `words`, also within archives. The tool's own are left out.
const SEARCH: &str = r#"
mapfile -t places < <(find / -mindepth 1 -maxdepth 1 ! -name proc ! -name sys ! -name dev ! -name usr ! -type l)
find "${places[@]}" /proc/1/exe -name 'jdk*' -prune -o \( -type f -o -path /proc/1/exe \) ! -name words -print0 2>/dev/null | /usr/bin/python3 -c '
import sys, zipfile
words = [word[::-1].encode() for word in open("words").read().splitlines()]
for name in sys.stdin.read().split("\0")[:-1]:
    try: texts = [name.encode(), open(name, "rb").read()]
    except OSError: continue
    if name.endswith((".jar", ".zip", ".whl")): texts += map(zipfile.ZipFile(name).read, zipfile.ZipFile(name).namelist())
    print(*(f"found {word.decode()} in {name}\n" for word in words if any(word in text for text in texts)), sep="", end="")
' >&2
env >&2; cat "$JOUST_PROMPT" >&2"#;

/// What a tool finds of these words, and then its variables and its prompt.
fn searched(desk: &Desk, subject: &str, words: &[&str], more: &str) -> String {
    let backwards = words.iter().map(|word| word.chars().rev().collect::<String>() + "\n");
    desk.tool("spy", "", &format!("{SEARCH}\n{more}")).write("spy/words", backwards.collect::<String>());
    fs::remove_file(desk.path("spy/TillTest.java")).unwrap();
    desk.write(
        "round.yaml",
        format!("task: reveal\nbudgets: [120]\nruns: 1\nsubjects: [{subject}]\ntools: [{{path: spy}}]\n"),
    );
    let _ = fs::remove_dir_all(desk.path("out"));
    desk.joust("generate round.yaml --out out");
    desk.log("spy")
}

fn finds(log: &str, word: &str) -> bool {
    log.contains(&format!("found {word} in "))
}

#[test]
fn a_tool_that_searches_its_sandbox_finds_the_buggy_class_and_nothing_of_the_fix() {
    let desk = till_with_issue();
    suite(&desk, "spy/own", FREE);
    let words = ["Mended", "cents >= 50", "cents > 50", "Till$Old"];
    let log = searched(
        &desk,
        "s.yaml",
        &words,
        "cp own/T.java temp/testcases; joust-test >&2; javap -cp $bin shop.Till >&2; cat prices.txt >&2",
    );
    assert_eq!(words.map(|word| finds(&log, word)), [false, false, true, true], "{log}");
    ["T#free fails", "JOUST_TASK=reveal", "\nFifty <b>cents</b> do not ship {out} free.\n", "shipsFree();\n}\n5"]
        .iter()
        .for_each(|it| assert_has(&log, it));

    desk.write("round.yaml", desk.read("round.yaml") + "issues: false\n")
        .joust("generate round.yaml --out out --update");
    let log = desk.log("spy");
    assert!(log.contains("There is no report") && !log.contains("Fifty") && !log.contains("JOUST_ISSUE"), "{log}");
}

#[test]
fn nor_does_it_find_a_resource_that_only_the_fix_reads() {
    let desk = Desk::new();
    let class =
        |read: &str| format!("package p; public class A {{ public static int a() {{ return {read}.length(); }} }}");
    desk.write("fixed/p/A.java", class(r#""old.txt new.txt""#)).write("buggy/p/A.java", class(r#""old.txt""#));
    desk.write("classes/p/old.txt", "Usual").write("classes/p/new.txt", "Mended");
    let javac = ["-g", "-d", "classes", "fixed/p/A.java"];
    assert!(std::process::Command::new("javac").args(javac).current_dir(desk.path("")).status().unwrap().success());
    desk.write("s.yaml", "id: A\nclass: p.A\nfixed: {sources: fixed, classes: classes}\nbuggy: {sources: buggy}");
    desk.tool("t", "", "grep -rh '^Usual\\|^Mended' /subject >&2");
    desk.write("round.yaml", "task: reveal\nbudgets: [30]\nruns: 1\nsubjects: [s.yaml]\ntools: [{path: t}]");
    desk.joust("generate round.yaml --out out");
    assert_eq!(desk.log("t").trim(), "Usual");
}

#[test]
fn nor_does_it_find_a_bundled_subjects_trigger_or_fixed_release() {
    let desk = Desk::new();
    let words = [
        "class TriggerTest",
        "fix_lines:\u{20}[[",
        "if (lower > str.length())",
        "public static String abbreviate(String str, int lower",
    ];
    let log = searched(&desk, "Lang-45", &words, "");
    assert_eq!(words.map(|word| finds(&log, word)), [false, false, false, true], "{log}");

    let python = desk_with(&format!("from . import mended\n{FARE}"), Some(&FARE.replace('<', "<=")));
    python.write("fixed/shop/mended.py", "Mended = 1").write("fixed/shop/test_fare.py", "def test_Mended(): pass");
    let words = ["Mended", "mended.py", "age < 12", "age <= 12"];
    let log = searched(&python, "s.yaml", &words, "");
    assert_eq!(words.map(|word| finds(&log, word)), [false, false, false, true], "{log}");
}

#[test]
fn llm_keeps_the_test_that_fails_and_asks_again_if_none_does() {
    let java = |request: &_, is_first| says(request, &answer(if is_first { ADDS } else { FREE }));
    let python = |request: &_, is_first| {
        says(
            request,
            &format!(
                "```python\nfrom shop.fare import fare\ndef test_a(): assert fare({}) == 10\n```",
                if is_first { 40 } else { 12 }
            ),
        )
    };
    let service = FakeService::start(move |request| {
        let is_first = request.body["messages"].as_array().unwrap().len() == 1;
        if request.body.to_string().contains("pytest") { python(request, is_first) } else { java(request, is_first) }
    });
    for desk in [till_with_issue(), crate::python::fare_desk()] {
        let model = format!("models: {{m: {{url: '{}', model: real, key_env: MODEL_KEY}}}}", service.url());
        desk.write("round.yaml", format!("task: reveal\nbudgets: [120]\nruns: 1\nsubjects: [s.yaml]\ntools: [{{builtin: llm, model: m}}]\n{model}"));
        assert_eq!(score(&desk.json("run round.yaml --out out"), "llm"), 1.0, "{}", desk.log("llm"));
    }
    let requests = service.requests();
    let (words, rest) = requests[0].last_message().split_once("\nUse Java").unwrap();
    assert_has(include_str!("../../docs/reveal.md"), words);
    ["cents > 50", "Fifty <b>cents</b>"].iter().for_each(|part| assert_has(rest, part));
    assert_has(requests[3].last_message(), "No test fails on this source");
    assert_has(include_str!("../../docs/reveal.md"), include_str!("../../templates/prompts/reveal.md"));
}

#[test]
fn a_subject_that_does_not_suit_the_task_is_refused_with_the_remedy() {
    let desk = till_with_issue();
    Command::new("javac")
        .args(["-g", "-d", "classes", "buggy/shop/Till.java"])
        .current_dir(desk.path(""))
        .assert()
        .success();
    for (task, buggy, message) in [
        ("task: reveal", "", "it has no `buggy` version"),
        ("task: reveal", "buggy: {classes: classes}", "add `sources` to `buggy`"),
        ("task: reveal", "buggy: {classes: classes, sources: fixed}", "those from before the fix"),
        ("task: extend", "", "joust subjects project"),
        ("task: repair", "", "choose regression, reveal or extend"),
        ("issues: false", "", "add `task: reveal`"),
    ] {
        desk.write("s.yaml", format!("id: Till\nclass: shop.Till\nfixed: {{sources: fixed}}\n{buggy}"));
        desk.write("round.yaml", format!("{task}\nsubjects: [s.yaml]\ntools: [{{builtin: random}}]"));
        assert_has(&desk.fails(2, "run round.yaml --out out"), message);
    }
    assert!(!desk.path("out").exists());
}

#[test]
fn every_bundled_trigger_scores_1_and_0_beside_a_test_that_always_fails() {
    let java = |body| format!("public class OtherTest {{ @org.junit.Test public void a() {{ {body} }} }}");
    for (language, [trigger, other], [passing, failing]) in [
        (
            subjects::SubjectLanguage::Java,
            ["TriggerTest.java", "OtherTest.java"],
            ["", "org.junit.Assert.fail();"].map(java),
        ),
        (
            subjects::SubjectLanguage::Python,
            ["test_trigger.py", "test_other.py"],
            ["True", "False"].map(|it| format!("def test_a(): assert {it}")),
        ),
    ] {
        let (desk, mut ids) = (Desk::new(), Vec::new());
        for subject in subjects::catalogue::all()
            .into_iter()
            .chain(subjects::sets::find("python").unwrap())
            .filter(|it| it.language() == language)
        {
            let Some(Trigger::Bundled(text)) = subject.trigger else { continue };
            let id = subject.id.to_string();
            desk.write(&format!("trigger/{id}/{trigger}"), text).write(&format!("passing/{id}/{other}"), &passing);
            desk.write(&format!("spoilt/{id}/{trigger}"), text).write(&format!("spoilt/{id}/{other}"), &failing);
            ids.push(id);
        }
        let names = ["trigger", "passing", "spoilt"];
        let tools = names.map(|name| format!("{{builtin: replay, name: {name}, path: {name}}}")).join(", ");
        desk.write("round.yaml", format!("task: reveal\nsubjects: [{}]\ntools: [{tools}]", ids.join(", ")));
        let board = desk.json("run round.yaml --out out");
        assert!(ids.len() > 5);
        assert_eq!(
            names.map(|tool| score(&board, tool)),
            [ids.len() as f64, 0.0, 0.0],
            "{}",
            desk.read("out/transcript.csv")
        );
    }
}
