//! What happens in one run of a suite, put together from its runner's events.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::outcome::{Test, Why};
use super::stage::by_class;
use crate::java::channel::{self, Channel, Heard};
use crate::process::Limits;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Event {
    Class(usize),
    Started(usize),
    Finished,
    Failed { test: Option<usize>, message: String, linkage: bool, exhausted: bool },
    Missed(usize),
    Used,
    TooLate,
    MetMissing,
    Endless,
    Unproven,
    Checkpoint(usize),
    Probes(Probes),
    Flushed(Vec<String>),
    Done,
}

#[derive(Clone, Default, Deserialize)]
pub struct Probes {
    /// JaCoCo's for each class under test, as `0`s and `1`s.
    pub coverage: Vec<String>,
    /// For each site that was reached, the last checkpoint before that. It is -1 before the first.
    pub sites: Vec<Option<i64>>,
}

#[derive(Clone)]
pub struct Failure {
    /// One test, or all of a class whose fixture failed.
    pub tests: Range<usize>,
    pub why: Why,
    pub message: String,
    /// Whether the test met a class or member that is not there.
    pub linkage: bool,
    /// In a copy, whether the test may have run out of stack, memory or its own time.
    pub exhausted: bool,
    /// Whether the change had been used by then.
    pub used: bool,
    /// How many tests and rows had started by then.
    pub starts: usize,
}

impl Failure {
    pub fn concerns(&self, tests: &Range<usize>) -> bool {
        self.tests.start < tests.end && tests.start < self.tests.end
    }
}

#[derive(Default)]
pub struct Run {
    pub failures: Vec<Failure>,
    /// Tests that their runner passed over without a word.
    pub missed: Vec<usize>,
    /// Tests that ran to their end, whether or not they passed.
    pub finished: BTreeSet<usize>,
    /// How many tests and rows have started.
    pub starts: usize,
    /// Whether it came to the end of the suite.
    pub complete: bool,
    /// Whether the mutated instruction, or a changed class, has been used.
    pub used: bool,
    /// Whether the mutant was switched on after it would have mattered.
    pub too_late: bool,
    /// The loop prover's answer.
    pub endless: Option<bool>,
    /// The tests that met a missing member and hid it, each with the number of starts by then.
    pub met_missing: Vec<(Range<usize>, usize)>,
    pub probes: Probes,
    /// If asked for, the coverage of each test. That of a class's set-up belongs to all its tests.
    pub each: Vec<(Range<usize>, Vec<String>)>,
    pub times: Times,
    pub time: Duration,
    pub killed_from_outside: bool,
}

impl Run {
    /// The first failure of each test that has one.
    pub fn failed(&self) -> BTreeMap<usize, &Failure> {
        self.failures.iter().rev().flat_map(|failure| failure.tests.clone().map(move |test| (test, failure))).collect()
    }

    /// The failure of a test that ended or stalled the JVM.
    pub fn cut_short_by(&self) -> Option<&Failure> {
        self.failures.last().filter(|last| last.why != Why::Failed)
    }

    pub fn failure_of(&self, tests: &Range<usize>) -> Option<&Failure> {
        self.failures.iter().find(|failure| failure.concerns(tests))
    }

    /// Whether this run has gone beyond the place where another had this failure.
    pub fn is_past(&self, other: &Failure) -> bool {
        self.complete || self.starts > other.starts && self.finished.range(other.tests.clone()).next().is_some()
    }

    /// Whether it has shown if the same tests fail.
    pub fn settles(&self, other: &Failure) -> bool {
        self.is_past(other) || self.failure_of(&other.tests).is_some()
    }

    /// For a run of a part of a suite: gives each test the index that `kept` has for it.
    pub fn renumbered(mut self, kept: &[usize]) -> Self {
        let spread = |tests: &mut Range<usize>| *tests = kept[tests.start]..kept[tests.end - 1] + 1;
        self.failures.iter_mut().for_each(|failure| spread(&mut failure.tests));
        self.met_missing.iter_mut().for_each(|(tests, _)| spread(tests));
        self.finished = self.finished.iter().map(|&test| kept[test]).collect();
        self
    }
}

