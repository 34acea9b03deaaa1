//! When a mutant is killed.

use std::time::Duration;

use super::fake::Act::*;
use super::fake::{Act, Assessed, Call, Fake};
use crate::assess::CodeVersion::{Fixed, Mutant};
use crate::assess::MutantStatus::{Killed, NotCovered, Survived, TimedOut};
use crate::assess::{Engine, FallbackReason, FlakyReason, JudgedBy, MutantFinding, MutantStatus, MutantTracker};

/// The number of runs of the fixed version that come before any control run, if no test is broken.
const FIVE: usize = 5;

fn by_reference(tests: &str, script: fn(&Call) -> Act) -> Assessed {
    Fake::new(tests, script).with_mutants(1).assess(Engine::Reference)
}

fn verdicts(assessed: &Assessed) -> Vec<(MutantStatus, Option<&str>)> {
    assessed.assessment.details.mutants.iter().map(|it| (it.status, it.killer.as_deref())).collect()
}

fn flaky(assessed: &Assessed) -> Vec<(&str, FlakyReason)> {
    assessed.assessment.details.flaky.iter().map(|it| (it.test.method.as_str(), it.check)).collect()
}

fn a2_kills(it: &Call) -> Act {
    if it.test == "a2" && it.version != Fixed { Fail } else { Pass }
}

#[test]
fn a_kill_takes_a_failure_a_control_run_and_a_repeat() {
    let assessed = by_reference("a1 a2 a3 a4", a2_kills);
    assert_eq!(verdicts(&assessed), [(Killed, Some("a#a2"))]);
    assert_eq!(assessed.runs.of(Mutant(0)), ["a1 a2"; 2]);
    assert_eq!(assessed.runs.of(Fixed)[FIVE..], ["a1 a2 a3"]);
}

#[test]
fn a_broken_test_kills_nothing() {
    let assessed = by_reference("a1 a2", |it| if it.test == "a1" { Fail } else { Pass });
    assert_eq!(verdicts(&assessed), [(Survived, None)]);
    assert_eq!(assessed.runs.of(Mutant(0)), ["a2"]);
}

#[test]
fn a_failure_before_the_mutant_was_executed_is_no_kill() {
    let assessed = by_reference("a1", |it| if it.version == Fixed { Pass } else { FailWithoutUsingChange });
    assert_eq!((verdicts(&assessed), flaky(&assessed)), (vec![(Survived, None)], vec![("a1", FlakyReason::Unused)]));
}

#[test]
fn a_failure_that_does_not_repeat_is_no_kill_and_the_search_goes_on() {
    let assessed = by_reference("a1 a2 a3", |it| match (it.test, it.version, it.nth) {
        ("a1", Mutant(_), 0) | ("a3", Mutant(_), _) => Fail,
        _ => Pass,
    });
    assert_eq!(verdicts(&assessed), [(Killed, Some("a#a3"))]);
    assert_eq!(flaky(&assessed), [("a1", FlakyReason::NotRepeated)]);
    assert_eq!(assessed.runs.of(Mutant(0)).len(), 2 + 3, "once a test is flaky, a failure must repeat twice");
}

#[test]
fn a_test_that_also_fails_without_the_mutant_kills_nothing() {
    let assessed = by_reference("a1", |it| if it.version == Fixed && it.nth < FIVE { Pass } else { Fail });
    assert_eq!(
        (verdicts(&assessed), flaky(&assessed)),
        (vec![(Survived, None)], vec![("a1", FlakyReason::FailsInControl)])
    );
    assert_eq!(assessed.assessment.summary.tests.broken, 0, "the penalty stays that of the five runs");
}

#[test]
fn a_kill_is_taken_back_when_its_killer_turns_out_flaky() {
    let script = |it: &Call| match (it.version, it.nth) {
        (Mutant(0), _) | (Mutant(1), 0) => Fail,
        _ => Pass,
    };
    assert_eq!(verdicts(&Fake::new("a1", script).with_mutants(2).assess(Engine::Reference)), [(Survived, None); 2]);
}

