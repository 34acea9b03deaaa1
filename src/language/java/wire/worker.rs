//! Requests to the worker, `joust.worker.Main`, and its replies.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::runner::{PlannedClass, ProbeCounts};

#[derive(Serialize)]
#[serde(tag = "verb", rename_all = "snake_case")]
pub enum WorkerRequest {
    PlanClass(PlannedClass),
    AllocateProbes(ProbeCounts),
    /// Runs the suite once without a mutant. Gets [`WorkerReply::Baseline`].
    RunBaseline {
        test_limit_ms: u64,
        classpath: Vec<String>,
    },
    /// The failures of these tests count for nothing from now on.
    DiscountTests {
        tests: Vec<usize>,
    },
    /// Runs tests with a mutant until one fails. Gets [`WorkerReply::Mutant`]. The sites are those at which it infects.
    JudgeMutant {
        mutant: usize,
        sites: Vec<usize>,
    },
    /// Likewise, but to the end.
    FindKillers {
        mutant: usize,
        sites: Vec<usize>,
    },
    /// A repeat of the last of those runs, or a control run for it. It has only the tests that matter for that.
    Rerun {
        with_mutant: bool,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkerReply {
    /// Sent now and then during long work.
    Alive,
    Baseline(Baseline),
    Mutant(MutantReport),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Baseline {
    Profiled {
        /// The sites that the suite reaches.
        sites: BTreeSet<usize>,
        /// JaCoCo's probes.
        coverage: Vec<String>,
        /// The tests that read a random number or the clock.
        random_tests: BTreeSet<usize>,
        slowest_ms: u64,
    },
    /// The worker can prove nothing about this suite, for this reason.
    Unsuitable(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MutantReport {
    Ran(WorkerRun),
    /// It cannot prove what a new JVM would see. `exhausted` is a test that ran out of time, stack or memory.
    /// A `spent` worker must not be used again.
    Unsure {
        reason: String,
        spent: bool,
        exhausted: Option<usize>,
        /// Whether it is time that the test has run out of.
        overran: bool,
    },
}

#[derive(Deserialize)]
pub struct WorkerRun {
    /// Whether it began at the start of the suite, with new static state.
    pub in_order: bool,
    pub failures: Vec<WorkerFailure>,
    /// False if more tests may fail.
    pub complete: bool,
    /// Whether a test has passed that reads the clock or a random number, either of which could hide the mutant.
    pub needs_control: bool,
}

#[derive(Deserialize)]
pub struct WorkerFailure {
    pub test: usize,
    /// Whether the mutant had changed a value by then.
    pub used: bool,
    /// Whether the test is in a loop that provably cannot end.
    pub endless: bool,
    /// Whether it has read the clock or a random number.
    pub random: bool,
    pub message: String,
}