/// How long each test took. `None` stands for the longest stretch between tests.
#[derive(Clone, Default)]
pub struct Times(BTreeMap<Option<usize>, Duration>);

impl Times {
    /// Far longer than the test took here. Exceeding it is never a verdict by itself.
    pub fn allowance(&self, test: Option<usize>, limit: Duration) -> Duration {
        (Duration::from_millis(500) + 10 * self.0.get(&test).copied().unwrap_or_default()).min(limit)
    }

    fn note(&mut self, test: Option<usize>, time: Duration) {
        let longest = self.0.entry(test).or_default();
        *longest = time.max(*longest);
    }
}

/// How a run is followed.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    /// How long a test, or with `None` a fixture, may take.
    pub patience: &'a dyn Fn(Option<usize>) -> Duration,
    /// Whether enough has been seen.
    pub enough: &'a dyn Fn(&Run) -> bool,
}

/// Where in the suite a runner is.
#[derive(Clone, Default)]
struct Position {
    class: Option<Range<usize>>,
    /// How many tests and rows of the class have started, the last of them, and whether that is still running.
    started: usize,
    last: Option<usize>,
    running: bool,
}

pub struct Follower {
    pub run: Run,
    /// Whether the runner has stopped for a command, as a copy does after each failure and at the end.
    pub waits: bool,
    classes: Rc<[Range<usize>]>,
    count: usize,
    position: Position,
    copy: bool,
    /// Whether only joust's own code has run in the JVM so far.
    starting: bool,
    suite_limit: Duration,
    /// The time that the tests have had so far.
    spent: Duration,
}

impl Follower {
    pub fn new(tests: &[Test], limits: &Limits) -> Self {
        let mut classes: Vec<Range<usize>> = Vec::new();
        for class in by_class(tests) {
            let first = classes.last().map_or(0, |previous| previous.end);
            classes.push(first..first + class.len());
        }
        Self {
            run: Run::default(),
            waits: false,
            classes: classes.into(),
            count: tests.len(),
            position: Position::default(),
            copy: false,
            starting: true,
            suite_limit: limits.suite_time.duration(),
            spent: Duration::ZERO,
        }
    }

    /// For a copy of the JVM as it is now.
    pub fn for_copy(&self) -> Self {
        let run = Run { starts: self.run.starts, ..Run::default() };
        Self {
            run,
            classes: self.classes.clone(),
            position: self.position.clone(),
            copy: true,
            starting: false,
            ..*self
        }
    }

    /// For a JVM that has run other tests before.
    pub fn for_started_jvm(self) -> Self {
        Self { starting: false, ..self }
    }

    /// Follows the run until it is over, enough has been seen, or it waits at a checkpoint, whose number it returns.
    pub fn follow(&mut self, jvm: &mut Channel, watch: Watch) -> Result<Option<usize>> {
        loop {
            let starting = self.starting && self.position.class.is_none();
            let test = self.position.last.filter(|_| self.position.running);
            let (patience, before) = ((watch.patience)(test), Instant::now());
            // Each row of a parameterised test has the test's limit, and rows need not come to an end.
            if self.spent > self.suite_limit {
                return Ok(self.cut_short(
                    Why::TimedOut,
                    format!("the suite did not end within {} s", self.suite_limit.as_secs()),
                ));
            }
            if !self.copy {
                jvm.linger();
            }
            let event = match jvm.hear(if starting { channel::STARTUP } else { patience })? {
                Heard::Said(event) => event,
                Heard::Silence if starting => return Err(jvm.failure("the tests' JVM", None)),
                Heard::Ended(end) if starting => return Err(jvm.failure("the tests' JVM", Some(&end))),
                Heard::Silence => {
                    return Ok(
                        self.cut_short(Why::TimedOut, format!("did not end within {} s", patience.as_secs_f32()))
                    );
                }
                Heard::Ended(end) => {
                    self.run.killed_from_outside = end.was_signalled();
                    return Ok(self.cut_short(Why::EndedJvm, format!("the JVM {}", end.cause)));
                }
            };
            if !starting {
                self.run.times.note(test, before.elapsed());
                self.spent += before.elapsed();
            }
            if let Event::Checkpoint(number) = event {
                self.finish_test();
                return Ok(Some(number));
            }
            self.waits = self.copy && matches!(event, Event::Failed { .. } | Event::Done);
            self.take(event)?;
            if self.run.complete || (watch.enough)(&self.run) {
                return Ok(None);
            }
            if std::mem::take(&mut self.waits) {
                jvm.send(["run"]);
            }
        }
    }

