//! The counts of one assessment.

use scoring::{Measures, Share, Task};
use serde::{Deserialize, Serialize};

use super::counts::CoverageCounts;
use super::task_outcome::{GainCounts, TransitionCounts};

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
    /// Only for the task `reveal`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transitions: Option<Box<TransitionCounts>>,
    /// Only for the task `extend`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gain: Option<Box<GainCounts>>,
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
pub struct MutantCounts {
    pub total: u64,
    pub covered: u64,
    /// Those that timed out included.
    pub killed: u64,
    pub timed_out: u64,
}

impl Summary {
    /// Without the times of generation.
    pub fn measures(&self) -> Measures {
        let Self { tests, lines, branches, mutants, revealing_tests, execution_ms, .. } = self;
        let mut measures = Measures::default();
        measures.execution_ms = *execution_ms;
        measures.classes = tests.classes;
        measures.uncompilable_classes = tests.uncompilable_classes;
        measures.tests = tests.total;
        measures.broken_tests = tests.broken;
        measures.revealing_tests = *revealing_tests;
        measures.lines = lines.share();
        measures.branches = branches.share();
        measures.mutants_covered = Share::of(mutants.covered, mutants.total);
        measures.mutants_killed = Share::of(mutants.killed, mutants.total);
        if let Some(counts) = &self.transitions {
            (measures.task, measures.fail_to_fail, measures.pass_to_fail) =
                (Task::Reveal, counts.fail_to_fail, counts.pass_to_fail);
        }
        if let Some(gain) = &self.gain {
            measures.task = Task::Extend;
            [measures.lines, measures.branches, measures.mutants_killed] =
                [gain.lines, gain.branches, gain.mutants].map(|it| it.share());
            measures.mutants_covered = Share::of(gain.mutants_covered, gain.mutants.total);
            measures.revealing_tests *= u64::from(gain.fault);
        }
        measures
    }

    pub fn resolves_fault(&self) -> bool {
        self.measures().resolves_fault()
    }

    /// The main counts, for a message.
    pub fn one_line(&self) -> String {
        let Self { tests, lines, mutants, .. } = self;
        if let Some(GainCounts { lines, branches, mutants, .. }) = self.gain.as_deref() {
            let [lines, branches, kills] = [lines, branches, mutants].map(|it| it.covered);
            return format!(
                "{}, adding {lines} line(s), {branches} branch(es), {kills} kill(s)",
                scoring::counted(tests.total, "test", "tests")
            );
        }
        if let Some(counts) = &self.transitions {
            return format!(
                "{}, {} from fail to pass, {} broken",
                scoring::counted(tests.total, "test", "tests"),
                counts.fail_to_pass,
                tests.broken
            );
        }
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
