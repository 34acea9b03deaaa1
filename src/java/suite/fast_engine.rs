//! Java's fast ways to judge mutants: first the worker, for plain suites, and then copies of a JVM.

use anyhow::Result;

use super::copies::{JvmCopies, Uncopyable};
use super::launch::{RunnerPlugin, RunnerSetup};
use super::worker::{WorkerAnswer, WorkerJvm};
use super::workspace::SuiteWorkspace;
use super::{coverage, new_jvm};
use crate::assess::{CopyFindings, FastEngine, JudgedBy, MutantTracker, StableSuite, Test, judge_in_copies};
use crate::java::subject::SubjectClasses;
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

    fn proves_endless(&self, suite: &StableSuite, mutant: usize, test: usize) -> Result<bool> {
        let plugin = Some(RunnerPlugin::LoopProver { mutant, test });
        let setup = RunnerSetup { plugin, ..RunnerSetup::of(SubjectClasses::Schema) };
        let jvm = suite.watch_for_proof(test, |watch| new_jvm::run_watched(self, setup, suite.tests, watch))?;
        Ok(jvm.is_proven_endless && jvm.run.used)
    }
}

impl SuiteWorkspace<'_> {
    fn note_probes(&self, tests: &[Test], probes: Vec<String>) {
        self.known_probes.borrow_mut().get_or_insert((tests.len(), probes));
    }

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
        let mut copies = JvmCopies::start(self, tracker.suite.tests, &mut tracker.suite.discounted)?;
        self.note_probes(tracker.suite.tests, copies.probes.coverage.clone());
        let (mut in_schema, mut findings) = (tracker.open(), CopyFindings::new());
        in_schema.retain(|&number| self.subject.mutants.list[number].switched);
        let outcome = judge_in_copies(tracker.suite, &mut copies, &in_schema, &mut findings);
        for (number, finding) in findings {
            match finding {
                Ok(finding) => tracker.decide(number, finding, JudgedBy::Copy),
                Err(fallback) => tracker.fall_back(number, fallback),
            }
        }
        outcome?;
        self.decide_unaffected(tracker, |site| copies.probes.has_reached(site));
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
