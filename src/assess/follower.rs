//! Follows one run of a runner: records its events, and keeps the time limits.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde::de::DeserializeOwned;

use super::outcome::{FailureKind, Test};
use super::run::{RunWatch, SuiteRun};
use super::run_recorder::SuiteRunRecorder;
use crate::sandbox::Limits;
use crate::sandbox::channel::{self, Channel, Received};

/// What only one language needs of a run, and how its runner's events are read.
pub trait RunObservations: Default {
    type Event: DeserializeOwned;

    /// What messages call the runner's process, such as "JVM".
    const PROCESS: &'static str;

    /// Whether a copy sends so many events that it pays to read them in batches, as it does for any other process.
    const BATCHES_IN_COPIES: bool;

    fn record(&mut self, event: Self::Event, recorder: &mut SuiteRunRecorder) -> Result<RunStep>;

    /// Lets a copy go on after [`RunStep::Pause`].
    fn go_on(process: &mut Channel);
}

/// What an event means for the run as a whole.
pub enum RunStep {
    Next,
    /// Code other than joust's own runs from here on.
    Begin,
    /// A copy waits for a request here.
    Pause,
    Checkpoint(usize),
    /// The mutant was switched on after it would have mattered.
    TooLate,
    /// The subject can now matter unseen, for this reason.
    Escape(String),
    /// The runner has nothing more to say.
    Stop,
}

#[derive(Default)]
pub struct FollowedRun<O> {
    pub run: SuiteRun,
    pub observed: O,
    pub is_too_late: bool,
    pub escape: Option<String>,
    /// Whether the runner waits for a request.
    pub is_paused: bool,
    /// A person or the kernel may have sent the signal. If a test sent it, it will do so again.
    pub was_signalled: bool,
}

impl<O: Default> FollowedRun<O> {
    /// That of no tests, which needs no process.
    pub fn empty() -> Self {
        Self { run: SuiteRun { complete: true, ..SuiteRun::default() }, ..Self::default() }
    }
}

pub struct RunFollower<O> {
    recorder: SuiteRunRecorder,
    /// All but the `run`, which the recorder has.
    followed: FollowedRun<O>,
    is_copy: bool,
    /// Whether only joust's own code has run, so that a failure is the harness's.
    is_starting: bool,
    suite_limit: Duration,
}

impl<O: RunObservations> RunFollower<O> {
    pub fn new(tests: &[Test], limits: &Limits) -> Self {
        let (recorder, suite_limit) = (SuiteRunRecorder::new(tests), limits.suite_time.duration());
        Self { recorder, followed: FollowedRun::default(), is_copy: false, is_starting: true, suite_limit }
    }

    /// For a copy of the process as it is now.
    pub fn for_copy(&self) -> Self {
        let recorder = self.recorder.for_copy();
        Self { recorder, followed: FollowedRun::default(), is_copy: true, is_starting: false, ..*self }
    }

    /// For a process that has run other tests before.
    pub fn for_started_process(self) -> Self {
        Self { is_starting: false, ..self }
    }

    pub fn finish(self) -> FollowedRun<O> {
        FollowedRun { run: self.recorder.run, ..self.followed }
    }

    pub fn follow_to_end(mut self, process: &mut Channel, watch: RunWatch) -> Result<FollowedRun<O>> {
        self.follow(process, watch)?;
        Ok(self.finish())
    }

    /// Follows the run until it is over, enough has been seen, or it comes to a checkpoint, whose number it returns.
    pub fn follow(&mut self, process: &mut Channel, watch: RunWatch) -> Result<Option<usize>> {
        while let Some(event) = self.next_event(process, watch)? {
            match self.followed.observed.record(event, &mut self.recorder)? {
                RunStep::Next => {}
                RunStep::Begin => self.is_starting = false,
                RunStep::Pause => self.followed.is_paused = self.is_copy,
                RunStep::Checkpoint(number) => return Ok(Some(number)),
                RunStep::Escape(reason) => (self.recorder.run.used, self.followed.escape) = (true, Some(reason)),
                RunStep::Stop => break,
                RunStep::TooLate => {
                    self.followed.is_too_late = true;
                    break;
                }
            }
            if self.recorder.run.complete || (watch.enough)(&self.recorder.run) {
                break;
            }
            if std::mem::take(&mut self.followed.is_paused) {
                O::go_on(process);
            }
        }
        Ok(None)
    }

    /// `None` if the run has been cut short, which is then recorded.
    fn next_event(&mut self, process: &mut Channel, watch: RunWatch) -> Result<Option<O::Event>> {
        // Each row of a parameterised test has the test's limit, and rows need not come to an end.
        if self.recorder.run.time > self.suite_limit {
            let message = format!("the suite did not end within {} s", self.suite_limit.as_secs());
            self.recorder.cut_short(FailureKind::TimedOut, message);
            return Ok(None);
        }
        let (limit, before) = ((watch.time_limit)(self.recorder.running_test()), Instant::now());
        if !self.is_copy || O::BATCHES_IN_COPIES {
            process.let_replies_gather();
        }
        let failure = |process: &Channel, end| process.failure(&format!("the tests' {}", O::PROCESS), end);
        match process.receive(if self.is_starting { channel::STARTUP } else { limit })? {
            Received::Message(event) => {
                if !self.is_starting {
                    self.recorder.spend(before.elapsed());
                }
                return Ok(Some(event));
            }
            Received::Silence if self.is_starting => return Err(failure(process, None)),
            Received::Ended(end) if self.is_starting => return Err(failure(process, Some(&end))),
            Received::Silence => {
                self.recorder.cut_short(FailureKind::TimedOut, format!("did not end within {} s", limit.as_secs_f32()));
            }
            Received::Ended(end) => {
                self.followed.was_signalled = end.was_signalled();
                self.recorder.cut_short(FailureKind::EndedProcess, format!("the {} {}", O::PROCESS, end.cause));
            }
        }
        Ok(None)
    }
}
