//! A frozen JVM that has run no test, and runs of the suite in copies of it. `docs/engine.md` explains them.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;

use super::follower::{JvmRun, RunFollower};
use super::launch::RunnerSetup;
use super::preload::Preload;
use super::workspace::SuiteWorkspace;
use crate::assess::{
    ControlRun, DiscountedTests, FlakyReason, ProcessCopies, RunWatch, SuiteRun, Test, TestFailure, TestTimes, Walk,
};
use crate::java::subject::SubjectClasses;
use crate::java::wire::runner::{CopierReply, Probes, RunnerRequest};
use crate::sandbox::SnapshotOrder;
use crate::sandbox::channel::{self, Channel, Received};
use crate::util::progress;

/// How often the first run without a mutant is tried, if a different test fails each time.
const BASELINE_TRIES: usize = 4;
/// The depth of the init's stack of snapshots: with only the base, which has run no test, and with a checkpoint too.
const BASE: usize = 1;
const CHECKPOINT: usize = 2;

/// Why no further copy of this JVM can be made or trusted.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Uncopyable(pub String);

pub struct JvmCopies<'a> {
    workspace: &'a SuiteWorkspace<'a>,
    tests: &'a [Test],
    jvm: Channel,
    /// How often a frozen process has been woken or copied.
    wakings: u64,
    /// Of a run without a mutant that passed. A site has the earliest checkpoint that any such run has shown.
    pub probes: Probes,
    times: TestTimes,
    /// The mutants that are switched on at the suite's start, because a copy from their own checkpoint did not work.
    from_start: Vec<bool>,
    base_pid: i32,
    /// How many of the classes in `preload` the base has loaded.
    base_preloaded: usize,
    preload: Preload,
}

impl ProcessCopies for JvmCopies<'_> {
    fn infects(&self, mutant: usize) -> bool {
        self.checkpoint(mutant).is_some()
    }

    fn walk(
        &mut self,
        mutants: &[usize],
        enough: &dyn Fn(usize, &SuiteRun) -> bool,
        discounted: &DiscountedTests,
        control: ControlRun,
    ) -> Result<Walk> {
        let mut due: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for &mutant in mutants {
            if let Some(checkpoint) = self.checkpoint(mutant).and_then(|checkpoint| usize::try_from(checkpoint).ok()) {
                due.entry(checkpoint).or_default().push(mutant);
            }
        }
        let total: usize = due.values().map(Vec::len).sum();
        if let Some(request) = self.preload.request_after(self.base_preloaded) {
            self.order(SnapshotOrder::Resume { pid: self.base_pid })?;
            self.jvm.send(&request);
            self.base_preloaded = self.preload.count();
            self.freeze_base()?;
        }
        let (mut runs, mut preloaded) = (BTreeMap::new(), self.base_preloaded);
        let mut follower = self.copy_base(due.keys().copied().collect())?;
        let limit = self.workspace.test_limit();
        let watch = RunWatch { time_limit: &|_| limit, enough: &|run| discounted.first_that_counts(run).is_some() };
        while let Some(checkpoint) = follower.follow(&mut self.jvm, watch)? {
            if let Some(request) = self.preload.request_after(preloaded) {
                self.jvm.send(&request);
                preloaded = self.preload.count();
            }
            let pid = self.freeze()?;
            let mutants = due.remove(&checkpoint).unwrap_or_default();
            if self.jvm.order(SnapshotOrder::Save { pid, depth: BASE })?.is_err() {
                self.start_earlier(&mutants);
                self.wake(SnapshotOrder::Resume { pid }, &[])?;
                continue;
            }
            let is_checkpoint_intact = self.try_each(&mutants, &follower, enough, &mut runs)?;
            let verb = if control == ControlRun::ToTheEnd { "trying" } else { "repeating" };
            progress::status(&format!("{verb} mutants in copies of the JVM: {} of {total}", runs.len()));
            if !is_checkpoint_intact || due.is_empty() && control == ControlRun::ToTheLastCheckpoint {
                break;
            }
            self.wake(
                if control == ControlRun::ToTheEnd { SnapshotOrder::Copy } else { SnapshotOrder::Resume { pid } },
                &[],
            )?;
        }
        self.order(SnapshotOrder::Restore { depth: BASE })?;
        let JvmRun { run: control, probes, .. } = follower.finish();
        for (known, seen) in self.probes.sites.iter_mut().zip(probes.sites) {
            *known = [*known, seen].into_iter().flatten().min();
        }
        Ok(Walk { runs, control })
    }

    fn start_earlier(&mut self, mutants: &[usize]) {
        for &mutant in mutants {
            self.from_start[mutant] = true;
        }
    }
}

