//! Looks for the real fault.

use std::collections::BTreeMap;

use anyhow::Result;

use super::blame::{Blame, blame};
use super::launch::{Launch, Plugin};
use super::outcome::Revealing;
use super::run::{Failure, Run};
use super::suite::{LeftOut, StableSuite};
use crate::subject::Classes;

/// The stable tests that fail on the buggy version, up to the first that ends or stalls the JVM.
#[derive(Default)]
pub struct Failing {
    pub revealing: BTreeMap<usize, Revealing>,
    /// For a class or member that the version lacks.
    pub unlinked: BTreeMap<usize, Revealing>,
}

pub fn search(suite: &mut StableSuite) -> Result<Failing> {
    let (mut failing, mut left_out) = (Failing::default(), LeftOut::new());
    loop {
        let buggy = run_buggy(suite, |launch| suite.run_to_end(launch, &left_out))?;
        let (unlinked, real): (Vec<&Failure>, Vec<&Failure>) = buggy
            .failures
            .iter()
            .filter(|failure| suite.flaky.counts(&failure.tests))
            .partition(|failure| failure.linkage);
        failing.unlinked.extend(describe(suite, &unlinked));

        // A test that met a missing member may have left undone what a later one needs. So those tests go, then those
        // that need them, and the question is put again.
        let linkage = buggy.failures.iter().filter(|failure| failure.linkage).map(|it| (it.tests.clone(), it.starts));
        let met_missing: Vec<_> = linkage.chain(buggy.met_missing.iter().cloned()).collect();
        if real.iter().any(|failure| met_missing.iter().any(|(_, starts)| *starts <= failure.starts)) {
            left_out.extend(met_missing.into_iter().flat_map(|(tests, _)| tests));
            leave_out_dependants(suite, &mut left_out)?;
            continue;
        }
        let Some(mut revealing) = confirm(suite, real, &mut left_out)? else { continue };
        if let Some(cause) = buggy.cut_short_by().filter(|cause| !suite.flaky.counts(&cause.tests)) {
            left_out.extend(cause.tests.clone());
            continue;
        }
        failing.unlinked.extend(describe(suite, &take_explained_by_stubs(suite, &mut revealing, &left_out)?));
        failing.revealing = describe(suite, &revealing);
        return Ok(failing);
    }
}

fn witnessed(classes: Classes) -> Launch {
    Launch { plugin: Some(Plugin::Witness), ..Launch::of(classes) }
}

fn run_buggy(suite: &StableSuite, run: impl FnOnce(Launch) -> Result<Run>) -> Result<Run> {
    let mut run = run(witnessed(Classes::Buggy))?;
    // The use of a changed resource or jar goes unseen.
    if suite.stage.change.reaches_beyond_classes {
        run.failures.iter_mut().for_each(|failure| failure.used = true);
    }
    Ok(run)
}

fn leave_out_dependants(suite: &StableSuite, left_out: &mut LeftOut) -> Result<()> {
    loop {
        let fixed = suite.run_to_end(Launch::of(Classes::Fixed), left_out)?;
        if fixed.failures.is_empty() {
            return Ok(());
        }
        left_out.extend(fixed.failed().into_keys());
    }
}

/// Those failures that are the buggy version's. `None` if the search must begin again, without one more test.
fn confirm<'a>(
    suite: &mut StableSuite,
    failures: Vec<&'a Failure>,
    left_out: &mut LeftOut,
) -> Result<Option<Vec<&'a Failure>>> {
    let Some(&last) = failures.last() else { return Ok(Some(failures)) };
    let control = suite.control(witnessed(Classes::Fixed), left_out, last)?;
    let (mut repeats, mut confirmed) = (Vec::new(), failures);
    while repeats.len() < suite.flaky.repeats() && !confirmed.is_empty() {
        repeats.push(run_buggy(suite, |launch| suite.repeat(launch, left_out, last))?);
        let mut left = Vec::new();
        for failure in confirmed {
            match blame(failure, &control, &repeats) {
                Blame::Change => left.push(failure),
                Blame::Test(check) => suite.flaky.note(&failure.tests, check, &failure.message),
                Blame::Open => {
                    suite.leave_out_causes(failure, &control, &repeats, left_out);
                    return Ok(None);
                }
            }
        }
        confirmed = left;
    }
    Ok(Some(confirmed))
}

/// A test that lists a class's members meets a missing one without any error. It shows itself when stand-ins are
/// added: then it passes, or calls one.
fn take_explained_by_stubs<'a>(
    suite: &StableSuite,
    failures: &mut Vec<&'a Failure>,
    left_out: &LeftOut,
) -> Result<Vec<&'a Failure>> {
    let Some(&last) = failures.last() else { return Ok(Vec::new()) };
    let Some(stubbed) = suite.stage.stubbed()? else { return Ok(Vec::new()) };
    let run = suite.repeat(witnessed(Classes::Stubbed(&stubbed)), left_out, last)?;
    let is_explained =
        |failure: &mut &Failure| run.failure_of(&failure.tests).map_or(run.is_past(failure), |again| again.linkage);
    Ok(failures.extract_if(.., is_explained).collect())
}

/// The first failure of each test.
fn describe(suite: &StableSuite, failures: &[&Failure]) -> BTreeMap<usize, Revealing> {
    let mut described = BTreeMap::new();
    for Failure { tests, why, message, .. } in failures {
        for test in tests.clone() {
            let revealing = || Revealing { test: suite.tests[test].clone(), why: *why, message: message.clone() };
            described.entry(test).or_insert_with(revealing);
        }
    }
    described
}
