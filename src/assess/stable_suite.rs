//! The stable suite, as the searches for kills and for the fault run it: each time in a new process.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::Result;

use super::blame::FlakyTests;
use super::outcome::{FailureKind, FlakyReason, Test};
use super::run::{RunWatch, SuiteRun, TestFailure, TestTimes, renumber};
use super::runner::{CodeVersion, SuiteRunner};

/// The indexes of the tests that one search leaves out of its runs.
pub type LeftOut = BTreeSet<usize>;

pub struct StableSuite<'a> {
    pub runner: &'a dyn SuiteRunner,
    pub tests: &'a [Test],
    /// From the last of the five runs.
    pub times: TestTimes,
    pub flaky: FlakyTests,
}

impl StableSuite<'_> {
    /// Up to the first failure that counts.
    pub fn run_to_failure(&self, version: CodeVersion, left_out: &LeftOut) -> Result<SuiteRun> {
        let kept = self.kept(left_out);
        let counts = |failure: &TestFailure| self.flaky.counts(&renumber(&failure.tests, &kept));
        self.run_kept(version, &kept, None, &|run| run.failures.last().is_some_and(counts))
    }

    pub fn run_to_end(&self, version: CodeVersion, left_out: &LeftOut) -> Result<SuiteRun> {
        self.run_kept(version, &self.kept(left_out), None, &|_| false)
    }

    /// A control run: without the change, up to the test that failed last with it.
    pub fn control(&self, version: CodeVersion, left_out: &LeftOut, last: &TestFailure) -> Result<SuiteRun> {
        self.run_up_to(version, left_out, last, false)
    }

    /// With the change again. A time-out is not waited for twice: running far longer than usual repeats it.
    pub fn repeat(&self, version: CodeVersion, left_out: &LeftOut, last: &TestFailure) -> Result<SuiteRun> {
        self.run_up_to(version, left_out, last, last.why == FailureKind::TimedOut)
    }

    /// If a control run or a repeat did not get as far as `failure`, the test that ended or stalled it is flaky.
    /// That test is added to `left_out`.
    pub fn leave_out_causes(
        &mut self,
        failure: &TestFailure,
        control: &SuiteRun,
        repeats: &[SuiteRun],
        left_out: &mut LeftOut,
    ) {
        let runs = [(control, FlakyReason::FailsInControl)]
            .into_iter()
            .chain(repeats.iter().map(|run| (run, FlakyReason::NotRepeated)));
        for (run, check) in runs.filter(|(run, _)| !run.settles(failure)) {
            if let Some(cause) = run.cut_short_by() {
                self.flaky.note(&cause.tests, check, &cause.message);
                left_out.extend(cause.tests.clone());
            }
        }
    }

    /// Gives `run` the watch under which a loop in this test may be proven endless, in much less than `limits.test`.
    pub fn watch_for_proof<T>(&self, test: usize, run: impl FnOnce(RunWatch) -> T) -> T {
        let limit = self.runner.limits().test.duration();
        run(RunWatch {
            time_limit: &|running| {
                if running == Some(test) { 2 * self.times.allowance(running, limit / 2) } else { limit }
            },
            enough: &|run| !run.failures.is_empty() || run.finished.contains(&test),
        })
    }

    /// One test, or the class whose fixture failed.
    pub fn name(&self, tests: &Range<usize>) -> String {
        match &self.tests[tests.clone()] {
            [test] => test.to_string(),
            class => class[0].class.clone(),
        }
    }

    fn run_up_to(
        &self,
        version: CodeVersion,
        left_out: &LeftOut,
        last: &TestFailure,
        hurried: bool,
    ) -> Result<SuiteRun> {
        let kept = self.kept(left_out);
        let index = |test| kept.partition_point(|&other| other < test);
        let own = TestFailure { tests: index(last.tests.start)..index(last.tests.end), ..last.clone() };
        self.run_kept(version, &kept, hurried.then_some(&last.tests), &|run| run.settles(&own))
    }

    fn kept(&self, left_out: &LeftOut) -> Vec<usize> {
        (0..self.tests.len()).filter(|test| !left_out.contains(test)).collect()
    }

    /// The `hurried` test gets only its [allowance](TestTimes::allowance), in place of `limits.test`.
    fn run_kept(
        &self,
        version: CodeVersion,
        kept: &[usize],
        hurried: Option<&Range<usize>>,
        enough: &dyn Fn(&SuiteRun) -> bool,
    ) -> Result<SuiteRun> {
        let tests: Vec<Test> = kept.iter().map(|&test| self.tests[test].clone()).collect();
        let limit = self.runner.limits().test.duration();
        let time_limit = |running: Option<usize>| match running.map(|test| kept[test]) {
            Some(test) if hurried == Some(&(test..test + 1)) => self.times.allowance(Some(test), limit),
            _ => limit,
        };
        Ok(self.runner.run(version, &tests, RunWatch { time_limit: &time_limit, enough })?.renumbered(kept))
    }
}
