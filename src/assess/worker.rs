//! The default engine's worker JVM, from the harness's side. `docs/engine.md` explains it.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Deserialize;

use super::outcome::Test;
use super::stage::Stage;
use crate::java::channel::{Channel, Heard};

/// Packages of the JDK whose objects the worker looks into, to see whether static state has changed.
const OPENED: [&str; 7] = [
    "java.lang",
    "java.io",
    "java.text",
    "java.util",
    "java.util.concurrent",
    "java.util.concurrent.atomic",
    "java.util.concurrent.locks",
];

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Event {
    Alive,
    Baseline(Baseline),
    Mutant(Answer),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Baseline {
    Profiled { sites: BTreeSet<usize>, drawing: BTreeSet<usize>, slowest_ms: u64 },
    Unsuitable(String),
}

/// What the worker saw of a mutant.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Ran {
        in_order: bool,
        failed: bool,
        /// Whether the test was seen in a loop that cannot end.
        endless: bool,
        test: Option<usize>,
    },
    Killers(Killers),
    /// Only a new JVM can tell.
    Unsure {
        reason: String,
        spent: bool,
    },
}

#[derive(Deserialize)]
pub struct Killers {
    pub tests: Vec<usize>,
    /// False if there may be more.
    pub complete: bool,
}

pub struct Worker {
    jvm: Channel,
    /// The mutation sites that the suite reaches.
    pub sites: BTreeSet<usize>,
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
    /// Starts a worker, which runs the suite once. The inner error is why this suite cannot share a JVM.
    pub fn start(stage: &Stage, tests: &[Test]) -> Result<Result<Self, String>> {
        // Reflection would generate a class for each test that is called often, or on later JDKs, at all.
        let mut options = vec![
            format!("-Dsun.reflect.inflationThreshold={}", i32::MAX),
            "-Djdk.reflect.useNativeAccessorOnly=true".into(),
        ];
        if stage.subject.frozen.jdk.release > 8 {
            options.extend(OPENED.map(|package| format!("--add-opens=java.base/{package}=ALL-UNNAMED")));
        }
        let (mut jvm, classpath) = stage.worker(options, tests)?;
        jvm.send(["baseline", &stage.subject.mutants.sites.to_string(), &classpath]);
        let patience = 2 * stage.site.limits().test.duration();
        let mut worker = Self {
            jvm,
            sites: BTreeSet::new(),
            drawing: BTreeSet::new(),
            spent: false,
            patience,
            limit: stage.site.limits().suite_time.duration(),
        };
        Ok(match worker.hear()? {
            Ok(Event::Baseline(Baseline::Profiled { sites, drawing, slowest_ms })) => Ok(Self {
                sites,
                drawing,
                patience: Duration::from_millis(2000 + 10 * slowest_ms).min(patience),
                ..worker
            }),
            Ok(Event::Baseline(Baseline::Unsuitable(reason))) | Err(reason) => Err(reason),
            Ok(_) => Err("the worker answered out of turn".into()),
        })
    }

    /// With `whole`, no test is left out.
    pub fn try_mutant(&mut self, number: usize, sites: &[usize], whole: bool) -> Result<Answer> {
        self.ask("mutant", number, sites, whole)
    }

    /// All tests that fail with a mutant, or `None` if only a new JVM can tell.
    pub fn killers(&mut self, number: usize, sites: &[usize], whole: bool) -> Result<Option<Killers>> {
        Ok(if let Answer::Killers(all) = self.ask("killers", number, sites, whole)? { Some(all) } else { None })
    }

    fn ask(&mut self, what: &str, number: usize, sites: &[usize], whole: bool) -> Result<Answer> {
        let head = [what.to_owned(), number.to_string(), whole.to_string()];
        self.jvm.send(head.into_iter().chain(sites.iter().map(usize::to_string)));
        let answer = match self.hear()? {
            Ok(Event::Mutant(answer)) => answer,
            Ok(_) => Answer::Unsure { reason: "the worker answered out of turn".into(), spent: true },
            Err(reason) => Answer::Unsure { reason, spent: true },
        };
        self.spent = matches!(answer, Answer::Unsure { spent: true, .. });
        if self.spent {
            self.jvm.stop()?;
        }
        Ok(answer)
    }

    fn hear(&mut self) -> Result<Result<Event, String>> {
        let start = Instant::now();
        loop {
            return Ok(match self.jvm.hear(self.patience)? {
                Heard::Said(Event::Alive) if start.elapsed() < self.limit => continue,
                Heard::Said(Event::Alive) => Err("the tests do not come to an end in the worker".into()),
                Heard::Said(event) => Ok(event),
                Heard::Silence => Err("a test stalled the worker".into()),
                Heard::Ended(end) => Err(self.jvm.failure("the worker", Some(&end)).to_string().trim_end().to_owned()),
            });
        }
    }
}
