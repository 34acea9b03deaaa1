//! Runs a suite once, whole and in order, in a new JVM.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::outcome::{Test, Why};
use super::stage::{Stage, by_class};
use crate::java::channel::{self, Channel, Heard};
use crate::process::Limits;
use crate::subject::Overlay;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Event {
    Class(usize),
    Started(usize),
    Finished,
    Failed { test: Option<usize>, message: String, linkage: bool },
    Missed(usize),
    Probes(Probes),
    Flushed(Probes),
    Done,
}

/// Each is a string of `0`s and `1`s.
#[derive(Default, Deserialize)]
pub struct Probes {
    /// JaCoCo's, by class.
    pub coverage: BTreeMap<String, String>,
    /// The mutation sites.
    pub sites: String,
}

pub struct Failure {
    /// One test, or all of a class whose fixture failed.
    pub tests: Range<usize>,
    pub why: Why,
    pub message: String,
    pub linkage: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    End,
    FirstFailure,
}

#[derive(Default)]
pub struct Run {
    pub failures: Vec<Failure>,
    /// Tests that their runner passed over without a word.
    pub missed: Vec<usize>,
    /// Tests that ran to their end, whether or not they passed.
    pub finished: BTreeSet<usize>,
    /// False if a test ended or stalled the JVM: that is then the last failure.
    pub complete: bool,
    pub probes: Probes,
    /// After [`run_apart`], the probes of each test. Those of a class's set-up belong to all its tests.
    pub each: Vec<(Range<usize>, Probes)>,
    pub time: Duration,
    killed_from_outside: bool,
}

impl Run {
    /// The first failure of each test that has one.
    pub fn failed(&self) -> BTreeMap<usize, &Failure> {
        self.failures.iter().rev().flat_map(|failure| failure.tests.clone().map(move |test| (test, failure))).collect()
    }
}

/// The tests for whose index `dropped` is false.
pub fn without(tests: &[Test], dropped: impl Fn(usize) -> bool) -> Vec<Test> {
    tests.iter().enumerate().filter(|(index, _)| !dropped(*index)).map(|(_, test)| test.clone()).collect()
}

pub fn run(stage: &Stage, overlay: Overlay, tests: &[Test], until: Until) -> Result<Run> {
    if tests.is_empty() {
        return Ok(Run { complete: true, ..Run::default() });
    }
    let first = attempt(stage, overlay, tests, until)?;
    // A person or the kernel may have sent the signal. If a test did, it will again.
    if first.killed_from_outside { attempt(stage, overlay, tests, until) } else { Ok(first) }
}

/// With PIT's own class file for a mutant.
pub fn run_mutant(stage: &Stage, number: usize, tests: &[Test], until: Until) -> Result<Run> {
    let folder = stage.site.cache.scratch()?;
    stage.subject.mutants.extract(number, folder.path())?;
    run(stage, Overlay::Mutant(folder.path()), tests, until)
}

/// With the coverage of each test reported by itself.
pub fn run_apart(stage: &Stage, tests: &[Test]) -> Result<Run> {
    let mut jvm = stage.runner(Overlay::Coverage, tests)?;
    jvm.send(["probes", "0"]);
    jvm.send(["apart"]);
    jvm.send(["run"]);
    follow(&mut jvm, tests, stage.site.limits(), Until::End)
}

fn attempt(stage: &Stage, overlay: Overlay, tests: &[Test], until: Until) -> Result<Run> {
    let mut jvm = stage.runner(overlay, tests)?;
    if matches!(overlay, Overlay::Coverage | Overlay::Switched) {
        jvm.send(["probes", &stage.subject.mutants.sites.to_string()]);
    }
    jvm.send(["run"]);
    follow(&mut jvm, tests, stage.site.limits(), until)
}

fn follow(jvm: &mut Channel, tests: &[Test], limits: &Limits, until: Until) -> Result<Run> {
    let mut classes: Vec<Range<usize>> = Vec::new();
    for class in by_class(tests) {
        let first = classes.last().map_or(0, |previous| previous.end);
        classes.push(first..first + class.len());
    }
    let (mut run, limit) = (Run::default(), limits.test.duration());
    let mut began = Instant::now();
    // The class in hand, how many of its tests have started, the last of them, and whether that is still running.
    let (mut class, mut started, mut last, mut running) = (None, 0, None, false);
    let (why, message) = loop {
        // Each row of a parameterised test has the test's limit, and rows need not come to an end.
        if class.is_some() && began.elapsed() > limits.suite_time.duration() {
            break (Why::TimedOut, format!("the suite did not end within {}", limits.suite_time));
        }
        jvm.linger();
        let event = match (jvm.hear(if class.is_some() { limit } else { channel::STARTUP })?, &class) {
            (Heard::Said(event), _) => event,
            (Heard::Silence, None) => return Err(jvm.failure("the tests' JVM", None)),
            (Heard::Ended(end), None) => return Err(jvm.failure("the tests' JVM", Some(&end))),
            (Heard::Silence, Some(_)) => break (Why::TimedOut, format!("did not end within {} s", limit.as_secs())),
            (Heard::Ended(end), Some(_)) => {
                run.killed_from_outside = end.was_signalled();
                break (Why::EndedJvm, format!("the JVM {}", end.cause));
            }
        };
        if let Event::Started(test) | Event::Missed(test) | Event::Failed { test: Some(test), .. } = &event {
            ensure!(*test < tests.len(), "the runner spoke of a test that is not in the suite");
        }
        match event {
            Event::Class(index) => {
                began = if class.is_none() { Instant::now() } else { began };
                (class, started, last) = (classes.get(index).cloned(), 0, None);
            }
            Event::Started(test) => {
                // A plain class says nothing between two tests.
                run.finished.extend(last.filter(|_| running));
                (started, last, running) = (started + 1, Some(test), true);
            }
            Event::Finished => {
                run.finished.extend(last.filter(|_| running));
                running = false;
            }
            Event::Failed { test, message, linkage } => {
                let tests = test.map(|test| test..test + 1).or(class.clone()).unwrap_or(0..tests.len());
                if run.failures.last().is_none_or(|last| (&last.tests, last.linkage) != (&tests, linkage)) {
                    run.failures.push(Failure { tests, why: Why::Failed, message, linkage });
                }
                if until == Until::FirstFailure {
                    return Ok(run);
                }
            }
            Event::Missed(test) => run.missed.push(test),
            Event::Probes(probes) => run.probes = probes,
            Event::Flushed(probes) => {
                run.each.extend(last.map(|test| test..test + 1).or(class.clone()).zip(Some(probes)))
            }
            Event::Done => return Ok(Run { complete: true, time: began.elapsed(), ..run }),
        }
    };
    // Between two tests no fixture runs, so what ends the JVM there was left behind by the earlier one.
    let class = class.unwrap_or(0..tests.len());
    let tests = last.filter(|_| running || started < class.len()).map_or(class, |test| test..test + 1);
    run.failures.push(Failure { tests, why, message, linkage: false });
    Ok(run)
}