impl<'a> JvmCopies<'a> {
    /// Starts the JVM, and runs the suite in a first copy. Fails with [`Uncopyable`] if that cannot be done.
    pub fn start(
        workspace: &'a SuiteWorkspace<'a>,
        tests: &'a [Test],
        discounted: &mut DiscountedTests,
    ) -> Result<Self> {
        let setup = RunnerSetup { copyable: true, ..RunnerSetup::of(SubjectClasses::Schema) };
        let mut copies = Self {
            workspace,
            tests,
            jvm: workspace.start_runner(setup, tests)?,
            wakings: 0,
            probes: Probes::default(),
            times: TestTimes::default(),
            from_start: vec![false; workspace.subject.mutants.list.len()],
            base_pid: 0,
            base_preloaded: 0,
            preload: Preload::default(),
        };
        copies.freeze_base()?;
        let baseline = copies.run_baseline(discounted)?;
        Ok(Self { probes: baseline.probes, times: baseline.run.times, ..copies })
    }

    /// The last checkpoint before the mutant first infects a run. `None` if it never does, and -1 if it does before any.
    fn checkpoint(&self, mutant: usize) -> Option<i64> {
        let sites = &self.workspace.subject.mutants.list[mutant].infections;
        let first = sites.iter().filter_map(|&site| *self.probes.sites.get(site)?).min()?;
        Some(if self.from_start[mutant] { first.min(0) } else { first })
    }

