//! The worker JVM, from the harness's side. `docs/engine.md` explains it.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::assess::blame::FlakyTests;
use crate::assess::outcome::{Check, Test};
use crate::assess::stage::Stage;
use crate::java::channel::{Channel, Heard};
use crate::subject::Wired;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Event {
    Alive,
    Baseline(Baseline),
    Mutant(Report),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Baseline {
    Profiled { sites: BTreeSet<usize>, coverage: Vec<String>, drawing: BTreeSet<usize>, slowest_ms: u64 },
    Unsuitable(IgnoredAny),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Report {
    Ran { in_order: bool, killer: Option<usize>, endless: bool },
    Flaky { test: usize, check: Check, message: String },
    Killers(Killers),
    Unsure { reason: String, spent: bool, exhausted: Option<usize> },
}

/// What the worker saw of a mutant.
pub enum Answer {
    Ran {
        in_order: bool,
        killer: Option<usize>,
        /// Whether the test was seen in a loop that cannot end.
        endless: bool,
    },
    /// A test ran out of time, stack or memory, which only a run without instrumentation can judge.
    Exhausted { reason: String, test: Option<usize> },
    /// It cannot prove what a new JVM would see.
    Unsure,
}

#[derive(Deserialize)]
pub struct Killers {
    pub tests: Vec<usize>,
    /// False if there may be more.
    pub complete: bool,
}

pub struct Worker {
    jvm: Channel,
    /// The sites that the suite reaches.
    pub sites: BTreeSet<usize>,
    /// JaCoCo's probes.
    pub coverage: Vec<String>,
    /// The tests that read a random number or the clock.
    pub drawing: BTreeSet<usize>,
    /// Whether it is unfit for further mutants.
    pub spent: bool,
    /// How long it may be silent. This only decides when to give it up, never a verdict.
    patience: Duration,
    /// How long one answer may take in all.
    limit: Duration,
}

impl Worker {
    /// Starts a worker, which runs the suite once. `None` if it can prove nothing about this suite.
    pub fn start(stage: &Stage, tests: &[Test]) -> Result<Option<Self>> {
        if !stage.suits_worker(tests) {
            return Ok(None);
        }
        let mut worker = Self {
            jvm: stage.worker(tests)?,
            sites: BTreeSet::new(),
            coverage: Vec::new(),
            drawing: BTreeSet::new(),
            spent: false,
            patience: 2 * stage.test_limit(),
            limit: stage.site.limits().suite_time.duration(),
        };
        let Some(Event::Baseline(Baseline::Profiled { sites, coverage, drawing, slowest_ms })) = worker.hear()? else {
            return Ok(None);
        };
        let patience = Duration::from_millis(2000 + 10 * slowest_ms).min(worker.patience);
        Ok(Some(Self { sites, coverage, drawing, patience, ..worker }))
    }

    pub fn can_try(mutant: &Wired) -> bool {
        mutant.switched && !mutant.guards_cache
    }

    pub fn try_mutant(&mut self, stage: &Stage, number: usize, flaky: &mut FlakyTests) -> Result<Answer> {
        loop {
            if flaky.indexes().next().is_some() {
                self.jvm.send(["excuse".to_owned()].into_iter().chain(flaky.indexes().map(|test| test.to_string())));
            }
            return Ok(match self.ask(stage, "mutant", number)? {
                Some(Report::Flaky { test, check, message }) => {
                    flaky.note(&(test..test + 1), check, &message);
                    continue;
                }
                Some(Report::Ran { in_order, killer, endless }) => Answer::Ran { in_order, killer, endless },
                Some(Report::Unsure { reason, exhausted: test @ Some(_), .. }) => Answer::Exhausted { reason, test },
                Some(Report::Unsure { .. }) => Answer::Unsure,
                Some(Report::Killers(_)) => bail!("the worker answered out of turn"),
                None => {
                    Answer::Exhausted { reason: "a test stalls or ends the worker with the mutant".into(), test: None }
                }
            });
        }
    }

    /// All tests that fail with a mutant, or `None` if it cannot tell.
    pub fn killers(&mut self, stage: &Stage, number: usize) -> Result<Option<Killers>> {
        Ok(if let Some(Report::Killers(all)) = self.ask(stage, "killers", number)? { Some(all) } else { None })
    }

    fn ask(&mut self, stage: &Stage, verb: &str, number: usize) -> Result<Option<Report>> {
        stage.check_time()?;
        let sites = &stage.subject.mutants.list[number].infections;
        self.jvm.send([verb.to_owned(), number.to_string()].into_iter().chain(sites.iter().map(usize::to_string)));
        let report = if let Some(Event::Mutant(report)) = self.hear()? { Some(report) } else { None };
        self.spent = matches!(report, None | Some(Report::Unsure { spent: true, .. }));
        if self.spent {
            self.jvm.stop()?;
        }
        Ok(report)
    }

    /// `None` if it has stalled or ended.
    fn hear(&mut self) -> Result<Option<Event>> {
        let start = Instant::now();
        loop {
            match self.jvm.hear(self.patience)? {
                Heard::Said(Event::Alive) if start.elapsed() < self.limit => {}
                Heard::Said(Event::Alive) | Heard::Silence | Heard::Ended(_) => return Ok(None),
                Heard::Said(event) => return Ok(Some(event)),
            }
        }
    }
}
