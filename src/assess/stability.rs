//! Removes broken tests.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::launch::Launch;
use super::new_jvm;
use super::outcome::{Broken, Test, Why};
use super::run::{Run, Times, without};
use super::stage::Stage;
use crate::subject::Classes;

/// How many runs in a row must pass.
const RUNS: usize = 5;

pub struct Stable {
    pub tests: Vec<Test>,
    pub broken: Vec<Broken>,
    /// Of the last run.
    pub time: Duration,
    pub times: Times,
}

pub fn find(stage: &Stage, all: &[Test]) -> Result<Stable> {
    let mut stable = Stable { tests: all.to_vec(), broken: Vec::new(), time: Duration::ZERO, times: Times::default() };
    let mut seen_passing = BTreeSet::new();
    let (mut clean_runs, mut start, limit) = (0, Instant::now(), stage.site.limits().suite_time);
    let mut retrying = true;
    while clean_runs < RUNS {
        if start.elapsed() > limit.duration() {
            let message = format!("five runs in a row did not pass within limits.suite_time, {limit}");
            let too_slow = |test| Broken {
                always: !seen_passing.contains(&test),
                test,
                why: Why::SuiteTooSlow,
                message: message.clone(),
            };
            stable.broken.extend(stable.tests.drain(..).map(too_slow));
        }
        stage.status.show(&format!("running the tests: run {} of {RUNS}", clean_runs + 1));
        let doubtful = if retrying && clean_runs > 0 { only_seen_failing(&stable.broken) } else { Vec::new() };
        let (run, retry) = new_jvm::run_with_sequel(stage, numbered(clean_runs), &stable.tests, &doubtful)?;
        if let Some(retry) = retry {
            let passing: BTreeSet<&Test> = passed(&retry, &doubtful).collect();
            stable.broken.iter_mut().for_each(|broken| broken.always &= !passing.contains(&broken.test));
            retrying = retry.complete;
            // The suite's limit is not for these.
            start += retry.time;
        }
        let mut gone: Vec<_> =
            run.failed().into_iter().map(|(test, failure)| (test, failure.why, failure.message.clone())).collect();
        gone.extend(run.missed.iter().map(|&test| (test, Why::NotRun, "its runner did not run it".to_owned())));
        gone.sort_by_key(|(test, ..)| *test);
        gone.dedup_by_key(|(test, ..)| *test);
        clean_runs = if gone.is_empty() { clean_runs + 1 } else { 0 };
        if clean_runs <= 1 {
            seen_passing.extend(passed(&run, &stable.tests).cloned());
        }
        (stable.time, stable.times) = (run.time, run.times.clone());
        for (index, why, message) in &gone {
            let test = stable.tests[*index].clone();
            stable.broken.push(Broken {
                always: !seen_passing.contains(&test),
                test,
                why: *why,
                message: message.clone(),
            });
        }
        if !gone.is_empty() {
            stable.tests =
                without(&stable.tests, |index| gone.binary_search_by_key(&index, |(test, ..)| *test).is_ok());
        }
    }
    stable.broken.sort_by(|a, b| a.test.cmp(&b.test));
    Ok(stable)
}

/// Each of the five runs has other identity hash codes. All later runs have those of the first.
fn numbered(number: usize) -> Launch<'static> {
    Launch { hash_shift: number, ..Launch::of(Classes::Fixed) }
}

/// These get further tries, each after the stable suite has ended, to tell flaky from failing. They stay broken.
fn only_seen_failing(broken: &[Broken]) -> Vec<Test> {
    let doubtful = broken.iter().filter(|broken| broken.always && broken.why == Why::Failed);
    doubtful.map(|broken| broken.test.clone()).collect::<BTreeSet<_>>().into_iter().collect()
}

fn passed<'a>(run: &'a Run, tests: &'a [Test]) -> impl Iterator<Item = &'a Test> {
    let failed = run.failed();
    run.finished.iter().filter(move |test| !failed.contains_key(test)).map(|&test| &tests[test])
}
