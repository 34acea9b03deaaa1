//! Runs each test of a suite once on the fixed version, and measures nothing.

use std::collections::BTreeSet;

use anyhow::Result;
use tracing::debug;

use super::outcome::{BrokenTest, Test};
use super::phases::{CompiledSuite, SuiteDriver};
use super::run::tests_without;
use super::stability::broken_in;

pub struct SingleRun {
    pub compiled: CompiledSuite,
    pub passed: usize,
    /// By a condition or an assumption.
    pub skipped: usize,
    pub broken: Vec<BrokenTest>,
}

impl SingleRun {
    pub fn unbroken(&self) -> Vec<Test> {
        let broken: BTreeSet<&Test> = self.broken.iter().map(|broken| &broken.test).collect();
        self.compiled.tests.iter().filter(|test| !broken.contains(test)).cloned().collect()
    }
}

/// No further process is started once `is_unwanted` says so.
pub fn run_once(driver: &mut (dyn SuiteDriver + '_), is_unwanted: impl Fn() -> bool) -> Result<SingleRun> {
    let compiled = driver.compile()?;
    let (mut rest, mut broken, mut passed): (Vec<Test>, _, _) = (compiled.tests.clone(), Vec::new(), 0);
    while !rest.is_empty() && !is_unwanted() {
        let run = driver.run_for_stability(0, &rest, &[])?.0;
        let failed = broken_in(&run);
        for test in run.finished.difference(&run.skipped).filter(|test| !failed.contains_key(test)) {
            debug!("{} passes", rest[*test]);
            passed += 1;
        }
        // After a test that has ended or stalled the process, the others get a new one.
        let later =
            tests_without(&rest, |test| run.complete || run.finished.contains(&test) || failed.contains_key(&test));
        let describe =
            |(test, (why, message)): (usize, _)| BrokenTest { test: rest[test].clone(), always: true, why, message };
        broken.extend(failed.into_iter().map(describe));
        rest = later;
    }
    Ok(SingleRun { skipped: compiled.tests.len() - passed - broken.len(), compiled, passed, broken })
}