    fn take(&mut self, event: Event) -> Result<()> {
        if let Event::Started(test) | Event::Missed(test) | Event::Failed { test: Some(test), .. } = &event {
            ensure!(*test < self.count, "the runner spoke of a test that is not in the suite");
        }
        match event {
            Event::Class(index) => {
                self.position = Position { class: self.classes.get(index).cloned(), ..Position::default() }
            }
            Event::Started(test) => {
                // A plain class says nothing between two tests.
                self.finish_test();
                self.position.started += 1;
                (self.position.last, self.position.running) = (Some(test), true);
                self.run.starts += 1;
            }
            Event::Finished => self.finish_test(),
            Event::Failed { test, message, linkage, exhausted } => {
                let tests = self.test_or_class(test);
                if self.run.failures.last().is_none_or(|last| (&last.tests, last.linkage) != (&tests, linkage)) {
                    self.run.failures.push(Failure { linkage, exhausted, ..self.failure(tests, Why::Failed, message) });
                }
            }
            Event::Missed(test) => self.run.missed.push(test),
            Event::Used => self.run.used = true,
            Event::TooLate => self.run.too_late = true,
            Event::MetMissing => self.run.met_missing.push((self.test_or_class(self.position.last), self.run.starts)),
            Event::Endless => self.run.endless = Some(true),
            Event::Unproven => self.run.endless = Some(false),
            Event::Probes(probes) => self.run.probes = probes,
            Event::Flushed(coverage) => self.run.each.push((self.test_or_class(self.position.last), coverage)),
            Event::Done => (self.run.complete, self.run.time) = (true, self.spent),
            Event::Checkpoint(_) => {}
        }
        Ok(())
    }

    fn finish_test(&mut self) {
        self.run.finished.extend(self.position.last.filter(|_| self.position.running));
        self.position.running = false;
    }

    fn test_or_class(&self, test: Option<usize>) -> Range<usize> {
        test.map(|test| test..test + 1).or(self.position.class.clone()).unwrap_or(0..self.count)
    }

    fn failure(&self, tests: Range<usize>, why: Why, message: String) -> Failure {
        Failure { tests, why, message, linkage: false, exhausted: false, used: self.run.used, starts: self.run.starts }
    }

    /// Blames a test for the end of the run, after which there is no checkpoint to wait at.
    fn cut_short(&mut self, why: Why, message: String) -> Option<usize> {
        let Position { started, last, running, .. } = self.position;
        // Between two tests no fixture runs, so what ends the JVM there was left behind by the earlier one.
        let tests = self.test_or_class(last.filter(|_| running || started < self.test_or_class(None).len()));
        self.run.failures.push(self.failure(tests, why, message));
        self.run.time = self.spent;
        None
    }
}

/// The tests for whose index `dropped` is false.
pub fn without(tests: &[Test], dropped: impl Fn(usize) -> bool) -> Vec<Test> {
    tests.iter().enumerate().filter(|(index, _)| !dropped(*index)).map(|(_, test)| test.clone()).collect()
}
