//! Where modules come from, and which are refused.

use super::{FARE, WHOLE, desk_with, fare_desk, measure, round};
use crate::subject_sets::statuses;
use crate::support::{Desk, assert_has, items};

#[test]
fn bundled_modules_pass_the_check() {
    let checked = Desk::new().json("subjects check humanize-filesize boltons-dictutils");
    assert_eq!(items(&checked).iter().map(statuses).collect::<Vec<_>>(), ["passed passed passed"; 2], "{checked}");
}

#[test]
fn a_module_gets_its_requirements_from_a_file_saved_on_windows() {
    let desk = desk_with(&format!("import tomli_w\n{FARE}"), None);
    desk.write("tests/test_a.py", WHOLE);
    let refusal = desk.fails(2, "measure --subject s.yaml --tests tests");
    assert_has(&refusal, "s.yaml:2: module: subject Fare: shop.fare cannot be imported in the fixed version");
    assert_has(&refusal, "No module named 'tomli_w'; add what it needs to `requirements`");

    desk.write("s.yaml", "id: Fare\nmodule: shop.fare\nfixed: {sources: fixed, requirements: needs.txt}");
    desk.write("needs.txt", "\u{feff}# For settings\r\ntomli-w==1.2.0\r\n");
    assert_eq!(measure(&desk)["lines"]["covered"], 5);
}

#[test]
fn what_cannot_work_is_refused_before_any_budget_is_spent() {
    let desk = fare_desk();
    for (tools, more, cause) in [
        ("{builtin: random}", "", "Java"),
        ("{builtin: ghostwriter}", "jdk: 17", "`jdk` serves only Java"),
        ("{builtin: ghostwriter}", "python: '3.19'", "Python 3.19 is not installed; get it with"),
        ("{builtin: ghostwriter, requirements: [yattag==0.0.99]}", "", "pip finds no wheels of"),
    ] {
        round(&desk, 600, tools, more);
        assert_has(&desk.fails(2, "run round.yaml --out out"), cause);
        assert!(!desk.path("out/trials").exists());
    }
    desk.write("round.yaml", "subjects: [Lang-45]\ntools: [{builtin: pynguin}]");
    assert_has(&desk.fails(2, "run round.yaml --out out"), "Python");
}

#[test]
fn pick_samples_the_modules_of_a_release() {
    let desk = Desk::new();
    desk.joust("subjects pick humanize==4.11.0 --count 2 --out picked");
    assert_eq!(desk.joust("subjects list picked").lines().filter(|line| line.contains("humanize.")).count(), 2);
}

#[test]
fn a_requirement_that_breaks_pytest_is_refused() {
    let desk = desk_with(FARE, None);
    desk.write("s.yaml", "id: Fare\nmodule: shop.fare\nfixed: {sources: fixed, requirements: [pluggy==1.0.0]}");
    desk.write("tests/test_a.py", WHOLE);
    assert_has(&desk.fails(2, "measure --subject s.yaml --tests tests"), "pytest cannot use the subject's release");
}
