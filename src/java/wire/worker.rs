//! Requests to the worker, `joust.worker.Main`, and its replies.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::runner::{PlannedClass, ProbeCounts};
use crate::assess::FlakyReason;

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
    /// Looks for one test that kills a mutant. Gets [`WorkerReply::Mutant`]. The sites are those at which it infects.
    JudgeMutant {
        mutant: usize,
        sites: Vec<usize>,
    },
    /// Likewise, but for all such tests.
    FindKillers {
        mutant: usize,
        sites: Vec<usize>,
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
    /// A verdict. `endless` says that the killer is in a loop that provably cannot end.
    Ran {
        in_order: bool,
        killer: Option<usize>,
        endless: bool,
    },
    /// A test has turned out flaky. The mutant must be tried again without it.
    Flaky {
        test: usize,
        check: FlakyReason,
        message: String,
    },
    Killers(Killers),
    /// It cannot prove what a new JVM would see. `exhausted` is a test that ran out of time, stack or memory.
    /// A `spent` worker must not be used again.
    Unsure {
        reason: String,
        spent: bool,
        exhausted: Option<usize>,
    },
}

#[derive(Deserialize)]
pub struct Killers {
    pub tests: Vec<usize>,
    /// False if there may be more.
    pub complete: bool,
}
