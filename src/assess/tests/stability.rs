//! Which tests are broken.

use std::time::Duration;

use super::fake::Act::*;
use super::fake::{Act, Call, Fake};
use crate::assess::CodeVersion::Fixed;
use crate::assess::FailureKind;
use crate::assess::stability::{Stability, find_stable_suite};
use crate::util::units::Seconds;

fn find(fake: &Fake) -> Stability {
    find_stable_suite(fake, &fake.tests).unwrap()
}

/// Each with how it is broken, and whether always.
fn broken(tests: &str, script: fn(&Call) -> Act) -> Vec<(String, FailureKind, bool)> {
    find(&Fake::new(tests, script)).broken.into_iter().map(|it| (it.test.method, it.why, it.always)).collect()
}

#[test]
fn a_passing_suite_runs_exactly_five_times() {
    let fake = Fake::new("a1 a2", |_| Take(Duration::from_secs(2)));
    let found = find(&fake);
    assert_eq!((found.tests.len(), found.broken.len(), found.time), (2, 0, Duration::from_secs(4)));
    assert_eq!(fake.runs.of(Fixed), ["a1 a2"; 5]);
}

#[test]
fn a_failure_in_the_fifth_run_starts_the_count_again() {
    let fake = Fake::new("a1 a2", |it| if it.test == "a2" && it.nth == 4 { Fail } else { Pass });
    let found = find(&fake);
    assert_eq!((found.broken[0].test.method.as_str(), found.broken[0].always), ("a2", false));
    assert_eq!(fake.runs.of(Fixed), [["a1 a2"; 5], ["a1"; 5]].concat());
}

#[test]
fn each_way_of_breaking_is_named() {
    let script = |it: &Call| match it.test {
        "a1" => Fail,
        "a2" => Hang,
        "b1" => EndProcess,
        "b2" => NotRun,
        _ => Pass,
    };
    let kinds: Vec<_> = broken("a1 a2 b1 b2 b3", script).into_iter().map(|(_, why, always)| (why, always)).collect();
    use FailureKind::{EndedProcess, Failed, TimedOut};
    assert_eq!(kinds, [Failed, TimedOut, EndedProcess, FailureKind::NotRun].map(|why| (why, true)));
}

#[test]
fn a_test_that_depends_on_hash_codes_is_broken() {
    let script = |it: &Call| if it.test == "a1" && it.shift != 0 { Fail } else { Pass };
    assert_eq!(broken("a1 a2", script), [("a1".into(), FailureKind::Failed, false)]);
}

#[test]
fn a_test_that_needs_a_broken_one_goes_too() {
    let script = |it: &Call| if it.test == "a1" || it.test == "a2" && it.after.is_empty() { Fail } else { Pass };
    let found: Vec<_> = broken("a1 a2 a3", script).into_iter().map(|(test, ..)| test).collect();
    assert_eq!(found, ["a1", "a2"]);
}

#[test]
fn a_test_that_fails_at_first_and_passes_a_retry_is_flaky_and_stays_broken() {
    let script = |it: &Call| if it.test == "a1" && it.nth == 0 || it.test == "a2" { Fail } else { Pass };
    assert_eq!(
        broken("a1 a2 a3", script),
        [("a1".into(), FailureKind::Failed, false), ("a2".into(), FailureKind::Failed, true)]
    );
}

#[test]
fn only_tests_that_failed_are_retried_and_only_while_retries_end() {
    let fake = Fake::new("a1 a2 a3", |it| match (it.test, it.nth) {
        ("a1", 0) => Fail,
        ("a1" | "a2", _) => Hang,
        _ => Pass,
    });
    find(&fake);
    assert_eq!(fake.runs.of(Fixed), ["a1 a2", "a3", "a3", "a1", "a3", "a3", "a3"]);
}

#[test]
fn a_suite_that_exceeds_its_time_is_broken_as_a_whole() {
    let mut fake = Fake::new("a1 a2", |_| {
        std::thread::sleep(Duration::from_millis(1));
        Pass
    });
    fake.limits.suite_time = Seconds(0);
    let found = find(&fake);
    assert!(found.tests.is_empty());
    assert_eq!(found.broken.iter().map(|it| it.why).collect::<Vec<_>>(), [FailureKind::SuiteTooSlow; 2]);
}

#[test]
fn retries_do_not_use_up_the_suites_time() {
    let mut fake = Fake::new("a1 a2", |it| match (it.test, it.nth) {
        ("a1", 0) => Fail,
        ("a1", _) => Take(Duration::from_secs(7200)),
        _ => Pass,
    });
    fake.limits.test = Seconds(7200);
    assert_eq!(find(&fake).tests.len(), 1);
}
