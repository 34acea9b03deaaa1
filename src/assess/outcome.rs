//! The facts that an assessment finds, and the figures that follow from them.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::counts::CoverageCounts;
use super::salvage::Salvage;
use super::summary::{MutantCounts, Summary, TestCounts};
use super::task_outcome::{Gain, Transitions};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    Default,
    /// A new process for each mutant. It defines the verdicts.
    Reference,
}

pub struct Assessment {
    pub summary: Summary,
    pub details: Details,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Test {
    pub class: String,
    pub method: String,
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.class, self.method)
    }
}

/// Every fact of one assessment.
#[derive(Serialize, Deserialize)]
pub struct Details {
    /// Of classes that one library hides in another, and of tests that cannot run.
    pub warnings: Vec<String>,
    pub uncompilable: Vec<UncompilableFile>,
    pub broken: Vec<BrokenTest>,
    /// The stable tests that were found flaky after the five runs.
    pub flaky: Vec<FlakyTest>,
    /// The stable tests that fail on the placebo. `None` if that was not measured.
    pub code_bound: Option<Vec<FailingTest>>,
    /// How many tests compile and are not broken.
    pub stable: u64,
    /// `None` if that was not recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub execution: Option<ExecutionCounts>,
    pub lines: Vec<LineCoverage>,
    /// The raw data of the coverage tool: for each class that ran, its probes as `0`s and `1`s.
    pub probes: BTreeMap<String, String>,
    /// In the order of the subject's list.
    pub mutants: Vec<MutantVerdict>,
    /// The stable tests that fail on the buggy version, if there is one.
    pub revealing: Option<Vec<FailingTest>>,
    /// Those that fail there for a missing class or member, and so reveal nothing.
    pub unlinked: Vec<FailingTest>,
    pub phases: Vec<PhaseTime>,
    /// Only if salvage was asked for. All else is then of the salvaged suite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub salvage: Option<Salvage>,
    /// Only for the task `reveal`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transitions: Option<Transitions>,
    /// Only for the task `extend`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gain: Option<Gain>,
}

/// Of the last run of the stable suite.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct ExecutionCounts {
    /// The tests that an assumption or a condition skipped, in every row.
    pub skipped: u64,
    /// How many tests started. Each row of a parameterised test counts.
    pub rows: u64,
}

#[derive(Serialize, Deserialize)]
pub struct UncompilableFile {
    pub file: String,
    /// False for a helper, which costs nothing by itself.
    pub test_class: bool,
    pub errors: Vec<String>,
}

/// Why a test did not pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    Failed,
    #[serde(rename = "ended_jvm")]
    EndedProcess,
    TimedOut,
    /// Its runner never ran it.
    NotRun,
    /// The suite as a whole exceeded `limits.suite_time`.
    SuiteTooSlow,
}

impl fmt::Display for FailureKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Failed => "fails",
            Self::EndedProcess => "ends the process",
            Self::TimedOut => "times out",
            Self::NotRun => "is not run",
            Self::SuiteTooSlow => "is in a suite that is too slow",
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct BrokenTest {
    #[serde(flatten)]
    pub test: Test,
    pub why: FailureKind,
    pub message: String,
    /// False if it was also seen to pass.
    pub always: bool,
}

/// How a test's failure with a mutant, or on the buggy version, was shown to have another cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FlakyReason {
    Unused,
    NotRepeated,
    FailsInControl,
}

impl fmt::Display for FlakyReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unused => "failed before the change was used",
            Self::NotRepeated => "did not fail again",
            Self::FailsInControl => "failed without the change",
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct FlakyTest {
    #[serde(flatten)]
    pub test: Test,
    pub check: FlakyReason,
    pub message: String,
}

