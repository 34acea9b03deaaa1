//! Java's fast ways to judge mutants: first the worker, for plain suites, and then copies of a JVM.

use std::collections::BTreeSet;

use anyhow::Result;

use super::copies::CopyableJvm;
use super::launch::{RunnerPlugin, RunnerSetup};
use super::worker::WorkerJvm;
use super::worker_verdict::WorkerAnswer;
use super::workspace::SuiteWorkspace;
use super::{coverage, new_jvm};
use crate::assess::{
    Copies, DiscountedTests, FastEngine, KillerFinder, Killers, MutantTracker, ProcessCopies, Runaway, StableSuite,
    Test, Uncopyable,
};
use crate::language::java::subject::SubjectClasses;
use crate::util::progress;

impl FastEngine for SuiteWorkspace<'_> {
    fn judge_quickly(&self, tracker: &mut MutantTracker) -> Result<()> {
        self.judge_in_worker(tracker)?;
        if tracker.open().is_empty() {
            return Ok(());
        }
        let Err(error) = self.judge_in_copies(tracker) else { return Ok(()) };
        let Uncopyable(reason) = error.downcast()?;
        let (probes, passed) = coverage::run_for_sites(self, tracker.suite.tests)?;
        if passed {
            self.decide_unaffected(tracker, |site| probes.has_reached(site));
            self.note_probes(tracker.suite.tests, probes.coverage);
        }
        tracker.fall_back_all(&reason);
        Ok(())
    }

    fn prove_runaway(&self, suite: &StableSuite, mutant: usize, test: usize) -> Result<Option<Runaway>> {
        let plugin = Some(RunnerPlugin::LoopProver { mutant, test });
        let setup = RunnerSetup { plugin, ..RunnerSetup::of(SubjectClasses::Schema) };
        let jvm = suite.watch_for_proof(test, |watch| new_jvm::run_watched(self, setup, suite.tests, watch))?;
        Ok(jvm.observed.runaway.filter(|_| jvm.run.used))
    }

    fn copies<'a>(
        &'a self,
        tests: &'a [Test],
        discounted: &mut DiscountedTests,
    ) -> Result<Box<dyn ProcessCopies + 'a>> {
        anyhow::ensure!(!self.needs_several_jvms(tests), Uncopyable("each test class has a JVM of its own".into()));
        Ok(Box::new(Copies::start(CopyableJvm::new(self, tests), tests, self.host.limits(), discounted)?))
    }

    fn killer_finder<'a>(&'a self, tests: &'a [Test]) -> Result<Option<Box<dyn KillerFinder + 'a>>> {
        let Some(worker) = WorkerJvm::start(self, tests)? else { return Ok(None) };
        Ok(Some(Box::new(KillersInWorker { workspace: self, tests, worker: Some(worker) })))
    }
}

struct KillersInWorker<'a> {
    workspace: &'a SuiteWorkspace<'a>,
    tests: &'a [Test],
    /// `None` once a new one has found the suite unsuitable.
    worker: Option<WorkerJvm>,
}

impl KillerFinder for KillersInWorker<'_> {
    fn killers(&mut self, mutant: usize) -> Result<Option<Killers>> {
        if !WorkerJvm::can_try(&self.workspace.subject.mutants.list[mutant]) {
            return Ok(None);
        } else if self.worker.take_if(|worker| worker.spent).is_some() {
            self.worker = WorkerJvm::start(self.workspace, self.tests)?;
        }
        self.worker.as_mut().map_or(Ok(None), |worker| worker.killers(self.workspace, mutant))
    }

    fn random_tests(&self) -> BTreeSet<usize> {
        self.worker.iter().flat_map(|worker| worker.random_tests.clone()).collect()
    }
}

impl SuiteWorkspace<'_> {
    /// Mutants of which the worker is unsure stay open.
    fn judge_in_worker(&self, tracker: &mut MutantTracker) -> Result<()> {
        let tests = tracker.suite.tests;
        let Some(mut worker) = WorkerJvm::start(self, tests)? else { return Ok(()) };
        self.note_probes(tests, worker.coverage.clone());
        self.decide_unaffected(tracker, |site| worker.sites.contains(&site));
        let open = tracker.open();
        for (done, &number) in open.iter().enumerate() {
            if !WorkerJvm::can_try(&self.subject.mutants.list[number]) {
                continue;
            }
            progress::status(&format!("trying mutants in the worker: {done} of {}", open.len()));
            if worker.spent {
                let Some(next) = WorkerJvm::start(self, tests)? else { return Ok(()) };
                worker = next;
            }
            match worker.try_mutant(self, number, &mut tracker.suite.discounted)? {
                WorkerAnswer::Decided(finding, way) => tracker.decide(number, finding, way),
                WorkerAnswer::NeedsNewJvm(fallback) => tracker.fall_back(number, fallback),
                WorkerAnswer::Unsure => {}
            }
        }
        Ok(())
    }

    /// Fails with [`Uncopyable`] if copies cannot be made or trusted. The findings up to then are kept.
    fn judge_in_copies(&self, tracker: &mut MutantTracker) -> Result<()> {
        progress::status("finding where each mutant first matters");
        let (tests, mut in_schema) = (tracker.suite.tests, tracker.open());
        in_schema.retain(|&number| self.subject.mutants.list[number].switched);
        if self.needs_several_jvms(tests) {
            tracker.judge_by_class(|class| CopyableJvm::new(self, class), &in_schema)?;
        } else {
            let (jvm, limits) = (CopyableJvm::new(self, tests), self.host.limits());
            let mut copies = Copies::start(jvm, tests, limits, &mut tracker.suite.discounted)?;
            tracker.judge_in(&mut copies, &in_schema)?;
        }
        tracker.fall_back_all("its method has no room for a switch");
        Ok(())
    }

    /// Decides the mutants that change no value, given the sites that a passing run has reached.
    fn decide_unaffected(&self, tracker: &mut MutantTracker, is_reached: impl Fn(usize) -> bool) {
        for number in tracker.open() {
            let mutant = &self.subject.mutants.list[number];
            if !mutant.infections.iter().any(|&site| is_reached(site)) {
                tracker.decide_unaffected(number, mutant.sites.iter().any(|&site| is_reached(site)));
            }
        }
    }
}