    /// Runs a copy for each mutant of one checkpoint. Returns false if a copy has changed what cannot be undone.
    fn try_each(
        &mut self,
        mutants: &[usize],
        original: &RunFollower,
        enough: &dyn Fn(usize, &SuiteRun) -> bool,
        runs: &mut BTreeMap<usize, SuiteRun>,
    ) -> Result<bool> {
        for &mutant in mutants {
            self.workspace.check_time()?;
            let never_stop = RunnerRequest::StopAt { checkpoints: Vec::new() };
            self.wake(SnapshotOrder::Copy, &[never_stop, self.workspace.activate_request(mutant)])?;
            let (mut follower, limit) = (original.for_copy(), self.workspace.instrumented_limit());
            let time_limit = |test| self.times.allowance(test, limit);
            follower.follow(&mut self.jvm, RunWatch { time_limit: &time_limit, enough: &|run| enough(mutant, run) })?;
            let (is_paused, copy) = (follower.is_paused, follower.finish());
            if is_paused && !copy.run.failures.is_empty() {
                self.preload.count_failed_copy();
                if self.preload.should_ask_failed_copy() {
                    self.learn_classes()?;
                }
            }
            if copy.switched_on_too_late {
                self.start_earlier(&[mutant]);
            } else {
                runs.insert(mutant, copy.run);
            }
            if self.jvm.order(SnapshotOrder::Restore { depth: CHECKPOINT })?.is_err() {
                self.start_earlier(mutants);
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A run without a mutant that passes. A test that fails in one copy and not in the next is flaky.
    fn run_baseline(&mut self, discounted: &mut DiscountedTests) -> Result<JvmRun> {
        let (limit, mut failures) = (self.workspace.test_limit(), Vec::<TestFailure>::new());
        loop {
            let mut follower = self.copy_base(Vec::new())?;
            let watch = RunWatch { time_limit: &|_| limit, enough: &|run| discounted.first_that_counts(run).is_some() };
            follower.follow(&mut self.jvm, watch)?;
            let copy = follower.finish();
            if copy.run.complete {
                self.learn_classes()?;
            }
            self.order(SnapshotOrder::Restore { depth: BASE })?;
            let Some(failure) = discounted.first_that_counts(&copy.run).or(copy.run.cut_short_by()) else {
                for earlier in &failures {
                    discounted.note_flaky(&earlier.tests, FlakyReason::FailsInControl, &earlier.message);
                }
                return Ok(copy);
            };
            let has_failed_before = failures.iter().any(|earlier| failure.concerns(&earlier.tests));
            if has_failed_before || failures.len() + 1 == BASELINE_TRIES || copy.run.cut_short_by().is_some() {
                let test = &self.tests[failure.tests.start];
                return Err(
                    Uncopyable(format!("{test} {} in a copy of the JVM: {}", failure.why, failure.message)).into()
                );
            }
            failures.push(failure.clone());
        }
    }

    /// Asks a paused copy which classes it has loaded. Threads of its tests may end it first, which does no harm.
    fn learn_classes(&mut self) -> Result<()> {
        self.jvm.send(&RunnerRequest::ListClasses);
        if let Received::Message(CopierReply::Loaded(names)) = self.jvm.receive(self.workspace.test_limit())? {
            self.preload.learn(names);
        }
        Ok(())
    }

    fn freeze_base(&mut self) -> Result<()> {
        self.base_pid = self.freeze()?;
        self.order(SnapshotOrder::Save { pid: self.base_pid, depth: 0 })
    }

    /// Starts a run that is to wait at these checkpoints.
    fn copy_base(&mut self, checkpoints: Vec<usize>) -> Result<RunFollower> {
        self.wake(SnapshotOrder::Copy, &[RunnerRequest::StopAt { checkpoints }])?;
        Ok(RunFollower::new(self.tests, self.workspace.host.limits()).for_copy())
    }

    /// Has the last snapshot, or a copy of it, obey these requests and run on.
    fn wake(&mut self, order: SnapshotOrder, requests: &[RunnerRequest]) -> Result<()> {
        self.wakings += 1;
        self.jvm.send(&RunnerRequest::Echo { number: self.wakings });
        for request in requests {
            self.jvm.send(request);
        }
        self.jvm.send(&RunnerRequest::Run);
        self.order(order)?;
        loop {
            if matches!(self.reply(self.workspace.test_limit())?, CopierReply::Echo(number) if number == self.wakings) {
                return Ok(());
            }
        }
    }

    /// Returns the id of the frozen process.
    fn freeze(&mut self) -> Result<i32> {
        self.jvm.send(&RunnerRequest::Freeze);
        loop {
            match self.reply(channel::STARTUP)? {
                CopierReply::Frozen(pid) => return Ok(pid),
                CopierReply::CannotFreeze(reason) => return Err(Uncopyable(reason).into()),
                CopierReply::Echo(_) | CopierReply::Loaded(_) | CopierReply::Stale(_) => {}
            }
        }
    }

    fn reply(&mut self, limit: Duration) -> Result<CopierReply> {
        match self.jvm.receive(limit)? {
            Received::Message(reply) => Ok(reply),
            Received::Silence => Err(Uncopyable("a copy of the JVM does not answer".into()).into()),
            Received::Ended(end) => Err(Uncopyable(format!("the JVM that is copied {}", end.cause)).into()),
        }
    }

    fn order(&mut self, order: SnapshotOrder) -> Result<()> {
        Ok(self.jvm.order(order)?.map_err(Uncopyable)?)
    }
}
