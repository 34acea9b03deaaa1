//! One trial, as scoring sees it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Task;

/// One cell of tools × subjects × budgets × runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// The tool's name.
    pub tool: String,
    /// The subject's id.
    pub subject: String,
    /// The real fault that it shares with other subjects, if it does.
    pub bug: Option<String>,
    /// The class under test.
    pub class: String,
    /// The time budget in seconds.
    pub budget: u64,
    /// The number of the run.
    pub run: u32,
    /// What was measured, or `None` if the trial was lost.
    pub measures: Option<Measures>,
}

impl Trial {
    /// What is independent of all else in a round: its bug, or without one its subject.
    pub fn unit(&self) -> &str {
        self.bug.as_deref().unwrap_or(&self.subject)
    }
}

impl std::fmt::Display for Trial {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} on {} at {} s, run {}", self.tool, self.subject, self.budget, self.run)
    }
}

/// What was measured in a trial.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measures {
    /// Under [`Task::Extend`], the shares below are of what the project's own tests miss.
    #[serde(default, skip_serializing_if = "is_default")]
    pub task: Task,
    /// Milliseconds up to the tool's first `READY`.
    pub preparation_ms: u64,
    /// Milliseconds from the class name to `READY`.
    pub generation_ms: u64,
    /// Milliseconds for one run of the stable suite.
    pub execution_ms: u64,
    /// Test classes, compilable or not.
    pub classes: u64,
    /// Test classes that did not compile.
    pub uncompilable_classes: u64,
    /// Tests, broken and uncompilable ones included.
    pub tests: u64,
    /// Tests that did not pass reliably on the fixed version.
    pub broken_tests: u64,
    /// Stable tests that fail on the buggy version.
    pub revealing_tests: u64,
    /// Under [`Task::Reveal`]: tests that fail on both versions.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fail_to_fail: u64,
    /// Under [`Task::Reveal`]: tests that pass on the buggy version, and fail on the fixed one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pass_to_fail: u64,
    /// Lines covered.
    pub lines: Share,
    /// Branches covered.
    pub branches: Share,
    /// Mutants whose instruction was executed.
    pub mutants_covered: Share,
    /// Mutants killed.
    pub mutants_killed: Share,
    /// The values of further metrics, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub metrics: BTreeMap<String, f64>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Measures {
    /// Whether a test reveals the fault, and every test compiles and passes on the fixed version.
    pub fn resolves_fault(&self) -> bool {
        self.revealing_tests > 0 && self.broken_tests == 0 && self.uncompilable_classes == 0
    }

    /// Whether a test that compiles and is not broken covers a line. Only such a suite earns points for a metric.
    pub fn has_working_tests(&self) -> bool {
        let covers = self.lines.percent > 0.0 || self.task == Task::Extend && self.mutants_covered.percent > 0.0;
        self.uncompilable_classes < self.classes && self.broken_tests < self.tests && covers
    }
}

/// A part of a whole. The percentage is what scores: in a transcript it may disagree with the counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Share {
    /// The part.
    pub count: u64,
    /// The whole.
    pub total: u64,
    /// From 0 to 100.
    pub percent: f64,
}

impl Share {
    /// `count` out of `total`. Zero of zero is 0%.
    pub fn of(count: u64, total: u64) -> Self {
        Self { count, total, percent: 100.0 * ratio(count, total) }
    }
}

pub(crate) fn ratio(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}
