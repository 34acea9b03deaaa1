//! What the tasks `reveal` and `extend` make of a suite.

use std::collections::BTreeSet;

use super::fake::Act::*;
use super::fake::{Act, Call, Fake};
use crate::assess::CodeVersion::{Buggy, BuggyPlacebo, Fixed, Mutant, Placebo};
use crate::assess::{Engine, ExistingReach};

fn is_buggy(call: &Call) -> bool {
    matches!(call.version, Buggy | BuggyPlacebo)
}

/// Each test's transition, and the number that reveal the fault.
fn transitions(tests: &str, script: fn(&Call) -> Act) -> (String, u64) {
    let mut fake = Fake::new(tests, script).with_fault();
    fake.tells_placebo = true;
    let mut suite = fake.assess(Engine::Default).suite;
    suite.add_transitions(&BTreeSet::new()).unwrap();
    let found = suite.assessment.details.transitions.unwrap().tests.into_iter().map(|it| it.transition.to_string());
    (Vec::from_iter(found).join(", "), suite.assessment.summary.revealing_tests)
}

#[test]
fn each_test_gets_its_two_results() {
    let script = |it: &Call| match (it.test, is_buggy(it)) {
        ("a1", true) | ("a3", _) | ("a4", false) => Fail,
        ("a5", true) => FailForMissingMember,
        _ => Pass,
    };
    let expected = "fail to pass, pass to pass, fail to fail, pass to fail, unlinked";
    assert_eq!(transitions("a1 a2 a3 a4 a5", script), (expected.into(), 1));
}

#[test]
fn a_test_that_passes_once_on_either_version_is_flaky() {
    let script = |it: &Call| match (it.test, it.version) {
        ("a1", Buggy | BuggyPlacebo) if it.nth != 5 => Fail,
        ("a2", Fixed) if it.nth == 3 => Fail,
        _ => Pass,
    };
    assert_eq!(transitions("a1 a2", script), ("flaky, flaky".into(), 0));
}

#[test]
fn a_test_that_knows_the_code_of_either_version_reveals_nothing() {
    let script = |it: &Call| match (it.test, it.version) {
        ("a1", Buggy) | ("a2", Buggy | BuggyPlacebo | Placebo) => Fail,
        ("a3", version) if version != Buggy => Fail,
        _ => Pass,
    };
    assert_eq!(transitions("a1 a2 a3", script), ("code-bound, code-bound, code-bound".into(), 0));
}

#[test]
fn a_test_that_stalls_or_ends_the_process_hides_no_later_one() {
    let script = |it: &Call| match (it.test, is_buggy(it)) {
        ("a1", true) => Hang,
        ("a2", true) => EndProcess,
        ("a4", true) => Fail,
        _ => Pass,
    };
    let expected = "fail to pass, fail to pass, pass to pass, fail to pass";
    assert_eq!(transitions("a1 a2 a3 a4", script), (expected.into(), 3));
}

#[test]
fn only_changed_lines_with_code_count() {
    let script = |it: &Call| if it.test == "a2" { Fail } else { Pass };
    let mut suite = Fake::new("a1 a2 a3", script).with_fault().assess(Engine::Default).suite;
    suite.add_transitions(&[2, 3, 9].into()).unwrap();
    let changed = suite.assessment.summary.transitions.unwrap().changed_lines;
    assert_eq!((changed.covered, changed.total), (1, 2));
}

#[test]
fn a_gain_is_what_the_existing_tests_miss() {
    let existing = |it: &Call| if it.test != "a1" || it.version == Mutant(0) { Fail } else { Pass };
    let own =
        |it: &Call| if it.test == "a3" || it.test == "a2" && matches!(it.version, Mutant(0 | 1)) { Fail } else { Pass };
    let assess = |script| Fake::new("a1 a2 a3", script).with_mutants(3).assess(Engine::Reference).suite;
    let (existing, mut suite) = (ExistingReach::of(&assess(existing).assessment), assess(own));
    suite.add_gain(&existing).unwrap();
    let gain = suite.assessment.summary.gain.unwrap();
    assert_eq!([gain.lines, gain.branches, gain.mutants].map(|it| (it.covered, it.total)), [(1, 2), (1, 5), (1, 2)]);
    assert_eq!((gain.existing_tests, gain.existing_tests_lost), (3, 2));
    let kill = serde_json::json!(suite.assessment.details.gain.unwrap().added[2]);
    assert_eq!(kill, serde_json::json!({"kind": "kill", "mutant": 1, "test": "a#a2"}));
}
