//! When the real fault is found.

use super::fake::Act::*;
use super::fake::{Act, Call, Fake};
use crate::assess::CodeVersion::{Buggy, BuggyWithStubs, ControlForBuggy, Mutant};
use crate::assess::{Engine, Test};

/// The tests that reveal the fault, those that fail for a missing member, and the flaky ones.
fn outcome(fake: Fake) -> [String; 3] {
    fn names<'a>(tests: impl Iterator<Item = &'a Test>) -> String {
        tests.map(|test| test.method.as_str()).collect::<Vec<_>>().join(" ")
    }
    let details = fake.with_fault().assess(Engine::Reference).suite.assessment.details;
    [
        names(details.revealing.iter().flatten().map(|it| &it.test)),
        names(details.unlinked.iter().map(|it| &it.test)),
        names(details.flaky.iter().map(|it| &it.test)),
    ]
}

fn search(tests: &str, script: fn(&Call) -> Act) -> [String; 3] {
    outcome(Fake::new(tests, script))
}

#[test]
fn every_stable_test_that_fails_on_the_buggy_version_reveals_the_fault() {
    assert_eq!(
        search("a1 a2 b1", |it| if it.version == Buggy && it.test != "a2" { Fail } else { Pass }),
        ["a1 b1", "", ""]
    );
    assert_eq!(search("a1", |_| Pass), ["", "", ""]);
    assert_eq!(search("a1", |_| Fail), ["", "", ""]);
}

#[test]
fn a_failure_must_be_the_faults() {
    let script = |it: &Call| match (it.test, it.version, it.nth) {
        ("a1", Buggy, _) => FailWithoutUsingChange,
        ("a2", Buggy, 0) | ("a3", Buggy | ControlForBuggy, _) | ("a4", Buggy, _) => Fail,
        _ => Pass,
    };
    assert_eq!(search("a1 a2 a3 a4", script), ["a4", "", "a1 a2 a3"]);
}

#[test]
fn a_failure_repeats_once_and_in_a_flaky_suite_twice() {
    let fake = Fake::new("a1", |it| if it.version == Buggy { Fail } else { Pass }).with_fault();
    assert_eq!(fake.assess(Engine::Default).runs.of(Buggy).len(), 2);
    let script = |it: &Call| match (it.test, it.version, it.nth) {
        ("a1", Buggy, 0) | ("a2", Buggy, 0 | 1) => Fail,
        _ => Pass,
    };
    assert_eq!(search("a1 a2", script), ["", "", "a1 a2"]);
}

#[test]
fn a_missing_member_reveals_nothing() {
    assert_eq!(search("a1", |it| if it.version == Buggy { FailForMissingMember } else { Pass }), ["", "a1", ""]);
}

#[test]
fn a_test_that_needs_one_that_met_a_missing_member_reveals_nothing() {
    fn script(it: &Call, meeting: Act) -> Act {
        match (it.test, it.version) {
            ("a1", Buggy) => meeting,
            ("a2", Buggy) | ("a3", Buggy) => Fail,
            ("a2", _) if it.after.is_empty() => Fail,
            _ => Pass,
        }
    }
    assert_eq!(search("a1 a2 a3", |it| script(it, FailForMissingMember)), ["a3", "a1", ""]);
    assert_eq!(search("a1 a2 a3", |it| script(it, CatchMissingMember)), ["a3", "", ""]);
}

#[test]
fn a_missing_member_after_a_failure_does_not_start_the_search_again() {
    let script = |it: &Call| match (it.test, it.version) {
        ("a1", Buggy) => Fail,
        ("a2", Buggy) => FailForMissingMember,
        _ => Pass,
    };
    assert_eq!(Fake::new("a1 a2", script).with_fault().assess(Engine::Default).runs.of(Buggy), ["a1 a2", "a1"]);
}

#[test]
fn a_failure_that_stubs_explain_reveals_nothing() {
    let mut fake = Fake::new("a1 a2 a3", |it| match (it.test, it.version) {
        (_, Buggy) | ("a3", BuggyWithStubs) => Fail,
        ("a2", BuggyWithStubs) => FailForMissingMember,
        _ => Pass,
    });
    fake.needs_stubs = true;
    assert_eq!(outcome(fake), ["a3", "a1 a2", ""]);
}

#[test]
fn a_flaky_test_that_ends_the_process_does_not_hide_a_later_one() {
    let in_first_run = |it: &Call| match (it.test, it.version, it.nth) {
        ("a1", Buggy, 0) => EndProcess,
        ("a2", Buggy, _) => Fail,
        _ => Pass,
    };
    assert_eq!(search("a1 a2", in_first_run), ["a2", "", "a1"]);
    let in_control = |it: &Call| match (it.test, it.version) {
        ("a1", ControlForBuggy) => EndProcess,
        ("a2", Buggy) => Fail,
        _ => Pass,
    };
    assert_eq!(search("a1 a2", in_control), ["a2", "", "a1"]);
}

#[test]
fn the_fault_is_taken_back_when_a_mutant_shows_its_test_to_be_flaky() {
    let fake =
        Fake::new("a1", |it| if it.version == Buggy || it.version == Mutant(0) && it.nth == 0 { Fail } else { Pass });
    assert_eq!(outcome(fake.with_mutants(1)), ["", "", "a1"]);
}
