//! The worker JVM, from the harness's side. `docs/engine.md` explains it.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use tracing::debug;

use super::workspace::SuiteWorkspace;
use crate::assess::{DiscountedTests, FallbackReason, JudgedBy, MutantFinding, Test};
use crate::java::subject::SchemaMutant;
use crate::java::wire::worker::{Baseline, Killers, MutantReport, WorkerReply, WorkerRequest};
use crate::sandbox::channel::{Channel, Received};

/// What the worker can say of a mutant.
pub enum WorkerAnswer {
    Decided(MutantFinding, JudgedBy),
    /// A test ran out of time, stack or memory, which only a run without instrumentation can tracker.
    NeedsNewJvm(FallbackReason),
    /// It cannot prove what a new JVM would see. A copy of a JVM may.
    Unsure,
}

pub struct WorkerJvm {
    jvm: Channel,
    /// The sites that the suite reaches.
    pub sites: BTreeSet<usize>,
    /// JaCoCo's probes.
    pub coverage: Vec<String>,
    /// The tests that read a random number or the clock.
    pub random_tests: BTreeSet<usize>,
    /// Whether it is unfit for further mutants.
    pub spent: bool,
    /// How long it may be silent. This only decides when to give it up, never a verdict.
    max_silence: Duration,
    /// How long one answer may take in all.
    limit: Duration,
}

impl WorkerJvm {
    /// Starts a worker, which runs the suite once. `None` if it can prove nothing about this suite.
    pub fn start(workspace: &SuiteWorkspace, tests: &[Test]) -> Result<Option<Self>> {
        if !workspace.suits_worker(tests) {
            return Ok(None);
        }
        let mut worker = Self {
            jvm: workspace.start_worker(tests)?,
            sites: BTreeSet::new(),
            coverage: Vec::new(),
            random_tests: BTreeSet::new(),
            spent: false,
            max_silence: 2 * workspace.test_limit(),
            limit: workspace.host.limits().suite_time.duration(),
        };
        match worker.receive()? {
            Some(WorkerReply::Baseline(Baseline::Profiled { sites, coverage, random_tests, slowest_ms })) => {
                let max_silence = Duration::from_millis(2000 + 10 * slowest_ms).min(worker.max_silence);
                Ok(Some(Self { sites, coverage, random_tests, max_silence, ..worker }))
            }
            Some(WorkerReply::Baseline(Baseline::Unsuitable(reason))) => {
                debug!("the worker cannot judge this suite: {reason}");
                Ok(None)
            }
            _ => Ok(None),
        }
    }

    pub fn can_try(mutant: &SchemaMutant) -> bool {
        mutant.switched && !mutant.guards_cache
    }

    /// Discounts the tests that turn out to be flaky.
    pub fn try_mutant(
        &mut self,
        workspace: &SuiteWorkspace,
        mutant: usize,
        discounted: &mut DiscountedTests,
    ) -> Result<WorkerAnswer> {
        let request =
            WorkerRequest::JudgeMutant { mutant, sites: workspace.subject.mutants.list[mutant].infections.clone() };
        loop {
            let tests: Vec<usize> = discounted.indexes().collect();
            if !tests.is_empty() {
                self.jvm.send(&WorkerRequest::DiscountTests { tests });
            }
            return Ok(match self.ask(workspace, &request)? {
                Some(MutantReport::Flaky { test, check, message }) => {
                    discounted.note_flaky(&(test..test + 1), check, &message);
                    continue;
                }
                Some(MutantReport::Ran { in_order, killer, endless }) => {
                    let kill = |test| MutantFinding::Killed { by: test..test + 1, timed_out: endless };
                    let way = if in_order { JudgedBy::InOrder } else { JudgedBy::Selected };
                    WorkerAnswer::Decided(killer.map_or(MutantFinding::Survives { reached: true }, kill), way)
                }
                Some(MutantReport::Unsure { reason, exhausted: Some(test), .. }) => {
                    WorkerAnswer::NeedsNewJvm(FallbackReason::of_mutant(&reason, Some(test..test + 1)))
                }
                Some(MutantReport::Unsure { .. }) => WorkerAnswer::Unsure,
                Some(MutantReport::Killers(_)) => bail!("the worker answered out of turn"),
                None => WorkerAnswer::NeedsNewJvm(FallbackReason::of_mutant(
                    "a test stalls or ends the worker with the mutant",
                    None,
                )),
            });
        }
    }

    /// All tests that fail with a mutant, or `None` if it cannot tell.
    pub fn killers(&mut self, workspace: &SuiteWorkspace, mutant: usize) -> Result<Option<Killers>> {
        let request =
            WorkerRequest::FindKillers { mutant, sites: workspace.subject.mutants.list[mutant].infections.clone() };
        Ok(if let Some(MutantReport::Killers(all)) = self.ask(workspace, &request)? { Some(all) } else { None })
    }

    fn ask(&mut self, workspace: &SuiteWorkspace, request: &WorkerRequest) -> Result<Option<MutantReport>> {
        workspace.check_time()?;
        self.jvm.send(request);
        let report = if let Some(WorkerReply::Mutant(report)) = self.receive()? { Some(report) } else { None };
        self.spent = matches!(report, None | Some(MutantReport::Unsure { spent: true, .. }));
        if self.spent {
            self.jvm.stop()?;
        }
        Ok(report)
    }

    /// `None` if it has stalled or ended.
    fn receive(&mut self) -> Result<Option<WorkerReply>> {
        let start = Instant::now();
        loop {
            match self.jvm.receive(self.max_silence)? {
                Received::Message(WorkerReply::Alive) if start.elapsed() < self.limit => {}
                Received::Message(WorkerReply::Alive) | Received::Silence | Received::Ended(_) => return Ok(None),
                Received::Message(event) => return Ok(Some(event)),
            }
        }
    }
}
