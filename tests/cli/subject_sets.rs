//! The catalogue, the competitions' sets, and `subjects check`.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;

use crate::support::{ADDS, Desk, FIXTURES, assert_has, items};

/// The status of each of a subject's checks.
pub fn statuses(checked: &Value) -> String {
    items(&checked["checks"]).iter().map(|check| check["status"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_bundled_subject_is_fit_and_each_trigger_reveals_its_fault() {
    let desk = Desk::new();
    let (all, checked) = (subjects::catalogue::all(), desk.json("subjects check"));
    assert_eq!([desk.joust("subjects list").lines().count(), items(&checked).len()], [all.len(); 2]);
    for (subject, checked) in all.iter().zip(items(&checked)) {
        let expected =
            if subject.project.has_buggy_version() { "passed passed passed" } else { "passed skipped passed" };
        assert_eq!(statuses(checked), expected, "{checked}");
    }
}

#[test]
fn a_class_of_each_of_the_competitions_libraries_can_be_tested() {
    let desk = Desk::new();
    assert_eq!(
        ["sbst2022", "SBFT2024"].map(|set| desk.joust(&format!("subjects list {set}")).lines().count()),
        [65, 58]
    );
    let chosen = "sbst2022#FASTJSON-59 sbst2022#GUAVA-45 sbst2022#SEATA-14 sbst2022#SPOON-167 \
                  sbft2024#BYTEBUDDY-13 sbft2024#ERRORPRONE-7 sbft2024#JAVAPOET-1";
    let printed = desk.joust(&format!("subjects check {chosen}"));
    assert_eq!(
        printed.lines().filter(|line| line.starts_with("ok") && line.contains("on JDK 8")).count(),
        7,
        "{printed}"
    );
}

#[test]
#[ignore = "needs ../shared"]
fn shared_lists_of_the_organisers_have_the_ids_and_classes_of_the_sets() {
    let sorted =
        |subjects: Vec<subjects::Subject>| BTreeSet::from_iter(subjects.into_iter().map(|it| (it.id, it.class)));
    for (set, list) in [("sbst2022", "10th.list"), ("sbft2024", "12th.list")] {
        let list = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/juge-lists").join(list);
        assert_eq!(sorted(subjects::sets::find(set).unwrap()), sorted(subjects::read(&list).unwrap()));
    }
}

#[test]
fn a_round_chooses_from_a_set_by_id_and_by_the_day_of_the_fix() {
    let desk = Desk::new();
    let round = |subjects: &str| {
        desk.write(
            "round.yaml",
            format!("budgets: [5]\nruns: 1\ntools: [{{builtin: random}}]\nsubjects:\n  - {subjects}"),
        )
    };
    let count = |subjects: &str| {
        let estimate = round(subjects).joust("run round.yaml --dry-run");
        estimate.split(' ').next().unwrap().parse::<u64>().unwrap()
    };
    assert_eq!(count("sbft2024#JAVAPOET-*"), 2);
    assert_eq!(count("{from: 'catalogue#Codec-*', fixed_after: 2025-01-01}"), 2);
    assert_eq!(count("{from: catalogue, fixed_after: 2025-07-06, fixed_before: 2025-08-30}"), 2);
    assert_has(&desk.joust("subjects list --fixed-before 2007-01-01"), "with a real fault, fixed on 2006-12-22");
    for (subjects, message) in [
        (
            "{from: catalogue, fixed_after: 2025-02-30}",
            "round.yaml:5: subjects[0].fixed_after: \"2025-02-30\" is not a day",
        ),
        (
            "{from: sbst2022, fixed_after: 2025-01-01}",
            "round.yaml:5: subjects[0]: none of these subjects has a `fixed_on`",
        ),
        ("sbst2023", "none of the sets catalogue, sbst2022, sbft2024"),
    ] {
        assert_has(&round(subjects).fails(2, "run round.yaml --dry-run"), message);
    }
    assert_eq!(desk.write("sbst2022/plan.json", "").joust("subjects list sbst2022").lines().count(), 65);
    desk.write("sbst2022/own.yaml", "id: Own\nclass: p.Own\nfixed: {sources: .}");
    assert!(desk.joust("subjects list sbst2022").starts_with("Own "), "a user's folder comes before a set");
}

#[test]
fn each_way_in_which_a_subject_is_unfit_is_named_and_the_others_are_still_tried() {
    let desk = Desk::new();
    let till = |id: &str, more: &str| {
        let versions = format!("fixed: {{sources: {FIXTURES}/fixed}}\nbuggy: {{sources: {FIXTURES}/buggy}}");
        desk.write(&format!("set/{id}.yaml"), format!("id: {id}\nclass: shop.Till\n{versions}\n{more}"));
    };
    desk.write("reveals/TillTest.java", std::fs::read(format!("{FIXTURES}/TillTest.java")).unwrap());
    desk.class("Blind", ADDS).subject("private S() {} private int sign(int x) { return x < 0 ? -1 : 1; }");
    till("a", "trigger: ../reveals");
    till("b", "trigger: ../tests");
    till("c", "");
    desk.write("set/d.yaml", "id: d\nclass: shop.Absent\nfixed: {sources: ../src}");
    let output = desk.command("subjects check set s.yaml --json").assert().code(1).get_output().stdout.clone();
    let checked: Value = serde_json::from_slice(&output).unwrap();
    assert_eq!(
        items(&checked).iter().map(statuses).collect::<Vec<_>>(),
        [
            "passed passed passed",
            "passed failed passed",
            "passed warning passed",
            "failed skipped skipped",
            "passed skipped failed"
        ]
    );
    assert_has(checked[1]["checks"][1]["cause"].as_str().unwrap(), "1 test(s) pass on both versions");
    assert_has(
        checked[3]["checks"][0]["cause"].as_str().unwrap(),
        "set/d.yaml:2: class: subject d: the fixed version has no class",
    );
}

#[test]
fn pick_can_keep_only_what_the_baseline_can_test() {
    let desk = Desk::new();
    let sign = "int sign(int x) { return x < 0 ? -1 : 1; }";
    desk.write("p/Open.java", format!("package p; public class Open {{ public {sign} }}"));
    desk.write("p/Shut.java", format!("package p; public class Shut {{ private Shut() {{}} private {sign} }}"));
    let heirs = "static abstract class Child extends Base {} static class Grandchild extends Child {}";
    desk.write("p/Base.java", format!("package p; public abstract class Base {{ {sign} {heirs} }}"));
    desk.write("classes/empty", "");
    Command::new("javac")
        .args(["-g", "-d", "classes", "p/Open.java", "p/Shut.java", "p/Base.java"])
        .current_dir(desk.path(""))
        .assert()
        .success();
    assert_eq!(desk.joust("subjects pick classes --min-complexity 2 --out all").lines().count(), 2);
    assert_eq!(desk.joust("subjects pick classes --min-complexity 2 --testable --out some"), "some/Open.yaml\n");
    // An abstract class is not picked, but the baseline reaches it through a subclass.
    desk.write("some/Base.yaml", desk.read("some/Open.yaml").replace("Open", "Base"));
    assert_has(&desk.joust("subjects check some/Base.yaml"), "the baseline covers");
}
