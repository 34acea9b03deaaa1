//! Judges mutants by what the suite does in copies of one process. `docs/engine.md` explains the method.

use std::collections::BTreeMap;

use anyhow::Result;

use super::finding::{FallbackReason, MutantFinding};
use crate::assess::blame::{Blame, blame};
use crate::assess::discounted::DiscountedTests;
use crate::assess::outcome::FailureKind;
use crate::assess::run::{SuiteRun, TestFailure};
use crate::assess::stable_suite::StableSuite;

/// How many walks in a row may decide nothing, before the reference engine takes over.
const IDLE_WALKS: usize = 3;

/// A process that runs the suite, and that can be copied between two tests.
pub trait ProcessCopies {
    /// Whether the mutant changes a value anywhere in the suite.
    fn infects(&self, mutant: usize) -> bool;

    /// Runs the suite without a mutant. Just before each of these mutants first changes a value, a copy of the process
    /// runs the rest of the suite with that mutant, until `enough`.
    fn walk(
        &mut self,
        mutants: &[usize],
        enough: &dyn Fn(usize, &SuiteRun) -> bool,
        discounted: &DiscountedTests,
        control: ControlRun,
    ) -> Result<Walk>;

    /// Has later walks try these mutants from nearer the suite's start, where a copy has less to inherit.
    fn start_earlier(&mut self, mutants: &[usize]);
}

/// How far the run without a mutant goes.
#[derive(Clone, Copy, PartialEq)]
pub enum ControlRun {
    /// After each checkpoint it goes on in a copy, as the runs with a mutant do.
    ToTheEnd,
    /// It only leads from one checkpoint to the next.
    ToTheLastCheckpoint,
}

/// The runs of one walk through the suite.
pub struct Walk {
    /// By mutant, from its checkpoint on. A mutant that is missing could not be tried in this walk.
    pub runs: BTreeMap<usize, SuiteRun>,
    /// Without a mutant. It ends at the first failure that counts.
    pub control: SuiteRun,
}

/// A finding or a fallback, by the mutant's number.
pub type CopyFindings = BTreeMap<usize, Result<MutantFinding, FallbackReason>>;

/// Adds to `findings` as it goes, so that they are kept even if the process is lost. A mutant that never infects gets none.
pub fn judge_in_copies(
    suite: &mut StableSuite,
    copies: &mut dyn ProcessCopies,
    mutants: &[usize],
    findings: &mut CopyFindings,
) -> Result<()> {
    let process = suite.runner.process_name();
    let (mut idle_walks, mut hindrance) = (0, format!("the mutant matters before the {process} can be copied"));
    loop {
        let is_open = |mutant: &usize| !findings.contains_key(mutant) && copies.infects(*mutant);
        let open: Vec<usize> = mutants.iter().copied().filter(is_open).collect();
        if open.is_empty() || idle_walks == IDLE_WALKS {
            findings.extend(open.into_iter().map(|mutant| (mutant, Err(FallbackReason::of_suite(&hindrance)))));
            return Ok(());
        }
        let (found_before, discounted) = (findings.len(), &suite.discounted);
        let Walk { runs, control } = copies.walk(
            &open,
            &|_, run| discounted.first_that_counts(run).is_some(),
            discounted,
            ControlRun::ToTheEnd,
        )?;
        // What fails a test in a copy, such as the time that has passed, can as well hide a mutant there.
        let control_failure = discounted.first_that_counts(&control);
        let has_control_passed = control.complete && control_failure.is_none();
        let (mut failures, mut without_control) = (BTreeMap::new(), Vec::new());
        for (&mutant, run) in &runs {
            match discounted.first_that_counts(run).or(run.cut_short_by()) {
                None if has_control_passed => {
                    findings.insert(mutant, Ok(MutantFinding::Survives { reached: true }));
                }
                Some(failure) if failure.why != FailureKind::Failed || failure.exhausted => {
                    findings.insert(mutant, Err(fallback_for_limits(failure, &control, process)));
                }
                Some(failure) if passes_in(&control, failure) => {
                    failures.insert(mutant, failure);
                }
                // The control run did not get so far, so the mutant waits for the next walk.
                _ => without_control.push(mutant),
            }
        }
        if let Some(failure) = control_failure {
            copies.start_earlier(&without_control);
            let test = suite.name(&failure.tests);
            hindrance = format!("{test} {} in a copy of the {process}: {}", failure.why, failure.message);
        }
        confirm(suite, copies, failures, &control, findings)?;
        idle_walks = if findings.len() == found_before { idle_walks + 1 } else { 0 };
    }
}

fn passes_in(control: &SuiteRun, failure: &TestFailure) -> bool {
    control.is_past(failure) && control.failure_of(&failure.tests).is_none()
}

/// Instrumented code in a copy uses more time and stack than the mutant alone would, so running out of them is no kill.
fn fallback_for_limits(failure: &TestFailure, control: &SuiteRun, process: &str) -> FallbackReason {
    let seen_failing = passes_in(control, failure).then(|| failure.tests.clone());
    if failure.why == FailureKind::Failed {
        return FallbackReason::of_mutant(
            "a test runs out of stack, memory or its own time with the mutant",
            seen_failing,
        );
    }
    let reason = format!("a test runs far longer with the mutant, or ends the {process}");
    FallbackReason { may_be_endless: true, ..FallbackReason::of_mutant(&reason, seen_failing) }
}

/// Each failure must repeat in a walk of its own: two copies from one checkpoint would draw the same random numbers.
fn confirm(
    suite: &mut StableSuite,
    copies: &mut dyn ProcessCopies,
    mut failures: BTreeMap<usize, &TestFailure>,
    control: &SuiteRun,
    findings: &mut CopyFindings,
) -> Result<()> {
    let mut repeats = 0;
    while repeats < suite.discounted.repeats() && !failures.is_empty() {
        let mutants: Vec<usize> = failures.keys().copied().collect();
        let enough = |mutant: usize, run: &SuiteRun| run.settles(failures[&mutant]);
        let Walk { runs, .. } = copies.walk(&mutants, &enough, &suite.discounted, ControlRun::ToTheLastCheckpoint)?;
        repeats += 1;
        for (mutant, failure) in std::mem::take(&mut failures) {
            match runs.get(&mutant).map_or(Blame::Undecided, |run| blame(failure, control, [run])) {
                Blame::Change => {
                    failures.insert(mutant, failure);
                }
                Blame::FlakyTest(reason) => suite.discounted.note_flaky(&failure.tests, reason, &failure.message),
                Blame::Undecided => {}
            }
        }
    }
    for (mutant, failure) in failures {
        findings.insert(mutant, Ok(MutantFinding::Killed { by: failure.tests.clone(), timed_out: false }));
    }
    Ok(())
}
