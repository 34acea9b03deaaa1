//! The facts that an assessment finds, and the figures that follow from them.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    Default,
    /// A new JVM for each mutant: the definition.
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

#[derive(Serialize, Deserialize)]
pub struct Details {
    /// Of classes that one library hides in another, and of tests that cannot run.
    #[serde(default)]
    pub warnings: Vec<String>,
    pub uncompilable: Vec<Uncompilable>,
    pub broken: Vec<Broken>,
    /// The stable tests that were found flaky after the five runs.
    #[serde(default)]
    pub flaky: Vec<Flaky>,
    /// How many tests compile and are not broken.
    pub stable: u64,
    pub lines: Vec<Line>,
    /// JaCoCo's probes for each class, as `0`s and `1`s.
    pub probes: BTreeMap<String, String>,
    /// In the order of the subject's list.
    pub mutants: Vec<Verdict>,
    /// The stable tests that fail on the buggy version, if there is one.
    pub revealing: Option<Vec<Revealing>>,
    /// Those that fail there for a missing class or member, and so reveal nothing.
    pub unlinked: Vec<Revealing>,
    pub phases: Vec<Phase>,
}

#[derive(Serialize, Deserialize)]
pub struct Uncompilable {
    pub file: String,
    /// False for a helper, which costs nothing by itself.
    pub test_class: bool,
    pub errors: Vec<String>,
}

/// Why a test did not pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    Failed,
    EndedJvm,
    TimedOut,
    /// Its runner never ran it.
    NotRun,
    /// The suite as a whole passed its limit.
    SuiteTooSlow,
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Failed => "fails",
            Self::EndedJvm => "ends the JVM",
            Self::TimedOut => "times out",
            Self::NotRun => "is not run",
            Self::SuiteTooSlow => "is in a suite that is too slow",
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Broken {
    #[serde(flatten)]
    pub test: Test,
    pub why: Why,
    pub message: String,
    /// False if it was also seen to pass.
    pub always: bool,
}

/// Why a test's failure with a mutant, or on the buggy version, was not the change's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Unused,
    NotRepeated,
    FailsInControl,
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unused => "failed before the change was used",
            Self::NotRepeated => "did not fail again",
            Self::FailsInControl => "failed without the change",
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Flaky {
    #[serde(flatten)]
    pub test: Test,
    pub check: Check,
    pub message: String,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub line: u32,
    pub covered: bool,
    pub branches: u64,
    pub branches_covered: u64,
    /// Names those, alike in all trials of the subject.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub branches_taken: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    NotCovered,
    Survived,
    Killed,
    /// Killed, by a test that does not end in time.
    TimedOut,
}

/// How a verdict was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    /// No test reaches the mutant.
    Unreached,
    /// Wherever a test reaches it, it acts as the original does.
    Uninfected,
    /// In the worker, by the tests that reach it.
    Selected,
    /// In the worker, from the start of the suite and with new static state.
    InOrder,
    /// In a copy of a JVM that had run the suite up to where the mutant first matters.
    Copy,
    NewJvm,
}

#[derive(Serialize, Deserialize)]
pub struct Verdict {
    pub status: Status,
    /// A test that does not pass with the mutant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub killer: Option<String>,
    pub way: Way,
    /// Why the default engine needed a new JVM.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub because: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Revealing {
    #[serde(flatten)]
    pub test: Test,
    pub why: Why,
    pub message: String,
}

#[derive(Serialize, Deserialize)]
pub struct Phase {
    pub name: String,
    /// Wall time.
    pub ms: u64,
    pub cpu_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub tests: TestCounts,
    pub lines: Covered,
    pub branches: Covered,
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
    #[serde(default)]
    pub flaky: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Covered {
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
    pub fn of(details: &Details, classes: u64, tests: u64, execution_ms: u64) -> Self {
        let Details { uncompilable, broken, flaky, lines, mutants, revealing, .. } = details;
        let with =
            |statuses: &[Status]| mutants.iter().filter(|verdict| statuses.contains(&verdict.status)).count() as u64;
        Self {
            tests: TestCounts {
                classes,
                uncompilable_classes: uncompilable.iter().filter(|file| file.test_class).count() as u64,
                total: tests,
                broken: broken.len() as u64,
                flaky: flaky.len() as u64,
            },
            lines: Covered {
                total: lines.len() as u64,
                covered: lines.iter().filter(|line| line.covered).count() as u64,
            },
            branches: Covered {
                total: lines.iter().map(|line| line.branches).sum(),
                covered: lines.iter().map(|line| line.branches_covered).sum(),
            },
            mutants: MutantCounts {
                total: mutants.len() as u64,
                covered: with(&[Status::Survived, Status::Killed, Status::TimedOut]),
                killed: with(&[Status::Killed, Status::TimedOut]),
                timed_out: with(&[Status::TimedOut]),
            },
            fault_found: revealing.as_ref().map(|tests| !tests.is_empty()),
            revealing_tests: revealing.as_ref().map_or(0, Vec::len) as u64,
            execution_ms,
        }
    }
}
