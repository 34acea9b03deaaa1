//! Reads the events of a runner.

use std::ops::Range;

use anyhow::Result;

use crate::assess::{FollowedRun, RunObservations, RunStep, Runaway, SuiteRunRecorder};
use crate::language::java::wire::runner::{Probes, RunEvent, RunnerRequest};
use crate::sandbox::channel::Channel;

pub type JvmRun = FollowedRun<JvmObservations>;

#[derive(Default)]
pub struct JvmObservations {
    pub probes: Probes,
    /// If asked for, JaCoCo's probes for each test. Those of a class's set-up belong to all its tests.
    pub coverage_by_test: Vec<(Range<usize>, Vec<String>)>,
    pub runaway: Option<Runaway>,
}

impl JvmObservations {
    /// As [`SuiteRun::append`](crate::assess::SuiteRun::append).
    pub fn append(&mut self, later: Self, first: usize) {
        self.probes.unite(later.probes);
        let by_test = later.coverage_by_test.into_iter();
        self.coverage_by_test.extend(by_test.map(|(tests, bits)| (tests.start + first..tests.end + first, bits)));
        self.runaway = self.runaway.or(later.runaway);
    }
}

impl RunObservations for JvmObservations {
    type Event = RunEvent;
    const PROCESS: &str = "JVM";
    const BATCHES_IN_COPIES: bool = false;

    fn record(&mut self, event: RunEvent, recorder: &mut SuiteRunRecorder) -> Result<RunStep> {
        let step = match event {
            RunEvent::Class(_) => RunStep::Begin,
            RunEvent::Failed { .. } | RunEvent::Done => RunStep::Pause,
            RunEvent::Checkpoint(number) => RunStep::Checkpoint(number),
            RunEvent::TooLate => RunStep::TooLate,
            RunEvent::Endless | RunEvent::FillsHeap | RunEvent::Unproven => RunStep::Stop,
            _ => RunStep::Next,
        };
        match event {
            RunEvent::Class(index) => recorder.start_class(index),
            RunEvent::Started(test) => recorder.start_test(test)?,
            RunEvent::Finished | RunEvent::Checkpoint(_) => recorder.finish_test(),
            RunEvent::Failed { test, message, linkage, exhausted } => {
                recorder.fail(test, message, linkage, exhausted)?
            }
            RunEvent::Skipped => recorder.skip_test(),
            RunEvent::Missed(test) => recorder.leave_out(test)?,
            RunEvent::Used => recorder.run.used = true,
            RunEvent::MetMissing => recorder.catch_missing(),
            RunEvent::Probes(probes) => self.probes = probes,
            RunEvent::Flushed(coverage) => self.coverage_by_test.push((recorder.current_tests(), coverage)),
            RunEvent::Done => recorder.run.complete = true,
            RunEvent::Endless => self.runaway = Some(Runaway::Endless),
            RunEvent::FillsHeap => self.runaway = Some(Runaway::FillsHeap),
            RunEvent::TooLate | RunEvent::Unproven => {}
        }
        Ok(step)
    }

    fn go_on(jvm: &mut Channel) {
        jvm.send(&RunnerRequest::Run);
    }
}
