//! Many real faults at once: from Defects4J, mined from a history, and in a round.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use assert_cmd::assert::{Assert, OutputAssertExt};

use crate::python::FARE;
use crate::support::{Desk, FIXTURES, TILL, assert_has, items, maven_classpath};

fn said(run: &Assert) -> String {
    String::from_utf8_lossy(&run.get_output().stderr).into_owned()
}

/// The folder's name would be unsafe in a shell.
const OUT: &str = "it's;out";

fn import(desk: &Desk, arguments: &str) -> Assert {
    if !desk.path("d4j").exists() {
        desk.script("d4j/framework/bin/defects4j", &fs::read_to_string(format!("{FIXTURES}/defects4j")).unwrap());
        maven_classpath(desk, &["junit:junit:4.13.2"]);
    }
    let mut command =
        desk.write("calls", "").command(&format!("subjects defects4j {arguments} --home d4j --out {OUT}"));
    command.env("FIXTURES", FIXTURES).env("CALLS", desk.path("calls")).env("JUNIT", desk.read("cp")).assert()
}

#[test]
fn an_import_from_defects4j_is_whole_goes_on_past_a_failure_and_resumes() {
    let desk = Desk::new();
    desk.write("issues/Shop-1.json", r#"{"title": "Too dear", "description": "<p>1 &lt; 2</p>"}"#);
    let files = ["Shop-1", "Shop-3-Scale", "Shop-3-Till"].map(|id| format!("{OUT}/{id}.yaml\n")).concat();
    let first = import(&desk, "Shop --issues issues").code(3).stdout(files.clone());
    assert_has(&said(&first), "1 of 3 bug(s) have no subject file: Shop-7");
    assert_has(&said(&first), "--issues has no report for 2 bug(s), such as Shop-3");
    import(&desk, "Shop-1..5 Shop-1 --issues issues").success().stdout(files);
    assert_eq!(desk.read("calls").lines().count(), 1, "only the query");

    let [one, three] =
        ["Shop-1", "Shop-3-Till"].map(|id| subjects::read(&desk.path(&format!("{OUT}/{id}.yaml"))).unwrap().remove(0));
    assert_eq!((one.bug.clone(), three.bug.clone().unwrap().as_str()), (None, "Shop-3"));
    assert_eq!(one.fixed_on.as_ref().unwrap().to_string(), "2009-10-15");
    assert_eq!((one.issue_url.as_deref(), three.issue_url.as_deref()), (Some("https://shop.example/1"), None));
    assert_eq!(fs::read_to_string(one.issue.as_ref().unwrap()).unwrap(), "# Too dear\n\n1 < 2\n");
    let file = |subject: &subjects::Subject, key: &str, name: &str| {
        subject.paths().iter().find(|it| it.key == key).unwrap().path.join(name).metadata().ok().map(|it| it.ino())
    };
    let till = |subject, key| file(subject, key, "shop/Till.java").unwrap();
    assert!(
        till(&one, "buggy.sources") == till(&three, "buggy.sources")
            && till(&one, "buggy.sources") != till(&one, "fixed.sources")
    );
    let tests =
        ["Shop", "Old", "Other"].map(|name| file(&one, "tests.sources", &format!("shop/{name}Test.java")).is_some());
    assert_eq!(tests, [true, true, false]);
    let for_tools = one.paths().into_iter().filter(|it| it.key.starts_with("fixed.classpath"));
    let folders = Vec::from_iter(for_tools.filter(|it| !it.path.to_string_lossy().contains("hamcrest")));
    assert!(matches!(&folders[..], [resources] if resources.path.join("words.txt").exists()));

    let checked = desk.json(&format!("subjects check {OUT}#Shop-1"));
    assert!(items(&checked[0]["checks"]).iter().all(|check| check["status"] == "passed"), "{checked}");
    for (bugs, code, expected) in
        [("Shop-2", 2, "Shop has no active bug from 2 to 2"), ("Shoe", 3, "Invalid project_id: Shoe")]
    {
        assert_has(&said(&import(&desk, bugs).code(code)), expected);
    }
}

fn till_as(desk: &Desk, id: &str, more: &str) {
    let versions = format!("fixed: {{sources: {FIXTURES}/fixed}}\nbuggy: {{sources: {FIXTURES}/buggy}}");
    desk.write(&format!("s/{id}.yaml"), format!("id: {id}\nclass: shop.Till\n{versions}\n{more}"));
}

#[test]
fn the_subjects_of_one_bug_are_one_fault_and_one_unit() {
    let desk = Desk::new();
    [("A", "bug: X"), ("B", "bug: X"), ("C", "")].iter().for_each(|(id, more)| till_as(&desk, id, more));
    desk.tool("good", "", "win").tool("idle", "", "").round(5, &["good", "idle"], "");
    desk.write("round.yaml", desk.read("round.yaml").replace(TILL, "s"));
    assert_has(&desk.joust("run round.yaml --out out"), "on the 2 bugs");
    for source in ["out", "out/transcript.csv"] {
        let board = desk.json(&format!("score {source}"));
        assert!(board["tools"][0]["faults_found"] == 2 && board["statistics"]["units"] == 2, "{board}");
    }
    desk.joust("verify out");
}

#[test]
fn a_subject_that_is_checked_late_gets_no_budget_if_it_is_unfit() {
    let desk = Desk::new();
    till_as(&desk, "A", "");
    desk.subject("").write("s/B.yaml", desk.read("s.yaml").replace("src", "../src"));
    desk.tool("good", "", "win").round(5, &["good"], "");
    desk.write("round.yaml", desk.read("round.yaml").replace(TILL, "s"));
    assert_has(&desk.fails(2, "run round.yaml --out out"), "finds nothing to mutate");
    assert!(!desk.path("out").exists());

    let impatient = desk.command("run round.yaml --out out").env("JOUST_PAUSE_DIVISOR", "4000000000").assert().code(3);
    assert_has(&said(&impatient), "subject S is unfit: PIT finds nothing to mutate");
    assert!(desk.path("out/trials/good/A/5s/1/details.json").exists() && !desk.path("out/trials/good/S/5s/1").exists());
}

#[test]
fn mining_finds_the_commits_whose_tests_reveal_a_fault_and_counts_the_others() {
    let desk = Desk::new();
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=t", "-c", "user.email=t@example.org"]).args(arguments).current_dir(desk.path("p"));
        git.assert().success();
    };
    let commit = |day: u32, title: &str, code: &str, test: &str| {
        desk.write("p/shop/fare.py", code);
        if !test.is_empty() {
            desk.write(
                &format!("p/tests/test_{day}.py"),
                format!("from shop.fare import *\ndef test_a(): assert {test}\n"),
            );
        }
        git(&["add", "."]);
        git(&["commit", "--message", title, "--date", &format!("2026-03-{day:02}T12:00:00Z")]);
    };
    desk.write("p/requirements.txt", "").write("p/shop/__init__.py", "");
    git(&["init"]);
    let (wrong, more) = (FARE.replace('<', "<="), |body: &str| format!("{FARE}def free(age):\n    return {body}\n"));
    commit(1, "Start", &wrong.replace('5', "4"), "fare(20) == 10");
    commit(2, "Charge children 5", &wrong, "fare(3) == 5");
    commit(3, "A child of 12 pays in full", FARE, "fare(12) == 10");
    commit(4, "Infants ride free", &more("age < 3"), "free(1)");
    commit(5, "Add seniors", &more("age < 3 or age > 70"), "free(80)");
    commit(6, "Fix the age", &more("age < 3 or age > 65"), "");

    let mine = |more: &str| desk.command(&format!("subjects mine p --out made {more}")).assert().success();
    let first = said(&mine("--since 2026-03-03"));
    for line in ["1 of 4 commit(s) fix a fault", "1 are features", "1 come with no test", "1 have no test that passes"]
    {
        assert_has(&first, line);
    }
    assert_has(&desk.joust("subjects list made"), "with a real fault, fixed on 2026-03-03");
    assert_has(&said(&mine("--count 1")), "1 were not tried");
    assert_eq!(said(&mine("--max-lines 2")).matches("trying").count(), 1, "only the older fix is new");
    let all = subjects::read(
        &fs::read_dir(desk.path("made"))
            .unwrap()
            .map(|it| it.unwrap().path())
            .find(|it| it.extension().is_some_and(|end| end == "yaml"))
            .unwrap(),
    )
    .unwrap();
    assert!(all[0].trigger.is_some() && all[0].issue.is_none());
    assert_eq!(desk.joust("subjects list made").lines().count(), 2);
}

#[test]
fn the_example_of_2016_has_its_classes_budgets_and_runs() {
    let (desk, example) = (Desk::new(), include_str!("../../examples/sbst2016.yaml"));
    for id in example.lines().filter_map(|line| line.strip_prefix("  - defects4j/")?.strip_suffix(".yaml")) {
        till_as(&desk, id, "");
    }
    let estimate = desk.write("round.yaml", example.replace("- defects4j/", "- s/")).joust("run round.yaml --dry-run");
    assert_has(&estimate, "2 tool(s) x 68 subject(s) x 4 budget(s) x 6 run(s)");
}
