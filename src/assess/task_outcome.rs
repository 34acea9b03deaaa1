//! The facts that the tasks `reveal` and `extend` add to an assessment, and their counts.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::counts::CoverageCounts;

/// How a test fares on the buggy version, and then on the fixed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Transition {
    FailToPass,
    FailToFail,
    PassToFail,
    /// It both passes and fails on one version.
    Flaky,
    /// It fails on the buggy version only because that lacks a class or member.
    Unlinked,
    /// It tells the versions apart by their code.
    CodeBound,
    PassToPass,
}

impl fmt::Display for Transition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::FailToPass => "fail to pass",
            Self::FailToFail => "fail to fail",
            Self::PassToFail => "pass to fail",
            Self::Flaky => "flaky",
            Self::Unlinked => "unlinked",
            Self::CodeBound => "code-bound",
            Self::PassToPass => "pass to pass",
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct Transitions {
    /// Each test that compiles.
    pub tests: Vec<TestTransition>,
    /// The lines with code that the fix has changed or added, in the fixed version.
    pub changed_lines: BTreeSet<u32>,
    /// Those of them that the stable suite covers.
    pub changed_lines_covered: BTreeSet<u32>,
}

#[derive(Serialize, Deserialize)]
pub struct TestTransition {
    pub class: String,
    pub method: String,
    pub transition: Transition,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TransitionCounts {
    pub fail_to_pass: u64,
    pub fail_to_fail: u64,
    pub pass_to_fail: u64,
    pub pass_to_pass: u64,
    pub flaky: u64,
    pub unlinked: u64,
    pub code_bound: u64,
    pub changed_lines: CoverageCounts,
}

impl Transitions {
    pub fn counts(&self) -> TransitionCounts {
        let count = |wanted| self.tests.iter().filter(|test| test.transition == wanted).count() as u64;
        TransitionCounts {
            fail_to_pass: count(Transition::FailToPass),
            fail_to_fail: count(Transition::FailToFail),
            pass_to_fail: count(Transition::PassToFail),
            pass_to_pass: count(Transition::PassToPass),
            flaky: count(Transition::Flaky),
            unlinked: count(Transition::Unlinked),
            code_bound: count(Transition::CodeBound),
            changed_lines: CoverageCounts {
                total: self.changed_lines.len() as u64,
                covered: self.changed_lines_covered.len() as u64,
            },
        }
    }
}

/// What a suite reaches, and the project's own tests do not.
#[derive(Serialize, Deserialize)]
pub struct Gain {
    pub existing: ExistingCounts,
    pub added: Vec<AddedGoal>,
    /// How many of the mutants that they miss it executes.
    pub mutants_covered: u64,
}

/// Of the project's own tests.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExistingCounts {
    pub tests: u64,
    /// Those that are broken or do not compile. What only they would reach counts as missed.
    pub lost_tests: u64,
    pub missed_lines: u64,
    pub missed_branches: u64,
    pub missed_mutants: u64,
}

/// Each has a test that reaches it. That is `None` if no single test is seen to, as for code that runs at import.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum AddedGoal {
    Line {
        line: u32,
        test: Option<String>,
    },
    Branch {
        line: u32,
        branch: String,
        test: Option<String>,
    },
    /// `mutant` is its index in the subject's list.
    Kill {
        mutant: usize,
        test: Option<String>,
    },
    Fault {
        test: Option<String>,
    },
}

/// Each total is what the project's own tests miss.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GainCounts {
    pub lines: CoverageCounts,
    pub branches: CoverageCounts,
    /// Here, `covered` are those killed.
    pub mutants: CoverageCounts,
    /// Of those, the ones that it executes.
    pub mutants_covered: u64,
    pub fault: bool,
    pub existing_tests: u64,
    pub existing_tests_lost: u64,
}

impl Gain {
    pub fn counts(&self) -> GainCounts {
        let count = |is_wanted: fn(&AddedGoal) -> bool| self.added.iter().filter(|it| is_wanted(it)).count() as u64;
        let of = |total, is_wanted| CoverageCounts { total, covered: count(is_wanted) };
        GainCounts {
            lines: of(self.existing.missed_lines, |it| matches!(it, AddedGoal::Line { .. })),
            branches: of(self.existing.missed_branches, |it| matches!(it, AddedGoal::Branch { .. })),
            mutants: of(self.existing.missed_mutants, |it| matches!(it, AddedGoal::Kill { .. })),
            mutants_covered: self.mutants_covered,
            fault: count(|it| matches!(it, AddedGoal::Fault { .. })) > 0,
            existing_tests: self.existing.tests,
            existing_tests_lost: self.existing.lost_tests,
        }
    }
}
