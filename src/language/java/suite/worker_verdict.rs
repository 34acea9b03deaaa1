//! Judges a mutant by the worker's runs, with the same rule as every other engine.

use anyhow::Result;

use crate::assess::{
    Blame, DiscountedTests, FailureKind, FallbackReason, JudgedBy, MutantFinding, SuiteRun, TestFailure, blame,
};
use crate::language::java::wire::worker::{WorkerFailure, WorkerRun};

/// What the worker's runs say of a mutant.
#[derive(Debug, PartialEq)]
pub enum WorkerAnswer {
    Decided(MutantFinding, JudgedBy),
    /// A test ran out of time, stack or memory, which only a run without instrumentation can judge.
    NeedsNewJvm(FallbackReason),
    /// They do not prove what a new JVM would see. A copy of a JVM may.
    Unsure,
}

/// A run, or what follows from the worker's failure to make it.
pub type WorkerOutcome = Result<WorkerRun, WorkerAnswer>;

/// `rerun` makes a repeat, or with `false` a control run. `None` if a test has turned out flaky, so that the mutant
/// must be tried again.
pub fn judge(
    first: WorkerOutcome,
    discounted: &mut DiscountedTests,
    mut rerun: impl FnMut(bool) -> Result<WorkerOutcome>,
) -> Result<Option<WorkerAnswer>> {
    let first = match first {
        Ok(run) => run,
        Err(answer) => return Ok(Some(answer)),
    };
    let way = if first.in_order { JudgedBy::InOrder } else { JudgedBy::Selected };
    let Some(failed) = first.failures.first() else {
        return Ok(Some(match first.needs_control.then(|| rerun(false)).transpose()? {
            Some(Err(answer)) => answer,
            Some(Ok(control)) if !control.failures.is_empty() => WorkerAnswer::Unsure,
            _ => WorkerAnswer::Decided(MutantFinding::Survives { reached: true }, way),
        }));
    };
    // A proven endless loop needs no repeat, and chance can well make a test fail twice.
    let repeats = if failed.endless { 0 } else { discounted.repeats().max(1 + usize::from(failed.random)) };
    let (failure, mut runs, mut verdict) = (as_failure(failed), Vec::new(), Blame::Change);
    while runs.len() <= repeats && verdict == Blame::Change {
        match rerun(!runs.is_empty())? {
            Ok(run) => runs.push(SuiteRun {
                failures: run.failures.iter().map(as_failure).collect(),
                complete: true,
                ..SuiteRun::default()
            }),
            Err(answer) => return Ok(Some(answer)),
        }
        verdict = blame(&failure, &runs[0], &runs[1..]);
    }
    Ok(match verdict {
        Blame::Change => {
            Some(WorkerAnswer::Decided(MutantFinding::Killed { by: failure.tests, timed_out: failed.endless }, way))
        }
        Blame::FlakyTest(reason) if failed.random && !failed.endless => {
            discounted.note_flaky(&failure.tests, reason, &failure.message);
            None
        }
        // Without chance, it is more likely the worker that differs from a new JVM.
        _ => Some(WorkerAnswer::Unsure),
    })
}

fn as_failure(WorkerFailure { test, used, message, .. }: &WorkerFailure) -> TestFailure {
    let (tests, why, message) = (*test..test + 1, FailureKind::Failed, message.clone());
    TestFailure { tests, why, message, met_missing: false, exhausted: false, used: *used, starts: 0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assess::{FlakyReason, Test};

    /// Each letter is a run: `p`asses, passes by the `c`lock, `f`ails, fails by `r`andom, likewise but `u`nused, or is
    /// `e`ndless. Returns the answer, why the test is flaky, and which reruns had the mutant.
    fn judged(runs: &str) -> (Option<WorkerAnswer>, Option<FlakyReason>, Vec<bool>) {
        let mut runs = runs.chars().map(|it| {
            let failure = WorkerFailure {
                test: 0,
                used: it != 'u',
                endless: it == 'e',
                random: "ru".contains(it),
                message: "no".into(),
            };
            let failures = Vec::from_iter((!"pc".contains(it)).then_some(failure));
            Ok(WorkerRun { in_order: false, failures, complete: true, needs_control: it == 'c' })
        });
        let (mut discounted, mut asked) = (DiscountedTests::default(), Vec::new());
        let answer = judge(runs.next().unwrap(), &mut discounted, |with_mutant| {
            asked.push(with_mutant);
            Ok(runs.next().unwrap())
        });
        let flaky = discounted.flaky(&[Test { class: "A".into(), method: "a".into() }]).pop();
        (answer.unwrap(), flaky.map(|it| it.check), asked)
    }

    fn decided(finding: MutantFinding) -> Option<WorkerAnswer> {
        Some(WorkerAnswer::Decided(finding, JudgedBy::Selected))
    }

    #[test]
    fn a_kill_needs_a_control_run_and_its_repeats() {
        let killed = |timed_out| decided(MutantFinding::Killed { by: 0..1, timed_out });
        assert_eq!(judged("fpf"), (killed(false), None, vec![false, true]));
        assert_eq!(judged("rprr"), (killed(false), None, vec![false, true, true]));
        assert_eq!(judged("ep"), (killed(true), None, vec![false]));
    }

    #[test]
    fn only_a_test_that_depends_on_chance_is_found_flaky() {
        assert_eq!(judged("rr"), (None, Some(FlakyReason::FailsInControl), vec![false]));
        assert_eq!(judged("rprp"), (None, Some(FlakyReason::NotRepeated), vec![false, true, true]));
        assert_eq!(judged("up"), (None, Some(FlakyReason::Unused), vec![false]));
        for runs in ["ff", "fpp", "ee"] {
            assert!(matches!(judged(runs), (Some(WorkerAnswer::Unsure), None, _)), "{runs}");
        }
    }

    #[test]
    fn a_survival_needs_a_control_run_if_the_clock_had_a_part() {
        let survives = || decided(MutantFinding::Survives { reached: true });
        assert_eq!([judged("p"), judged("cp")], [(survives(), None, vec![]), (survives(), None, vec![false])]);
        assert_eq!(judged("cr").0, Some(WorkerAnswer::Unsure));
    }
}
