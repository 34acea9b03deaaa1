//! Runs mutants in copies of one interpreter. `python/joust_runner/copies.py` is the part within it.

use std::collections::BTreeMap;

use anyhow::Result;

use super::follower::{InterpreterFollower, InterpreterRun};
use super::reach::LineReach;
use super::wire::{RunnerEvent, RunnerMode, WakeRequest, runner_failure};
use super::workspace::{InterpreterSetup, ModuleWorkspace};
use crate::assess::{ControlRun, DiscountedTests, ProcessCopies, RunWatch, SuiteRun, Test, TestTimes, Walk};
use crate::sandbox::SnapshotOrder;
use crate::sandbox::channel::{self, Channel, Received};
use crate::util::progress;

/// The depth of the init's stack of snapshots: with only the base, which has begun no run, and with a checkpoint too.
const BASE: usize = 1;
const CHECKPOINT: usize = 2;

/// Why no copy of the interpreter can be made or trusted.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct CopyingFailed(pub String);

/// From where a mutant is tried. It moves down each time that does not work.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum StartingPoint {
    FirstReach,
    Import,
    Start,
    Nowhere,
}

pub struct InterpreterCopies<'a> {
    workspace: &'a ModuleWorkspace<'a>,
    tests: &'a [Test],
    /// `None` once a mutant has ended the sandbox.
    base: Option<FrozenInterpreter>,
    pub reach: LineReach,
    times: TestTimes,
    starting_points: Vec<StartingPoint>,
}

impl<'a> InterpreterCopies<'a> {
    /// Runs the suite in a first copy. Fails with [`CopyingFailed`] unless that shows where each mutant matters.
    pub fn start(workspace: &'a ModuleWorkspace<'a>, tests: &'a [Test], discounted: &DiscountedTests) -> Result<Self> {
        let starting_points = vec![StartingPoint::FirstReach; workspace.subject.mutants.list.len()];
        let mut copies = Self {
            workspace,
            tests,
            base: None,
            reach: LineReach::default(),
            times: TestTimes::default(),
            starting_points,
        };
        let (_, InterpreterRun { run, escape, .. }) =
            copies.walk_through(BTreeMap::new(), &|_, _| true, discounted, ControlRun::ToTheEnd)?;
        let failure = discounted.first_that_counts(&run).or(run.cut_short_by());
        let failure = failure
            .map(|it| format!("{} {} in a copy of the interpreter: {}", tests[it.tests.start], it.why, it.message));
        match escape.or(failure) {
            Some(reason) => Err(CopyingFailed(reason).into()),
            None => Ok(Self { times: run.times, ..copies }),
        }
    }

    fn checkpoint(&self, mutant: usize) -> Option<usize> {
        let own = self.reach.checkpoint(&self.workspace.subject.mutants.list[mutant])?;
        let checkpoint = match self.starting_points[mutant] {
            StartingPoint::FirstReach => own,
            StartingPoint::Import => self.reach.import()?,
            StartingPoint::Start => own.min(0),
            StartingPoint::Nowhere => return None,
        };
        usize::try_from(checkpoint).ok()
    }

    /// `due` has the mutants of each checkpoint. Returns their runs, and the run without a mutant.
    fn walk_through(
        &mut self,
        mut due: BTreeMap<usize, Vec<usize>>,
        enough: &dyn Fn(usize, &SuiteRun) -> bool,
        discounted: &DiscountedTests,
        control: ControlRun,
    ) -> Result<(BTreeMap<usize, SuiteRun>, InterpreterRun)> {
        let mut python =
            self.base.take().map_or_else(|| FrozenInterpreter::start(self.workspace, self.tests, discounted), Ok)?;
        let (limits, total) = (self.workspace.host.limits(), due.values().map(Vec::len).sum::<usize>());
        let (mut follower, mut runs) = (InterpreterFollower::new(self.tests, limits).for_copy(), BTreeMap::new());
        let watch = RunWatch {
            time_limit: &|_| limits.test.duration(),
            enough: &|run| discounted.first_that_counts(run).is_some(),
        };
        python.wake(SnapshotOrder::Copy, due.keys().copied().collect(), None)?;
        while let Some(checkpoint) = follower.follow(&mut python.channel, watch)? {
            let mutants = due.remove(&checkpoint).unwrap_or_default();
            let Some(pid) = python.frozen()? else {
                self.start_earlier(&mutants);
                continue;
            };
            let mut next = SnapshotOrder::Resume { pid };
            if python.channel.order(SnapshotOrder::Save { pid, depth: BASE })?.is_err() {
                self.start_earlier(&mutants);
            } else if !self.try_each(&mut python, &mutants, &follower, enough, &mut runs)? {
                break;
            } else if control == ControlRun::ToTheEnd {
                next = SnapshotOrder::Copy;
            }
            progress::status(&format!("trying mutants in copies of the interpreter: {} of {total}", runs.len()));
            if due.is_empty() && control == ControlRun::ToTheLastCheckpoint {
                break;
            }
            python.wake(next, due.keys().copied().collect(), None)?;
        }
        self.base = python.channel.order(SnapshotOrder::Restore { depth: BASE })?.is_ok().then_some(python);
        let control = follower.finish();
        self.reach.add(control.trace.clone());
        Ok((runs, control))
    }

