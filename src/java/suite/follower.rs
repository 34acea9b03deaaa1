//! Follows one run of a runner: records its events, and keeps the time limits.

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::assess::{FailureKind, RunWatch, SuiteRun, SuiteRunRecorder, Test};
use crate::java::wire::runner::{Probes, RunEvent, RunnerRequest};
use crate::sandbox::Limits;
use crate::sandbox::channel::{self, Channel, Received};

/// A run, with what only the Java side needs of it.
#[derive(Default)]
pub struct JvmRun {
    pub run: SuiteRun,
    pub probes: Probes,
    /// If asked for, JaCoCo's probes for each test. Those of a class's set-up belong to all its tests.
    pub coverage_by_test: Vec<(Range<usize>, Vec<String>)>,
    /// Whether the mutant was switched on after it would have mattered.
    pub switched_on_too_late: bool,
    pub is_proven_endless: bool,
    pub killed_from_outside: bool,
}

pub struct RunFollower {
    recorder: SuiteRunRecorder,
    /// All but the `run`, which the recorder has.
    observed: JvmRun,
    /// Whether the runner waits for a request, as a copy does after each failure and at the end.
    pub is_paused: bool,
    is_copy: bool,
    /// Whether the JVM has run no earlier plan, so that its start is still to come.
    is_new_jvm: bool,
    suite_limit: Duration,
}

impl RunFollower {
    pub fn new(tests: &[Test], limits: &Limits) -> Self {
        Self {
            recorder: SuiteRunRecorder::new(tests),
            observed: JvmRun::default(),
            is_paused: false,
            is_copy: false,
            is_new_jvm: true,
            suite_limit: limits.suite_time.duration(),
        }
    }

    /// For a copy of the JVM as it is now.
    pub fn for_copy(&self) -> Self {
        Self {
            recorder: self.recorder.for_copy(),
            observed: JvmRun::default(),
            is_copy: true,
            is_new_jvm: false,
            ..*self
        }
    }

    /// For a JVM that has run other tests before.
    pub fn for_started_jvm(self) -> Self {
        Self { is_new_jvm: false, ..self }
    }

    pub fn finish(self) -> JvmRun {
        JvmRun { run: self.recorder.run, ..self.observed }
    }

    /// Follows the run until it is over, enough has been seen, or it waits at a checkpoint, whose number it returns.
    pub fn follow(&mut self, jvm: &mut Channel, watch: RunWatch) -> Result<Option<usize>> {
        while let Some(event) = self.next_event(jvm, watch)? {
            self.is_paused = self.is_copy && matches!(event, RunEvent::Failed { .. } | RunEvent::Done);
            let (recorder, observed) = (&mut self.recorder, &mut self.observed);
            match event {
                RunEvent::Class(index) => recorder.start_class(index),
                RunEvent::Started(test) => recorder.start_test(test)?,
                RunEvent::Finished => recorder.finish_test(),
                RunEvent::Failed { test, message, linkage, exhausted } => {
                    recorder.fail(test, message, linkage, exhausted)?
                }
                RunEvent::Skipped => recorder.skip_test(),
                RunEvent::Missed(test) => recorder.leave_out(test)?,
                RunEvent::Used => recorder.run.used = true,
                RunEvent::MetMissing => recorder.catch_missing(),
                RunEvent::Probes(probes) => observed.probes = probes,
                RunEvent::Flushed(coverage) => observed.coverage_by_test.push((recorder.current_tests(), coverage)),
                RunEvent::Done => recorder.run.complete = true,
                RunEvent::Checkpoint(number) => {
                    recorder.finish_test();
                    return Ok(Some(number));
                }
                RunEvent::TooLate => {
                    observed.switched_on_too_late = true;
                    break;
                }
                RunEvent::Endless => {
                    observed.is_proven_endless = true;
                    break;
                }
                RunEvent::Unproven => break,
            }
            if recorder.run.complete || (watch.enough)(&recorder.run) {
                break;
            }
            if self.is_paused {
                jvm.send(&RunnerRequest::Run);
                self.is_paused = false;
            }
        }
        Ok(None)
    }

    /// `None` if the run has been cut short, which is then recorded.
    fn next_event(&mut self, jvm: &mut Channel, watch: RunWatch) -> Result<Option<RunEvent>> {
        // Each row of a parameterised test has the test's limit, and rows need not come to an end.
        if self.recorder.run.time > self.suite_limit {
            let message = format!("the suite did not end within {} s", self.suite_limit.as_secs());
            self.recorder.cut_short(FailureKind::TimedOut, message);
            return Ok(None);
        }
        // Until the first class, only joust's own code runs, so a failure is the harness's.
        let is_starting = self.is_new_jvm && !self.recorder.has_started_a_class();
        let (limit, before) = ((watch.time_limit)(self.recorder.running_test()), Instant::now());
        if !self.is_copy {
            jvm.let_replies_gather();
        }
        match jvm.receive(if is_starting { channel::STARTUP } else { limit })? {
            Received::Message(event) => {
                if !is_starting {
                    self.recorder.spend(before.elapsed());
                }
                return Ok(Some(event));
            }
            Received::Silence if is_starting => return Err(jvm.failure("the tests' JVM", None)),
            Received::Ended(end) if is_starting => return Err(jvm.failure("the tests' JVM", Some(&end))),
            Received::Silence => {
                self.recorder.cut_short(FailureKind::TimedOut, format!("did not end within {} s", limit.as_secs_f32()));
            }
            Received::Ended(end) => {
                self.observed.killed_from_outside = end.was_signalled();
                self.recorder.cut_short(FailureKind::EndedProcess, format!("the JVM {}", end.cause));
            }
        }
        Ok(None)
    }
}
