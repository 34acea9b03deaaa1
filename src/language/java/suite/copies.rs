//! Freezes and wakes a runner's JVM, with the mutant schema. `native/copier.c` is the part within it.

use std::time::Duration;

use anyhow::Result;

use super::launch::RunnerSetup;
use super::observed::JvmObservations;
use super::preload::Preload;
use super::workspace::SuiteWorkspace;
use crate::assess::{CopyableRunner, DiscountedTests, Test, Uncopyable, Waking, copier_reply};
use crate::language::java::subject::SubjectClasses;
use crate::language::java::wire::runner::{CopierReply, Probes, RunnerRequest};
use crate::sandbox::channel::{self, Channel, Received};
use crate::sandbox::{RunnerProcess, SnapshotOrder};

pub struct CopyableJvm<'a> {
    workspace: &'a SuiteWorkspace<'a>,
    tests: &'a [Test],
    /// Of a run without a mutant that passed. A site has the earliest checkpoint that any such run has shown.
    probes: Option<Probes>,
    preload: Preload,
    /// How many of the classes in `preload` the base has loaded, and how many the process that now runs.
    base_preloaded: usize,
    preloaded: usize,
}

impl<'a> CopyableJvm<'a> {
    pub fn new(workspace: &'a SuiteWorkspace<'a>, tests: &'a [Test]) -> Self {
        Self { workspace, tests, probes: None, preload: Preload::default(), base_preloaded: 0, preloaded: 0 }
    }

    fn first_checkpoint(&self, sites: &[usize]) -> Option<i64> {
        sites.iter().filter_map(|&site| *self.probes.as_ref()?.sites.get(site)?).min()
    }
}

impl CopyableRunner for CopyableJvm<'_> {
    type Observed = JvmObservations;

    fn start(&mut self, _: &DiscountedTests) -> Result<RunnerProcess> {
        self.preloaded = 0;
        let setup = RunnerSetup { copyable: true, ..RunnerSetup::of(SubjectClasses::Schema) };
        match self.workspace.start_warm_runner(setup, self.tests)? {
            Some(copy) => Ok(copy),
            None => self.workspace.start_runner(setup, self.tests).map(RunnerProcess::New),
        }
    }

    fn freeze(&mut self, jvm: &mut Channel, is_base: bool) -> Result<Option<i32>> {
        self.preload.request_after(self.preloaded).inspect(|request| jvm.send(request));
        self.preloaded = self.preload.count();
        if is_base {
            self.base_preloaded = self.preloaded;
        }
        jvm.send(&RunnerRequest::Freeze);
        loop {
            match copier_reply::<JvmObservations, _>(jvm, channel::STARTUP)? {
                CopierReply::Frozen(pid) => return Ok(Some(pid)),
                CopierReply::CannotFreeze(reason) => return Err(Uncopyable(reason).into()),
                CopierReply::Echo(_) | CopierReply::Loaded(_) | CopierReply::Stale(_) => {}
            }
        }
    }

    fn wake(&mut self, jvm: &mut Channel, order: SnapshotOrder, waking: Waking) -> Result<()> {
        jvm.send(&RunnerRequest::Echo { number: waking.number });
        jvm.send(&RunnerRequest::StopAt { checkpoints: waking.stops });
        waking.mutant.inspect(|&mutant| jvm.send(&self.workspace.activate_request(mutant)));
        jvm.send(&RunnerRequest::Run);
        jvm.order(order)?.map_err(Uncopyable)?;
        let mut reply = || copier_reply::<JvmObservations, _>(jvm, self.workspace.test_limit());
        while !matches!(reply()?, CopierReply::Echo(number) if number == waking.number) {}
        Ok(())
    }

    fn note_control(&mut self, JvmObservations { probes, .. }: JvmObservations) {
        let known = self.probes.get_or_insert_with(|| {
            self.workspace.note_probes(self.tests, probes.coverage.clone());
            probes.clone()
        });
        for (known, seen) in known.sites.iter_mut().zip(probes.sites) {
            *known = [*known, seen].into_iter().flatten().min();
        }
    }

    fn checkpoints(&self, mutant: usize) -> Vec<i64> {
        let mutant = &self.workspace.subject.mutants.list[mutant];
        let own = |first: i64| if mutant.switched { vec![first, first.min(0)] } else { vec![-1] };
        self.first_checkpoint(&mutant.infections).map(own).unwrap_or_default()
    }

    fn reaches(&self, mutant: usize) -> bool {
        let mutant = &self.workspace.subject.mutants.list[mutant];
        self.first_checkpoint(&mutant.sites).or(self.first_checkpoint(&mutant.infections)).is_some()
    }

    fn check_time(&self) -> Result<()> {
        self.workspace.check_time()
    }

    fn test_limit(&self) -> Duration {
        self.workspace.instrumented_limit()
    }

    /// Asks which classes it has loaded. Threads of its tests may end it first, which does no harm.
    fn learn_from(&mut self, copy: &mut Channel, has_mutant: bool) -> Result<()> {
        if has_mutant {
            self.preload.count_failed_copy();
        }
        if !has_mutant || self.preload.should_ask_failed_copy() {
            copy.send(&RunnerRequest::ListClasses);
            if let Received::Message(CopierReply::Loaded(names)) = copy.receive(self.workspace.test_limit())? {
                self.preload.learn(names);
            }
        }
        Ok(())
    }

    fn is_base_stale(&mut self) -> bool {
        self.preloaded = self.base_preloaded;
        self.preload.count() > self.base_preloaded
    }
}
