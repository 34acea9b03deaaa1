//! The stable suite, as the searches for code-bound tests, kills and the fault run it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::Result;

use super::blame::{Blame, blame};
use super::discounted::DiscountedTests;
use super::outcome::{FailingTest, FailureKind, FlakyReason, Test};
use super::run::{RunWatch, SuiteRun, TestFailure, TestTimes, renumber};
use super::runner::{CodeVersion, SuiteRunner};

/// The indexes of the tests that one search leaves out of its runs.
pub type LeftOut = BTreeSet<usize>;

pub struct StableSuite<'a> {
    pub runner: &'a dyn SuiteRunner,
    pub tests: &'a [Test],
    /// From the last of the five runs.
    pub times: TestTimes,
    pub discounted: DiscountedTests,
}

impl StableSuite<'_> {
    /// Up to the first failure that counts.
    pub fn run_to_failure(&self, version: CodeVersion, left_out: &LeftOut) -> Result<SuiteRun> {
        let kept = self.kept(left_out);
        let counts = |failure: &TestFailure| self.discounted.counts(&renumber(&failure.tests, &kept));
        self.run_kept(version, &kept, None, &|run| run.failures.last().is_some_and(counts))
    }

    /// A run in a warm process counts only if it passes. So every failure, like its repeat and its control, is a new one's.
    pub fn run_to_end(&self, version: CodeVersion, left_out: &LeftOut) -> Result<SuiteRun> {
        if left_out.is_empty() {
            let limit = self.runner.limits().test.duration();
            let time_limit = |test| self.times.allowance(test, limit);
            let watch = RunWatch { time_limit: &time_limit, enough: &|run| !run.failures.is_empty() };
            let warm = self.runner.run_warm(version, self.tests, watch)?;
            if let Some(run) = warm.filter(SuiteRun::has_passed) {
                return Ok(run);
            }
        }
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

    /// Those of a run's failures that the `changed` version has caused. The tests of the others are flaky. `None` if
    /// the search must begin again, without one more test.
    pub fn confirm<'a>(
        &mut self,
        [changed, unchanged]: [CodeVersion; 2],
        failures: Vec<&'a TestFailure>,
        left_out: &mut LeftOut,
    ) -> Result<Option<Vec<&'a TestFailure>>> {
        let Some(&last) = failures.last() else { return Ok(Some(failures)) };
        let control = self.control(unchanged, left_out, last)?;
        let (mut repeats, mut confirmed) = (Vec::new(), failures);
        while repeats.len() < self.discounted.repeats() && !confirmed.is_empty() {
            repeats.push(self.repeat(changed, left_out, last)?);
            let mut still_confirmed = Vec::new();
            for failure in confirmed {
                match blame(failure, &control, &repeats) {
                    Blame::Change => still_confirmed.push(failure),
                    Blame::FlakyTest(check) => self.discounted.note_flaky(&failure.tests, check, &failure.message),
                    Blame::Undecided => {
                        self.leave_out_causes(failure, &control, &repeats, left_out);
                        return Ok(None);
                    }
                }
            }
            confirmed = still_confirmed;
        }
        Ok(Some(confirmed))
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
                self.discounted.note_flaky(&cause.tests, check, &cause.message);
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

    /// The first failure of each test.
    pub fn describe(&self, failures: &[&TestFailure]) -> BTreeMap<usize, FailingTest> {
        let mut described = BTreeMap::new();
        for TestFailure { tests, why, message, .. } in failures {
            for test in tests.clone() {
                let failing = || FailingTest { test: self.tests[test].clone(), why: *why, message: message.clone() };
                described.entry(test).or_insert_with(failing);
            }
        }
        described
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
