//! Finds the stable suite: broken tests are left out until five runs in a row pass.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::outcome::{BrokenTest, ExecutionCounts, FailureKind, Test};
use super::run::{SuiteRun, TestTimes, tests_without};
use super::runner::{StabilityRun, SuiteRunner};
use crate::util::progress;

/// How many runs in a row must pass.
pub(super) const RUNS: usize = 5;

#[derive(Default)]
pub struct Stability {
    /// The stable tests.
    pub tests: Vec<Test>,
    pub broken: Vec<BrokenTest>,
    /// Of the last run in a new process.
    pub time: Duration,
    pub times: TestTimes,
    pub execution: ExecutionCounts,
}

pub fn find_stable_suite(runner: &dyn SuiteRunner, all: &[Test]) -> Result<Stability> {
    let mut found = Stability { tests: all.to_vec(), ..Stability::default() };
    let mut seen_passing = BTreeSet::new();
    let limit = runner.limits().suite_time;
    let mut deadline = Instant::now() + limit.duration();
    let (mut clean_runs, mut keep_retrying) = (0, true);
    while clean_runs < RUNS {
        if Instant::now() > deadline {
            let message = format!("five runs in a row did not pass within limits.suite_time, {limit}");
            let all = (0..found.tests.len()).map(|test| (test, (FailureKind::SuiteTooSlow, message.clone())));
            found.leave_out(all.collect(), &seen_passing);
        }
        progress::status(&format!("running the tests: run {} of {RUNS}", clean_runs + 1));
        let retried = if keep_retrying && clean_runs > 0 { found.only_seen_failing() } else { Vec::new() };
        let ((run, retry), is_new) = run_once_of_five(runner, clean_runs, &found.tests, &retried)?;
        if let Some(retry) = retry {
            let passing: BTreeSet<&Test> = passed(&retry, &retried).collect();
            for broken in found.broken.iter_mut().filter(|broken| passing.contains(&broken.test)) {
                broken.always = false;
            }
            keep_retrying = retry.complete;
            // The retries do not count towards the suite's limit.
            deadline += retry.time;
        }
        let broken = broken_in(&run);
        clean_runs = if broken.is_empty() { clean_runs + 1 } else { 0 };
        // Later clean runs have the same tests as the first.
        if clean_runs <= 1 {
            seen_passing.extend(passed(&run, &found.tests).cloned());
        }
        let skipped = found.tests.len() - run.finished.len() + run.skipped.len();
        found.execution = ExecutionCounts { skipped: skipped as u64, rows: run.starts as u64 };
        if is_new {
            (found.time, found.times) = (run.time, run.times);
        }
        found.leave_out(broken, &seen_passing);
    }
    found.broken.sort_by(|a, b| a.test.cmp(&b.test));
    Ok(found)
}

/// Also says whether the run had a new process. The first always has, since a test can pass in a warm one only because
/// its frameworks have started already.
fn run_once_of_five(
    runner: &dyn SuiteRunner,
    number: usize,
    tests: &[Test],
    retried: &[Test],
) -> Result<(StabilityRun, bool)> {
    let warm = if number == 0 { None } else { runner.run_warm_for_stability(number, tests, retried)? };
    let warm = match warm {
        Some(warm) if broken_in(&warm.0).is_empty() => return Ok((warm, false)),
        other => other,
    };
    let new = runner.run_for_stability(number, tests, retried)?;
    if let Some(warm) = warm.filter(|_| broken_in(&new.0).is_empty()) {
        if fails_only_sometimes(runner, number, tests, &warm.0)? {
            return Ok((warm, false));
        }
        runner.forbid_warm_runs();
    }
    Ok((new, true))
}

/// Whether each test that is broken in this warm run passes in another. Otherwise the warmth may be the cause.
fn fails_only_sometimes(runner: &dyn SuiteRunner, number: usize, tests: &[Test], run: &SuiteRun) -> Result<bool> {
    let mut suspects: BTreeSet<&Test> = broken_in(run).into_keys().map(|test| &tests[test]).collect();
    for other in (1..RUNS).cycle().skip(number).take(RUNS - 1) {
        let again = match runner.run_warm_for_stability(other, tests, &[])? {
            None => runner.run_warm_for_stability(number, tests, &[])?,
            again => again,
        };
        let Some((again, _)) = again else { break };
        suspects = &suspects - &passed(&again, tests).collect();
        if suspects.is_empty() {
            break;
        }
    }
    Ok(suspects.is_empty())
}

/// By the test's index: how it is broken, and the message.
type Breakages = BTreeMap<usize, (FailureKind, String)>;

impl Stability {
    fn leave_out(&mut self, breakages: Breakages, seen_passing: &BTreeSet<Test>) {
        let kept = tests_without(&self.tests, |index| breakages.contains_key(&index));
        for (index, (why, message)) in breakages {
            let test = self.tests[index].clone();
            self.broken.push(BrokenTest { always: !seen_passing.contains(&test), test, why, message });
        }
        self.tests = kept;
    }

    /// These are run again after the stable tests, to see if they fail always or only sometimes. They stay broken.
    fn only_seen_failing(&self) -> Vec<Test> {
        let failing = self.broken.iter().filter(|broken| broken.always && broken.why == FailureKind::Failed);
        failing.map(|broken| broken.test.clone()).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

pub(super) fn broken_in(run: &SuiteRun) -> Breakages {
    let not_run = run.not_run.iter().map(|&test| (test, (FailureKind::NotRun, "its runner did not run it".to_owned())));
    let mut breakages: Breakages = not_run.collect();
    breakages.extend(run.failed().into_iter().map(|(test, failure)| (test, (failure.why, failure.message.clone()))));
    breakages
}

fn passed<'a>(run: &SuiteRun, tests: &'a [Test]) -> impl Iterator<Item = &'a Test> {
    let failed = run.failed();
    run.finished.iter().filter(move |test| !failed.contains_key(test)).map(|&test| &tests[test])
}