#[test]
fn an_endless_loop_kills_and_is_not_waited_for_twice() {
    let hangs = by_reference("a1", |it| if it.version == Fixed { Pass } else { Hang });
    assert_eq!(verdicts(&hangs), [(TimedOut, Some("a#a1"))]);
    let slow_in_the_repeat = by_reference("a1", |it| match (it.version, it.nth) {
        (Fixed, _) => Take(Duration::from_millis(100)),
        (_, 0) => Hang,
        _ => Take(Duration::from_millis(1600)),
    });
    assert_eq!(verdicts(&slow_in_the_repeat)[0].0, TimedOut);
}

#[test]
fn a_slow_test_within_the_limit_kills_nothing() {
    let slow = by_reference("a1", |it| if it.version == Fixed { Pass } else { Take(Duration::from_secs(9)) });
    assert_eq!(verdicts(&slow), [(Survived, None)]);
    let once = by_reference("a1", |it| match (it.version, it.nth) {
        (Fixed, _) => Take(Duration::from_millis(100)),
        (_, 0) => Hang,
        _ => Take(Duration::from_millis(1400)),
    });
    assert_eq!(flaky(&once), [("a1", FlakyReason::NotRepeated)]);
}

#[test]
fn only_the_test_that_timed_out_is_hurried_in_the_repeat() {
    let assessed = by_reference("a1 a2", |it| match (it.test, it.version) {
        (_, Fixed) => Pass,
        ("a1", _) => Take(Duration::from_secs(5)),
        _ => Hang,
    });
    assert_eq!((verdicts(&assessed), flaky(&assessed)), (vec![(TimedOut, Some("a#a2"))], vec![]));
    let slow_failure = by_reference("a1", |it| match (it.version, it.nth) {
        (Fixed, _) => Pass,
        (_, 0) => Fail,
        _ => Take(Duration::from_secs(5)),
    });
    assert_eq!(verdicts(&slow_failure), [(Survived, None)]);
}

#[test]
fn a_test_that_ends_the_control_run_is_left_out() {
    let assessed = by_reference("a1 a2", |it| match (it.test, it.version) {
        ("a1", Fixed) if it.nth >= FIVE => EndProcess,
        ("a2", Mutant(_)) => Fail,
        _ => Pass,
    });
    assert_eq!(verdicts(&assessed), [(Killed, Some("a#a2"))]);
    assert_eq!(flaky(&assessed), [("a1", FlakyReason::FailsInControl)]);
}

#[test]
fn a_flaky_test_that_ends_the_process_does_not_hide_a_later_killer() {
    let assessed = by_reference("a1 a2", |it| match (it.test, it.version) {
        ("a1", Mutant(_)) if it.nth != 1 => EndProcess,
        ("a2", Mutant(_)) => Fail,
        _ => Pass,
    });
    assert_eq!(verdicts(&assessed), [(Killed, Some("a#a2"))]);
}

#[test]
fn a_mutants_own_report_of_being_reached_counts_only_if_the_schemas_run_is_incomplete() {
    let status = |reached: Vec<usize>, is_complete, script| {
        let mut fake = Fake::new("a1", script).with_mutants(1);
        fake.reached = Some((reached, is_complete));
        fake.assess(Engine::Reference).assessment.details.mutants[0].status
    };
    assert_eq!(status(vec![], true, |_| Pass), NotCovered);
    assert_eq!(status(vec![], false, |_| Pass), Survived);
    assert_eq!(status(vec![], false, |_| PassWithoutUsingChange), NotCovered);
    assert_eq!(status(vec![0], true, |_| PassWithoutUsingChange), Survived);
}

#[test]
fn without_a_stable_test_no_mutant_is_run() {
    let assessed = Fake::new("a1", |_| Fail).with_mutants(2).assess(Engine::Default);
    assert_eq!(verdicts(&assessed), [(NotCovered, None); 2]);
    assert_eq!(assessed.assessment.details.mutants[0].way, JudgedBy::Unreached);
    assert!(assessed.runs.of(Mutant(0)).is_empty());
}

