//! Decides which stable tests reveal the real fault.

use std::collections::BTreeMap;

use anyhow::Result;

use super::blame::{Blame, blame};
use super::outcome::RevealingTest;
use super::run::TestFailure;
use super::runner::CodeVersion;
use super::stable_suite::{LeftOut, StableSuite};

/// The stable tests that fail on the buggy version, up to the first that ends the process or times out.
#[derive(Default)]
pub struct FaultFindings {
    pub revealing: BTreeMap<usize, RevealingTest>,
    /// The tests that fail because the version lacks a class or member. They reveal nothing.
    pub unlinked: BTreeMap<usize, RevealingTest>,
}

pub fn search_fault(suite: &mut StableSuite) -> Result<FaultFindings> {
    let (mut findings, mut left_out) = (FaultFindings::default(), LeftOut::new());
    loop {
        let buggy = suite.run_to_end(CodeVersion::Buggy, &left_out)?;
        let (unlinked, real): (Vec<&TestFailure>, Vec<&TestFailure>) = buggy
            .failures
            .iter()
            .filter(|failure| suite.flaky.counts(&failure.tests))
            .partition(|failure| failure.met_missing);
        findings.unlinked.extend(describe(suite, &unlinked));

        // A test that met a missing member may have left undone what a later one needs. So those tests are left
        // out, with the tests that need them, and the search begins again.
        let failed_for_missing =
            buggy.failures.iter().filter(|failure| failure.met_missing).map(|it| (it.tests.clone(), it.starts));
        let met_missing: Vec<_> = failed_for_missing.chain(buggy.caught_missing.iter().cloned()).collect();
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
        let explained = take_explained_by_stubs(suite, &mut revealing, &left_out)?;
        findings.unlinked.extend(describe(suite, &explained));
        findings.revealing = describe(suite, &revealing);
        return Ok(findings);
    }
}

/// Leaves out the tests that fail on the fixed version once `left_out` are gone.
fn leave_out_dependants(suite: &StableSuite, left_out: &mut LeftOut) -> Result<()> {
    loop {
        let fixed = suite.run_to_end(CodeVersion::Fixed, left_out)?;
        if fixed.failures.is_empty() {
            return Ok(());
        }
        left_out.extend(fixed.failed().into_keys());
    }
}

/// The failures that the buggy version has caused. `None` if the search must begin again, without one more test.
fn confirm<'a>(
    suite: &mut StableSuite,
    failures: Vec<&'a TestFailure>,
    left_out: &mut LeftOut,
) -> Result<Option<Vec<&'a TestFailure>>> {
    let Some(&last) = failures.last() else { return Ok(Some(failures)) };
    let control = suite.control(CodeVersion::ControlForBuggy, left_out, last)?;
    let (mut repeats, mut confirmed) = (Vec::new(), failures);
    while repeats.len() < suite.flaky.repeats() && !confirmed.is_empty() {
        repeats.push(suite.repeat(CodeVersion::Buggy, left_out, last)?);
        let mut still_confirmed = Vec::new();
        for failure in confirmed {
            match blame(failure, &control, &repeats) {
                Blame::Change => still_confirmed.push(failure),
                Blame::FlakyTest(check) => suite.flaky.note(&failure.tests, check, &failure.message),
                Blame::Undecided => {
                    suite.leave_out_causes(failure, &control, &repeats, left_out);
                    return Ok(None);
                }
            }
        }
        confirmed = still_confirmed;
    }
    Ok(Some(confirmed))
}

/// A test that lists a class's members meets a missing one without any error. It shows itself when stubs are added:
/// then it passes, or calls a stub.
fn take_explained_by_stubs<'a>(
    suite: &StableSuite,
    failures: &mut Vec<&'a TestFailure>,
    left_out: &LeftOut,
) -> Result<Vec<&'a TestFailure>> {
    let Some(&last) = failures.last() else { return Ok(Vec::new()) };
    if !suite.runner.buggy_version_needs_stubs()? {
        return Ok(Vec::new());
    }
    let run = suite.repeat(CodeVersion::BuggyWithStubs, left_out, last)?;
    let is_explained = |failure: &mut &TestFailure| {
        run.failure_of(&failure.tests).map_or(run.is_past(failure), |again| again.met_missing)
    };
    Ok(failures.extract_if(.., is_explained).collect())
}

/// The first failure of each test.
fn describe(suite: &StableSuite, failures: &[&TestFailure]) -> BTreeMap<usize, RevealingTest> {
    let mut described = BTreeMap::new();
    for TestFailure { tests, why, message, .. } in failures {
        for test in tests.clone() {
            let revealing = || RevealingTest { test: suite.tests[test].clone(), why: *why, message: message.clone() };
            described.entry(test).or_insert_with(revealing);
        }
    }
    described
}
