//! The stable suite, as the searches for kills and for the fault run it in new JVMs.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::Result;

use super::blame::FlakyTests;
use super::launch::Launch;
use super::new_jvm;
use super::outcome::{Check, Test, Why};
use super::run::{Failure, Run, Times, Watch};
use super::stage::Stage;

/// Tests that one search goes without, by their indexes.
pub type LeftOut = BTreeSet<usize>;

pub struct StableSuite<'a> {
    pub stage: &'a Stage<'a>,
    pub tests: &'a [Test],
    /// From the last of the five runs.
    pub times: Times,
    pub flaky: FlakyTests,
}

impl StableSuite<'_> {
    /// Up to the first failure that counts.
    pub fn run_to_failure(&self, launch: Launch, left_out: &LeftOut) -> Result<Run> {
        let kept = self.kept(left_out);
        let counts =
            |failure: &Failure| self.flaky.counts(&(kept[failure.tests.start]..kept[failure.tests.end - 1] + 1));
        self.run_kept(launch, &kept, None, &|run| run.failures.last().is_some_and(counts))
    }

    pub fn run_to_end(&self, launch: Launch, left_out: &LeftOut) -> Result<Run> {
        self.run_kept(launch, &self.kept(left_out), None, &|_| false)
    }

    /// Without the change, up to the test that failed last with it.
    pub fn control(&self, launch: Launch, left_out: &LeftOut, last: &Failure) -> Result<Run> {
        self.run_up_to(launch, left_out, last, false)
    }

    /// With the change again. A time-out is not waited for twice: running far longer than usual repeats it.
    pub fn repeat(&self, launch: Launch, left_out: &LeftOut, last: &Failure) -> Result<Run> {
        self.run_up_to(launch, left_out, last, last.why == Why::TimedOut)
    }

    /// Where a control or a repeat did not get as far as `failure`, the test that ended or stalled it is flaky.
    pub fn leave_out_causes(&mut self, failure: &Failure, control: &Run, repeats: &[Run], left_out: &mut LeftOut) {
        let runs =
            [(control, Check::FailsInControl)].into_iter().chain(repeats.iter().map(|run| (run, Check::NotRepeated)));
        for (run, check) in runs.filter(|(run, _)| !run.settles(failure)) {
            if let Some(cause) = run.cut_short_by() {
                self.flaky.note(&cause.tests, check, &cause.message);
                left_out.extend(cause.tests.clone());
            }
        }
    }

    /// One test, or the class whose fixture failed.
    pub fn name(&self, tests: &Range<usize>) -> String {
        match &self.tests[tests.clone()] {
            [test] => test.to_string(),
            class => class[0].class.clone(),
        }
    }

    fn run_up_to(&self, launch: Launch, left_out: &LeftOut, last: &Failure, hurried: bool) -> Result<Run> {
        let kept = self.kept(left_out);
        let index = |test| kept.partition_point(|&other| other < test);
        let own = Failure { tests: index(last.tests.start)..index(last.tests.end), ..last.clone() };
        self.run_kept(launch, &kept, hurried.then_some(&last.tests), &|run| run.settles(&own))
    }

    fn kept(&self, left_out: &LeftOut) -> Vec<usize> {
        (0..self.tests.len()).filter(|test| !left_out.contains(test)).collect()
    }

    fn run_kept(
        &self,
        launch: Launch,
        kept: &[usize],
        hurried: Option<&Range<usize>>,
        enough: &dyn Fn(&Run) -> bool,
    ) -> Result<Run> {
        let tests: Vec<Test> = kept.iter().map(|&test| self.tests[test].clone()).collect();
        let limit = self.stage.test_limit();
        let patience = |running: Option<usize>| match running.map(|test| kept[test]) {
            Some(test) if hurried == Some(&(test..test + 1)) => self.times.allowance(Some(test), limit),
            _ => limit,
        };
        Ok(new_jvm::run_watched(self.stage, launch, &tests, Watch { patience: &patience, enough })?.renumbered(kept))
    }
}