fn with_fast_engine(
    tests: &str,
    mutants: usize,
    script: fn(&Call) -> Act,
    fast_engine: fn(&mut MutantTracker),
) -> Fake {
    let mut fake = Fake::new(tests, script).with_mutants(mutants);
    fake.fast_engine = fast_engine;
    fake
}

#[test]
fn the_reference_engine_judges_whatever_the_fast_one_does_not() {
    let fast = |tracker: &mut MutantTracker| {
        tracker.decide(0, MutantFinding::Killed { by: 0..2, timed_out: false }, JudgedBy::Copy);
        tracker.decide_unaffected(1, true);
        tracker.fall_back(2, FallbackReason::of_suite("it has a socket"));
    };
    let assessed = with_fast_engine("a1 a2", 4, a2_kills, fast).assess(Engine::Default);
    assert_eq!(
        verdicts(&assessed),
        [(Killed, Some("a")), (Survived, None), (Killed, Some("a#a2")), (Killed, Some("a#a2"))]
    );
    let mutants = &assessed.assessment.details.mutants;
    assert_eq!([0, 1, 2].map(|it| mutants[it].way), [JudgedBy::Copy, JudgedBy::Uninfected, JudgedBy::NewProcess]);
    assert_eq!(mutants[2].because.as_deref(), Some("it has a socket"));
    assert!(assessed.runs.of(Mutant(0)).is_empty());
}

#[test]
fn the_reference_engine_never_asks_the_fast_one() {
    let fake = with_fast_engine("a1 a2", 1, a2_kills, |tracker| tracker.decide_unaffected(0, false));
    assert_eq!(verdicts(&fake.assess(Engine::Reference))[0].0, Killed);
}

#[test]
fn a_failure_in_the_fast_engine_serves_as_the_repeat_only_for_the_same_test_in_a_steady_suite() {
    let runs = |tests, script, fast| {
        let assessed = with_fast_engine(tests, 1, script, fast).assess(Engine::Default);
        (verdicts(&assessed)[0].0, assessed.runs.of(Mutant(0)).len())
    };
    let saw_second: fn(&mut MutantTracker) =
        |tracker| tracker.fall_back(0, FallbackReason::of_mutant("slow", Some(1..2)));
    assert_eq!(runs("a1 a2", a2_kills, saw_second), (Killed, 1));
    assert_eq!(runs("a2 a3", a2_kills, saw_second), (Killed, 2));
    assert_eq!(
        runs("a1 a2 a3", |it| if it.test == "a3" && it.nth == 1 { Fail } else { a2_kills(it) }, saw_second),
        (Killed, 3)
    );
    let unused = |it: &Call| if a2_kills(it) == Fail { FailWithoutUsingChange } else { PassWithoutUsingChange };
    assert_eq!(runs("a1 a2", unused, saw_second).0, Survived);
}

#[test]
fn only_a_proof_spares_the_wait_for_an_endless_loop() {
    fn may_loop(tests: std::ops::Range<usize>) -> FallbackReason {
        FallbackReason { may_be_endless: true, ..FallbackReason::of_mutant("slow", Some(tests)) }
    }
    let statuses = |proves_endless| {
        let mut fake = with_fast_engine(
            "a1 a2",
            3,
            |_| Pass,
            |tracker| {
                tracker.fall_back(0, may_loop(0..1));
                tracker.fall_back(1, may_loop(0..2));
                tracker.fall_back(2, FallbackReason::of_mutant("deep", Some(0..1)));
            },
        );
        fake.proves_endless = proves_endless;
        fake.assess(Engine::Default).assessment.details.mutants.iter().map(|it| it.status).collect::<Vec<_>>()
    };
    assert_eq!((statuses(true), statuses(false)), (vec![TimedOut, Survived, Survived], vec![Survived; 3]));
}
