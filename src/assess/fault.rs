//! Decides which stable tests reveal the real fault.

use std::collections::BTreeMap;

use anyhow::Result;

use super::outcome::FailingTest;
use super::run::TestFailure;
use super::runner::CodeVersion;
use super::stable_suite::{LeftOut, StableSuite};

/// The stable tests that fail on the buggy version, up to the first that ends the process or times out.
#[derive(Default)]
pub struct FaultFindings {
    pub revealing: BTreeMap<usize, FailingTest>,
    /// The tests that fail because the version lacks a class or member. They reveal nothing.
    pub unlinked: BTreeMap<usize, FailingTest>,
}

pub fn search_fault(suite: &mut StableSuite) -> Result<FaultFindings> {
    let (mut findings, mut left_out) = (FaultFindings::default(), LeftOut::new());
    loop {
        let buggy = suite.run_to_end(CodeVersion::Buggy, &left_out)?;
        let (unlinked, real): (Vec<&TestFailure>, Vec<&TestFailure>) = buggy
            .failures
            .iter()
            .filter(|failure| suite.discounted.counts(&failure.tests))
            .partition(|failure| failure.met_missing);
        findings.unlinked.extend(suite.describe(&unlinked));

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
        let versions = [CodeVersion::Buggy, CodeVersion::ControlForBuggy];
        let Some(mut revealing) = suite.confirm(versions, real, &mut left_out)? else { continue };
        if let Some(cause) = buggy.cut_short_by().filter(|cause| !suite.discounted.counts(&cause.tests)) {
            left_out.extend(cause.tests.clone());
            continue;
        }
        let explained = take_explained_by_stubs(suite, &mut revealing, &left_out)?;
        findings.unlinked.extend(suite.describe(&explained));
        findings.revealing = suite.describe(&revealing);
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