    /// Runs a copy for each mutant of one checkpoint. Returns false if a copy has changed what cannot be undone.
    fn try_each(
        &mut self,
        python: &mut FrozenInterpreter,
        mutants: &[usize],
        original: &InterpreterFollower,
        enough: &dyn Fn(usize, &SuiteRun) -> bool,
        runs: &mut BTreeMap<usize, SuiteRun>,
    ) -> Result<bool> {
        let limit = self.workspace.host.limits().test.duration();
        for &mutant in mutants {
            self.workspace.check_time()?;
            python.wake(SnapshotOrder::Copy, Vec::new(), Some(mutant))?;
            let mut follower = original.for_copy();
            let watch =
                RunWatch { time_limit: &|test| self.times.allowance(test, limit), enough: &|run| enough(mutant, run) };
            follower.follow(&mut python.channel, watch)?;
            match follower.finish() {
                InterpreterRun { escape: Some(_), .. } => self.starting_points[mutant] = StartingPoint::Nowhere,
                InterpreterRun { is_too_late: true, .. } => self.start_earlier(&[mutant]),
                InterpreterRun { run, .. } => drop(runs.insert(mutant, run)),
            }
            if python.channel.order(SnapshotOrder::Restore { depth: CHECKPOINT })?.is_err() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl ProcessCopies for InterpreterCopies<'_> {
    fn infects(&self, mutant: usize) -> bool {
        self.reach.checkpoint(&self.workspace.subject.mutants.list[mutant]).is_some()
    }

    fn walk(
        &mut self,
        mutants: &[usize],
        enough: &dyn Fn(usize, &SuiteRun) -> bool,
        discounted: &DiscountedTests,
        control: ControlRun,
    ) -> Result<Walk> {
        let mut due: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (checkpoint, mutant) in mutants.iter().filter_map(|&mutant| Some((self.checkpoint(mutant)?, mutant))) {
            due.entry(checkpoint).or_default().push(mutant);
        }
        let (runs, control) = self.walk_through(due, enough, discounted, control)?;
        Ok(Walk { runs, control: control.run })
    }

    fn start_earlier(&mut self, mutants: &[usize]) {
        for &mutant in mutants {
            let before = self.checkpoint(mutant);
            for point in [StartingPoint::Import, StartingPoint::Start, StartingPoint::Nowhere] {
                if point > self.starting_points[mutant] && self.checkpoint(mutant) == before {
                    self.starting_points[mutant] = point;
                }
            }
        }
    }
}

/// An interpreter that has imported pytest, and waits to be copied.
struct FrozenInterpreter {
    channel: Channel,
    wakings: u64,
}

impl FrozenInterpreter {
    fn start(workspace: &ModuleWorkspace, tests: &[Test], discounted: &DiscountedTests) -> Result<Self> {
        let code_bound = discounted.code_bound().collect();
        let setup =
            InterpreterSetup { mode: RunnerMode::Traced, tests, is_copyable: true, code_bound, ..Default::default() };
        let mut python = Self { channel: workspace.start(setup)?, wakings: 0 };
        let pid = python.frozen()?.ok_or(CopyingFailed("the interpreter cannot be frozen".into()))?;
        python.channel.order(SnapshotOrder::Save { pid, depth: 0 })?.map_err(CopyingFailed)?;
        Ok(python)
    }

    /// The id of the process that has come to a checkpoint. `None` if it could not freeze, and runs on.
    fn frozen(&mut self) -> Result<Option<i32>> {
        loop {
            match self.event()? {
                RunnerEvent::Frozen(pid) => return Ok(Some(pid)),
                RunnerEvent::CannotFreeze => return Ok(None),
                _ => {}
            }
        }
    }

    /// What an ended copy has still sent is passed over.
    fn wake(&mut self, order: SnapshotOrder, stops: Vec<usize>, mutant: Option<usize>) -> Result<()> {
        self.wakings += 1;
        self.channel.send(&WakeRequest { number: self.wakings, stops, mutant: Vec::from_iter(mutant) });
        self.channel.order(order)?.map_err(CopyingFailed)?;
        while !matches!(self.event()?, RunnerEvent::Awake(number) if number == self.wakings) {}
        Ok(())
    }

    fn event(&mut self) -> Result<RunnerEvent> {
        match self.channel.receive(channel::STARTUP)? {
            Received::Message(RunnerEvent::RunnerFailed(error)) => Err(runner_failure(&error)),
            Received::Message(event) => Ok(event),
            Received::Silence => Err(CopyingFailed("a copy of the interpreter does not answer".into()).into()),
            Received::Ended(end) => Err(CopyingFailed(format!("the interpreter that is copied {}", end.cause)).into()),
        }
    }
}
