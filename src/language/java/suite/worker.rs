//! The worker JVM, from the harness's side. `docs/engine.md` explains it.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use tracing::debug;

use super::worker_verdict::{self, WorkerAnswer, WorkerOutcome};
use super::workspace::SuiteWorkspace;
use crate::assess::{DiscountedTests, FallbackReason, Killers, Test};
use crate::language::java::subject::SchemaMutant;
use crate::language::java::wire::worker::{Baseline, MutantReport, WorkerReply, WorkerRequest};
use crate::sandbox::channel::{Channel, Received};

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
            let first = self.ask(workspace, &request)?;
            let rerun = |with_mutant| self.ask(workspace, &WorkerRequest::Rerun { with_mutant });
            if let Some(answer) = worker_verdict::judge(first, discounted, rerun)? {
                return Ok(answer);
            }
        }
    }

    /// All tests that fail with a mutant, or `None` if it cannot tell.
    pub fn killers(&mut self, workspace: &SuiteWorkspace, mutant: usize) -> Result<Option<Killers>> {
        let sites = workspace.subject.mutants.list[mutant].infections.clone();
        let Ok(run) = self.ask(workspace, &WorkerRequest::FindKillers { mutant, sites })? else { return Ok(None) };
        let is_trusted = run.failures.is_empty()
            || self
                .ask(workspace, &WorkerRequest::Rerun { with_mutant: false })?
                .is_ok_and(|it| it.failures.is_empty());
        Ok(is_trusted
            .then(|| Killers { tests: run.failures.iter().map(|it| it.test).collect(), complete: run.complete }))
    }

    fn ask(&mut self, workspace: &SuiteWorkspace, request: &WorkerRequest) -> Result<WorkerOutcome> {
        workspace.check_time()?;
        self.jvm.send(request);
        let report = if let Some(WorkerReply::Mutant(report)) = self.receive()? { Some(report) } else { None };
        self.spent = matches!(report, None | Some(MutantReport::Unsure { spent: true, .. }));
        if self.spent {
            self.jvm.stop()?;
        }
        Ok(match report {
            Some(MutantReport::Ran(run)) => Ok(run),
            Some(MutantReport::Unsure { reason, exhausted: Some(test), overran, .. }) => {
                let fallback = FallbackReason::of_mutant(&reason, Some(test..test + 1));
                Err(WorkerAnswer::NeedsNewJvm(FallbackReason { may_be_endless: overran, ..fallback }))
            }
            Some(MutantReport::Unsure { .. }) => Err(WorkerAnswer::Unsure),
            None => Err(WorkerAnswer::NeedsNewJvm(FallbackReason::of_mutant(
                "a test stalls or ends the worker with the mutant",
                None,
            ))),
        })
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
