//! Freezes and wakes an interpreter. `python/joust_runner/copies.py` is the part within it.

use std::time::Duration;

use anyhow::Result;

use super::observed::InterpreterObservations;
use super::reach::LineReach;
use super::wire::{RunnerEvent, RunnerMode, runner_failure};
use super::workspace::{InterpreterSetup, ModuleWorkspace};
use crate::assess::{Copies, CopyableRunner, DiscountedTests, Test, Uncopyable, Waking, copier_reply};
use crate::sandbox::channel::{self, Channel};
use crate::sandbox::{RunnerProcess, SnapshotOrder};

pub struct CopyableInterpreter<'a> {
    workspace: &'a ModuleWorkspace<'a>,
    tests: &'a [Test],
    reach: LineReach,
}

pub fn start<'a>(
    workspace: &'a ModuleWorkspace<'a>,
    tests: &'a [Test],
    discounted: &mut DiscountedTests,
) -> Result<Copies<'a, CopyableInterpreter<'a>>> {
    let runner = CopyableInterpreter { workspace, tests, reach: LineReach::default() };
    Copies::start(runner, tests, workspace.host.limits(), discounted)
}

impl CopyableRunner for CopyableInterpreter<'_> {
    type Observed = InterpreterObservations;

    /// An interpreter compiles nothing as it runs, and has no long pauses.
    const SPARE_TIME: Duration = Duration::from_millis(150);

    fn start(&mut self, discounted: &DiscountedTests) -> Result<RunnerProcess> {
        let (mode, tests, code_bound) = (RunnerMode::Traced, self.tests, discounted.code_bound().collect());
        self.workspace.start_warm_or_new(&InterpreterSetup {
            mode,
            tests,
            is_copyable: true,
            code_bound,
            ..Default::default()
        })
    }

    /// It freezes unasked.
    fn freeze(&mut self, python: &mut Channel, _: bool) -> Result<Option<i32>> {
        loop {
            match event(python)? {
                RunnerEvent::Frozen(pid) => return Ok(Some(pid)),
                RunnerEvent::CannotFreeze => return Ok(None),
                _ => {}
            }
        }
    }

    fn wake(&mut self, python: &mut Channel, order: SnapshotOrder, waking: Waking) -> Result<()> {
        python.send_json(&waking);
        python.order(order)?.map_err(Uncopyable)?;
        while !matches!(event(python)?, RunnerEvent::Awake(number) if number == waking.number) {}
        Ok(())
    }

    fn note_control(&mut self, observed: InterpreterObservations) {
        self.reach.add(observed.trace);
    }

    fn checkpoints(&self, mutant: usize) -> Vec<i64> {
        let own = self.reach.checkpoint(&self.workspace.subject.mutants.list[mutant]);
        own.map(|own| vec![own, self.reach.import().unwrap_or(own), own.min(0)]).unwrap_or_default()
    }

    fn reaches(&self, mutant: usize) -> bool {
        self.reach.reaches(&self.workspace.subject.mutants.list[mutant])
    }

    fn check_time(&self) -> Result<()> {
        self.workspace.check_time()
    }

    fn load_limit(&self) -> Duration {
        self.workspace.load_limit()
    }

    fn test_limit(&self) -> Duration {
        self.workspace.host.limits().test.duration()
    }
}

fn event(python: &mut Channel) -> Result<RunnerEvent> {
    match copier_reply::<InterpreterObservations, _>(python, channel::STARTUP)? {
        RunnerEvent::RunnerFailed(error) => Err(runner_failure(&error)),
        event => Ok(event),
    }
}
