//! What an assessment adds up to.

use super::fake::Act::*;
use super::fake::{Act, Call, Fake};
use crate::assess::CodeVersion::{Buggy, Mutant};
use crate::assess::{Engine, Goal, GoalCounts, assess};

/// `b1` is broken. Mutant 0 is killed, 1 loops, 2 survives, and 3 is not reached.
fn fake() -> Fake {
    fn script(it: &Call) -> Act {
        match (it.test, it.version) {
            ("b1", _) | ("a1", Mutant(0) | Buggy) => Fail,
            ("a2", Mutant(1)) => Hang,
            _ => Pass,
        }
    }
    let mut fake = Fake::new("a1 a2 b1", script).with_mutants(4).with_fault();
    fake.reached = Some((vec![0, 1, 2], true));
    fake
}

#[test]
fn the_summary_counts_what_only_the_stable_tests_achieve() {
    let summary = fake().assess(Engine::Reference).suite.assessment.summary;
    let expected = serde_json::json!({
        "tests": {"classes": 2, "uncompilable_classes": 0, "total": 3, "broken": 1, "flaky": 0, "code_bound": 0},
        "lines": {"total": 3, "covered": 2},
        "branches": {"total": 6, "covered": 2},
        "mutants": {"total": 4, "covered": 3, "killed": 2, "timed_out": 1},
        "fault_found": true, "revealing_tests": 1, "execution_ms": 0,
    });
    assert_eq!(serde_json::to_value(&summary).unwrap(), expected);
    assert_eq!(summary.one_line(), "3 tests, 2/3 lines, 2/4 mutants, fault found");
}

#[test]
fn a_fault_that_is_missed_differs_from_none() {
    let found = |fake: Fake| fake.assess(Engine::Default).assessment.summary.fault_found;
    assert_eq!([found(Fake::new("a1", |_| Pass)), found(Fake::new("a1", |_| Pass).with_fault())], [None, Some(false)]);
}

#[test]
fn the_goals_are_those_that_the_summary_counts() {
    let goals = fake().assess(Engine::Reference).assessment.details.goals();
    let GoalCounts { lines, branches, mutants, faults } = goals.iter().collect();
    assert_eq!([lines, branches, mutants, faults], [2, 2, 2, 1]);
    assert!(goals.contains(&Goal::Mutant(1)) && !goals.contains(&Goal::Line(3)));
}

#[test]
fn the_mutation_phase_can_be_left_out() {
    let fake = fake();
    let (runs, assessed) = (fake.runs.clone(), assess(Box::new(fake), None).unwrap());
    let summary = &assessed.assessment.summary;
    assert_eq!((summary.mutants.total, summary.lines.covered, summary.fault_found), (0, 2, Some(true)));
    assert!(runs.of(Mutant(0)).is_empty());
}

#[test]
fn each_run_is_charged_to_its_phase() {
    let phases = Fake::new("a1", |_| Pass)
        .with_mutants(2)
        .with_fault()
        .assess(Engine::Reference)
        .suite
        .assessment
        .details
        .phases;
    let runs: Vec<_> = phases.iter().map(|phase| (phase.name.as_str(), phase.cpu_ms / 1000)).collect();
    assert_eq!(
        runs,
        [("compile", 0), ("stability", 5), ("coverage", 0), ("mutation", 2), ("fault", 1), ("placebo", 1)]
    );
}

#[test]
fn a_part_of_the_suite_keeps_what_is_known_of_flaky_tests() {
    let fake =
        Fake::new("a1 a2", |it| if it.test == "a2" && it.version == Mutant(0) && it.nth == 0 { Fail } else { Pass });
    let assessed = fake.with_mutants(1).assess(Engine::Reference);
    assert_eq!(assessed.part(&assessed.stable[1..]).discounted.indexes().collect::<Vec<_>>(), [0]);
}