/// One line of the subject that has code.
#[derive(Serialize, Deserialize)]
pub struct LineCoverage {
    /// The source file, from the root of the sources.
    pub file: String,
    pub line: u32,
    pub covered: bool,
    pub branches: u64,
    pub branches_covered: u64,
    /// The names of the covered branches. A branch has the same name in all trials of the subject.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub branches_taken: Vec<String>,
    /// The last line of its statement, if coverage counts several lines as this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_line: Option<u32>,
}

/// One small change to the subject. The first five fields identify it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mutant {
    pub class: String,
    pub method: String,
    pub descriptor: String,
    pub operator: String,
    pub indexes: Vec<u32>,
    pub line: u32,
    pub description: String,
}

impl Mutant {
    pub fn identity(&self) -> ([&str; 4], &[u32]) {
        ([&self.class, &self.method, &self.descriptor, &self.operator], &self.indexes)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MutantStatus {
    NotCovered,
    Survived,
    Killed,
    /// Killed, by a test that does not end in time.
    TimedOut,
}

impl MutantStatus {
    pub fn is_kill(self) -> bool {
        matches!(self, Self::Killed | Self::TimedOut)
    }
}

/// How a verdict was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JudgedBy {
    /// No test reaches the mutant.
    Unreached,
    /// Wherever a test reaches it, it acts as the original does.
    Uninfected,
    /// In the worker, by the tests that reach it.
    Selected,
    /// In the worker, from the start of the suite and with new static state.
    InOrder,
    /// In a copy of a process that had run the suite up to where the mutant first matters.
    Copy,
    /// By the reference engine.
    #[serde(rename = "new_jvm")]
    NewProcess,
}

#[derive(Serialize, Deserialize)]
pub struct MutantVerdict {
    pub status: MutantStatus,
    /// A test that does not pass with the mutant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub killer: Option<String>,
    pub way: JudgedBy,
    /// Why the default engine needed a new process.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub because: Option<String>,
}

/// A stable test that fails on another version of the subject.
#[derive(Serialize, Deserialize)]
pub struct FailingTest {
    #[serde(flatten)]
    pub test: Test,
    pub why: FailureKind,
    pub message: String,
}

#[derive(Serialize, Deserialize)]
pub struct PhaseTime {
    pub name: String,
    /// Wall time.
    pub ms: u64,
    pub cpu_ms: u64,
}

impl Summary {
    pub fn of(details: &Details, classes: u64, tests: u64, execution_ms: u64) -> Self {
        let Details { uncompilable, broken, flaky, code_bound, lines, mutants, revealing, .. } = details;
        let with = |statuses: &[MutantStatus]| {
            mutants.iter().filter(|verdict| statuses.contains(&verdict.status)).count() as u64
        };
        Self {
            tests: TestCounts {
                classes,
                uncompilable_classes: uncompilable.iter().filter(|file| file.test_class).count() as u64,
                total: tests,
                broken: broken.len() as u64,
                flaky: flaky.len() as u64,
                code_bound: code_bound.as_ref().map(|tests| tests.len() as u64),
            },
            lines: CoverageCounts {
                total: lines.len() as u64,
                covered: lines.iter().filter(|line| line.covered).count() as u64,
            },
            branches: CoverageCounts {
                total: lines.iter().map(|line| line.branches).sum(),
                covered: lines.iter().map(|line| line.branches_covered).sum(),
            },
            mutants: MutantCounts {
                total: mutants.len() as u64,
                covered: with(&[MutantStatus::Survived, MutantStatus::Killed, MutantStatus::TimedOut]),
                killed: with(&[MutantStatus::Killed, MutantStatus::TimedOut]),
                timed_out: with(&[MutantStatus::TimedOut]),
            },
            fault_found: revealing.as_ref().map(|tests| !tests.is_empty()),
            revealing_tests: revealing.as_ref().map_or(0, Vec::len) as u64,
            execution_ms,
            transitions: details.transitions.as_ref().map(|it| it.counts().into()),
            gain: details.gain.as_ref().map(|it| it.counts().into()),
        }
    }
}
