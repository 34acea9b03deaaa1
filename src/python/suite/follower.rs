//! Follows one run of the suite: records its events, and keeps the time limits.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::wire::{LineTrace, RunnerEvent, runner_failure};
use crate::assess::{FailureKind, RunWatch, SuiteRun, SuiteRunRecorder, Test};
use crate::sandbox::Limits;
use crate::sandbox::channel::{self, Channel, Received};

/// A run, with what only the Python side needs of it.
#[derive(Default)]
pub struct InterpreterRun {
    pub run: SuiteRun,
    pub trace: LineTrace,
    pub arcs: Vec<[i32; 2]>,
    /// Why the module can matter where no line is seen.
    pub escape: Option<String>,
    pub is_too_late: bool,
    /// The test that is proven never to end.
    pub endless: Option<usize>,
}

pub struct InterpreterFollower {
    recorder: SuiteRunRecorder,
    /// All but the `run`, which the recorder has.
    observed: InterpreterRun,
    /// A copy waits after each failure.
    is_copy: bool,
    /// Whether only joust's own code has run, so that a failure is the harness's.
    is_starting: bool,
    suite_limit: Duration,
}

impl InterpreterFollower {
    pub fn new(tests: &[Test], limits: &Limits) -> Self {
        let (recorder, suite_limit) = (SuiteRunRecorder::new(tests), limits.suite_time.duration());
        Self { recorder, observed: InterpreterRun::default(), is_copy: false, is_starting: true, suite_limit }
    }

    /// For a copy of the interpreter as it is now.
    pub fn for_copy(&self) -> Self {
        let recorder = self.recorder.for_copy();
        Self { recorder, observed: InterpreterRun::default(), is_copy: true, is_starting: false, ..*self }
    }

    pub fn finish(self) -> InterpreterRun {
        InterpreterRun { run: self.recorder.run, ..self.observed }
    }

    /// Follows the run until it is over, enough has been seen, or it comes to a checkpoint, whose number it returns.
    pub fn follow(&mut self, python: &mut Channel, watch: RunWatch) -> Result<Option<usize>> {
        while let Some(event) = self.next_event(python, watch)? {
            let is_waiting = self.is_copy && matches!(event, RunnerEvent::Failed { .. });
            let (recorder, observed) = (&mut self.recorder, &mut self.observed);
            match event {
                RunnerEvent::Ready => self.is_starting = false,
                RunnerEvent::Class(index) => recorder.start_class(index),
                RunnerEvent::Started(test) => recorder.start_test(test)?,
                RunnerEvent::Finished => recorder.finish_test(),
                RunnerEvent::Skipped => recorder.skip_test(),
                RunnerEvent::Failed { test, message, met_missing, exhausted } => {
                    recorder.fail(test, message, met_missing, exhausted)?
                }
                RunnerEvent::Missed(test) => recorder.leave_out(test)?,
                RunnerEvent::MetMissing => recorder.catch_missing(),
                RunnerEvent::Used => recorder.run.used = true,
                RunnerEvent::Escaped(reason) => (recorder.run.used, observed.escape) = (true, Some(reason)),
                RunnerEvent::Traced(trace) => observed.trace = trace,
                RunnerEvent::Covered(arcs) => observed.arcs = arcs,
                RunnerEvent::Done => recorder.run.complete = true,
                RunnerEvent::Checkpoint(number) => return Ok(Some(number)),
                RunnerEvent::TooLate => {
                    observed.is_too_late = true;
                    break;
                }
                RunnerEvent::Endless(is_proven) => {
                    observed.endless = recorder.running_test().filter(|_| is_proven);
                    break;
                }
                RunnerEvent::RunnerFailed(error) => return Err(runner_failure(&error)),
                _ => bail!("the runner has sent an event that does not belong to a run"),
            }
            if recorder.run.complete || (watch.enough)(&recorder.run) {
                break;
            }
            if is_waiting {
                python.send(&serde_json::json!({}));
            }
        }
        Ok(None)
    }

    /// `None` if the run has been cut short, which is then recorded.
    fn next_event(&mut self, python: &mut Channel, watch: RunWatch) -> Result<Option<RunnerEvent>> {
        if self.recorder.run.time > self.suite_limit {
            let message = format!("the suite did not end within {} s", self.suite_limit.as_secs());
            self.recorder.cut_short(FailureKind::TimedOut, message);
            return Ok(None);
        }
        let (limit, before) = ((watch.time_limit)(self.recorder.running_test()), Instant::now());
        python.let_replies_gather();
        match python.receive(if self.is_starting { channel::STARTUP } else { limit })? {
            Received::Message(event) => {
                if !self.is_starting {
                    self.recorder.spend(before.elapsed());
                }
                return Ok(Some(event));
            }
            Received::Silence if self.is_starting => return Err(python.failure("the tests' interpreter", None)),
            Received::Ended(end) if self.is_starting => {
                return Err(python.failure("the tests' interpreter", Some(&end)));
            }
            Received::Silence => {
                self.recorder.cut_short(FailureKind::TimedOut, format!("did not end within {} s", limit.as_secs_f32()));
            }
            Received::Ended(end) => {
                self.recorder.cut_short(FailureKind::EndedProcess, format!("the interpreter {}", end.cause));
            }
        }
        Ok(None)
    }
}
