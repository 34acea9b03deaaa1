//! The counts of one assessment.

use serde::{Deserialize, Serialize};

/// They follow from the assessment's details.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub tests: TestCounts,
    pub lines: CoverageCounts,
    pub branches: CoverageCounts,
    pub mutants: MutantCounts,
    pub fault_found: Option<bool>,
    pub revealing_tests: u64,
    /// One run of the stable suite.
    pub execution_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestCounts {
    pub classes: u64,
    pub uncompilable_classes: u64,
    pub total: u64,
    pub broken: u64,
    /// Stable, but found flaky later. They cost no points, and their failures earn none.
    pub flaky: u64,
    /// Stable, but they fail on the placebo. Likewise. `None` if that was not measured.
    pub code_bound: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CoverageCounts {
    pub total: u64,
    pub covered: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MutantCounts {
    pub total: u64,
    pub covered: u64,
    /// Those that timed out included.
    pub killed: u64,
    pub timed_out: u64,
}

impl Summary {
    /// The main counts, for a message.
    pub fn one_line(&self) -> String {
        let Self { tests, lines, mutants, .. } = self;
        let fault = if self.fault_found == Some(true) { ", fault found" } else { "" };
        format!(
            "{}, {}/{} lines, {}/{} mutants{fault}",
            scoring::counted(tests.total, "test", "tests"),
            lines.covered,
            lines.total,
            mutants.killed,
            mutants.total
        )
    }
}
