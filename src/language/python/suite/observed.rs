//! Reads the events of a run.

use std::ops::Range;

use anyhow::{Result, bail};

use super::wire::{LineTrace, RunnerEvent, runner_failure};
use crate::assess::{FollowedRun, RunObservations, RunStep, SuiteRunRecorder};
use crate::sandbox::channel::Channel;

pub type InterpreterRun = FollowedRun<InterpreterObservations>;

#[derive(Default)]
pub struct InterpreterObservations {
    pub imported: Vec<String>,
    pub trace: LineTrace,
    pub arcs: Vec<[i32; 2]>,
    /// If asked for. Those of the module's import belong to all tests.
    pub arcs_by_test: Vec<(Range<usize>, Vec<[i32; 2]>)>,
    /// The test that is proven never to end.
    pub endless: Option<usize>,
}

impl RunObservations for InterpreterObservations {
    type Event = RunnerEvent;
    const PROCESS: &str = "interpreter";
    const BATCHES_IN_COPIES: bool = true;

    fn record(&mut self, event: RunnerEvent, recorder: &mut SuiteRunRecorder) -> Result<RunStep> {
        match event {
            RunnerEvent::Ready => return Ok(RunStep::Begin),
            RunnerEvent::Class(index) => recorder.start_class(index),
            RunnerEvent::Started(test) => recorder.start_test(test)?,
            RunnerEvent::Finished => recorder.finish_test(),
            RunnerEvent::Skipped => recorder.skip_test(),
            RunnerEvent::Failed { test, message, met_missing, exhausted } => {
                return recorder.fail(test, message, met_missing, exhausted).map(|()| RunStep::Pause);
            }
            RunnerEvent::Missed(test) => recorder.leave_out(test)?,
            RunnerEvent::MetMissing => recorder.catch_missing(),
            RunnerEvent::Used => recorder.run.used = true,
            RunnerEvent::Escaped(reason) => return Ok(RunStep::Escape(reason)),
            RunnerEvent::Imported(modules) => self.imported = modules,
            RunnerEvent::Traced(trace) => self.trace = trace,
            RunnerEvent::Covered(arcs) => self.arcs = arcs,
            RunnerEvent::Flushed(arcs) => self.arcs_by_test.push((recorder.current_tests(), arcs)),
            RunnerEvent::Done => recorder.run.complete = true,
            RunnerEvent::Checkpoint(number) => return Ok(RunStep::Checkpoint(number)),
            RunnerEvent::TooLate => return Ok(RunStep::TooLate),
            RunnerEvent::Endless(is_proven) => {
                self.endless = recorder.running_test().filter(|_| is_proven);
                return Ok(RunStep::Stop);
            }
            RunnerEvent::RunnerFailed(error) => return Err(runner_failure(&error)),
            _ => bail!("the runner has sent an event that does not belong to a run"),
        }
        Ok(RunStep::Next)
    }

    fn go_on(python: &mut Channel) {
        python.send_json(&serde_json::json!({}));
    }
}
