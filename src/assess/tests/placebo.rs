//! What a code-bound test earns.

use super::fake::Act::*;
use super::fake::{Act, Assessed, Call, Fake};
use crate::assess::CodeVersion::{Buggy, Fixed, Mutant, Placebo};
use crate::assess::{Engine, FlakyReason};

fn assessed(script: fn(&Call) -> Act) -> Assessed {
    let mut fake = Fake::new("a1 a2", script).with_mutants(2).with_fault();
    fake.tells_placebo = true;
    fake.assess(Engine::Reference)
}

/// `a1` does this wherever the code differs. `a2` kills mutant 0.
fn with_a1(it: &Call, on_other_code: Act) -> Act {
    match (it.test, it.version) {
        ("a1", Placebo | Mutant(_) | Buggy) => on_other_code,
        ("a2", Mutant(0)) => Fail,
        _ => Pass,
    }
}

#[test]
fn it_kills_and_reveals_nothing_and_keeps_its_coverage() {
    let scripts: [fn(&Call) -> Act; 3] = [|it| with_a1(it, Fail), |it| with_a1(it, EndProcess), |it| with_a1(it, Hang)];
    for assessed in scripts.map(assessed) {
        let summary = &assessed.assessment.summary;
        assert_eq!(summary.one_line(), "2 tests, 2/2 lines, 1/2 mutants");
        assert_eq!((summary.tests.code_bound, summary.tests.broken, summary.tests.flaky), (Some(1), 0, 0));
        assert_eq!(assessed.part(&assessed.stable).discounted.code_bound().collect::<Vec<_>>(), [0]);
        assert_eq!(assessed.runs.of(Mutant(0)).len(), 2, "it does not make the suite a flaky one");
    }
}

#[test]
fn one_that_stops_the_run_is_not_waited_for_with_each_mutant() {
    assert_eq!(assessed(|it| with_a1(it, Hang)).runs.of(Mutant(1)), ["a2"]);
}

#[test]
fn one_that_hides_behind_another_is_found() {
    let assessed = assessed(|it| if it.version == Fixed { Pass } else { EndProcess });
    let summary = &assessed.assessment.summary;
    assert_eq!((summary.tests.code_bound, summary.mutants.killed), (Some(2), 0));
}

#[test]
fn a_failure_on_the_placebo_must_repeat() {
    let details = assessed(|it| if (it.test, it.version, it.nth) == ("a1", Placebo, 0) { Fail } else { Pass })
        .suite
        .assessment
        .details;
    assert_eq!((details.code_bound.unwrap().len(), details.flaky[0].check), (0, FlakyReason::NotRepeated));
}
