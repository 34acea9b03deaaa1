//! Judges mutants by what the suite does in copies of one JVM.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::copies::{Control, Copies, Pass};
use super::{Doubt, Finding};
use crate::assess::blame::{Blame, FlakyTests, blame};
use crate::assess::outcome::Why;
use crate::assess::run::{Failure, Run};
use crate::assess::suite::StableSuite;

/// How many passes may end with nothing decided, before new JVMs take over.
const IDLE_PASSES: usize = 3;

pub type Findings = BTreeMap<usize, Result<Finding, Doubt>>;

/// Adds to `findings` as it goes, so that they stand even if the JVM is lost. A mutant that never infects gets none.
pub fn judge(
    suite: &mut StableSuite,
    copies: &mut Copies,
    mutants: &BTreeSet<usize>,
    findings: &mut Findings,
) -> Result<()> {
    let (mut idle, mut hindrance) = (0, "the mutant matters before the JVM can be copied".to_owned());
    loop {
        let is_open = |mutant: &usize| !findings.contains_key(mutant) && copies.checkpoint(*mutant).is_some();
        let open: Vec<usize> = mutants.iter().copied().filter(is_open).collect();
        if open.is_empty() || idle == IDLE_PASSES {
            findings.extend(open.into_iter().map(|mutant| (mutant, Err(Doubt::of_suite(&hindrance)))));
            return Ok(());
        }
        let (before, flaky) = (findings.len(), &suite.flaky);
        let Pass { runs, control } =
            copies.pass(open, &|_, run| flaky.first_that_counts(run).is_some(), flaky, Control::ToTheEnd)?;
        let mut failures = BTreeMap::new();
        for (mutant, run) in &runs {
            match first_look(run, &control, flaky) {
                Look::Found(finding) => drop(findings.insert(*mutant, finding)),
                Look::Fails(failure) => drop(failures.insert(*mutant, failure)),
                Look::Open => {}
            }
        }
        if let Some(failure) = flaky.first_that_counts(&control) {
            hindrance =
                format!("{} {} in a copy of the JVM: {}", suite.name(&failure.tests), failure.why, failure.message);
        }
        confirm(suite, copies, failures, &control, findings)?;
        idle = if findings.len() == before { idle + 1 } else { 0 };
    }
}

enum Look<'a> {
    Found(Result<Finding, Doubt>),
    /// In a test that passes in the control.
    Fails(&'a Failure),
    /// The control did not get so far.
    Open,
}

fn first_look<'a>(run: &'a Run, control: &Run, flaky: &FlakyTests) -> Look<'a> {
    let Some(failure) = flaky.first_that_counts(run).or(run.cut_short_by()) else {
        return Look::Found(Ok(Finding::Survives { reached: true }));
    };
    let passes_in_control = control.is_past(failure) && control.failure_of(&failure.tests).is_none();
    let seen_failing = passes_in_control.then(|| failure.tests.clone());
    match failure.why {
        Why::Failed if !failure.exhausted => {
            if passes_in_control {
                Look::Fails(failure)
            } else {
                Look::Open
            }
        }
        Why::Failed => Look::Found(Err(Doubt::of_mutant(
            "a test runs out of stack, memory or its own time with the mutant",
            seen_failing,
        ))),
        _ => Look::Found(Err(Doubt {
            may_be_endless: true,
            ..Doubt::of_mutant("a test runs far longer with the mutant, or ends the JVM", seen_failing)
        })),
    }
}

/// Has each failure repeat in a pass of its own: two copies from one checkpoint would draw the same random numbers.
fn confirm(
    suite: &mut StableSuite,
    copies: &mut Copies,
    mut failures: BTreeMap<usize, &Failure>,
    control: &Run,
    findings: &mut Findings,
) -> Result<()> {
    let mut repeats = 0;
    while repeats < suite.flaky.repeats() && !failures.is_empty() {
        let enough = |mutant: usize, run: &Run| run.settles(failures[&mutant]);
        let Pass { runs, .. } =
            copies.pass(failures.keys().copied(), &enough, &suite.flaky, Control::ToTheLastCheckpoint)?;
        repeats += 1;
        failures.retain(|mutant, failure| {
            match runs.get(mutant).map_or(Blame::Open, |run| blame(failure, control, [run])) {
                Blame::Change => true,
                Blame::Test(check) => {
                    suite.flaky.note(&failure.tests, check, &failure.message);
                    false
                }
                Blame::Open => false,
            }
        });
    }
    let kill = |(mutant, failure): (usize, &Failure)| {
        (mutant, Ok(Finding::Killed { by: failure.tests.clone(), timed_out: false }))
    };
    findings.extend(failures.into_iter().map(kill));
    Ok(())
}
