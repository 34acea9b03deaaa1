//! The record of one trial.

use scoring::{Measures, Share};
use serde::{Deserialize, Serialize};

use crate::assess::{Engine, Summary};
use crate::generate::Generation;
use crate::process::Isolation;

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub format: u32,
    pub tool: String,
    pub subject: String,
    pub budget: u64,
    pub run: u32,
    pub generation: Generation,
    /// Absent until the trial has been assessed.
    pub assessment: Option<Assessed>,
    /// Whether the file is as joust wrote it, and where.
    #[serde(skip)]
    pub intact: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Assessed {
    #[serde(flatten)]
    pub summary: Summary,
    pub engine: Engine,
    pub isolation: Isolation,
    pub jdk: String,
    pub joust: String,
    pub details_sha256: String,
    /// Of the subject's list of mutants.
    pub mutants_sha256: String,
}

impl Record {
    pub fn measures(&self) -> Option<Measures> {
        let Summary { tests, lines, branches, mutants, revealing_tests, execution_ms, .. } =
            &self.assessment.as_ref()?.summary;
        let mut measures = Measures::default();
        measures.preparation_ms = self.generation.preparation_ms;
        measures.generation_ms = self.generation.generation_ms;
        measures.execution_ms = *execution_ms;
        measures.classes = tests.classes;
        measures.uncompilable_classes = tests.uncompilable_classes;
        measures.tests = tests.total;
        measures.broken_tests = tests.broken;
        measures.revealing_tests = *revealing_tests;
        measures.lines = Share::of(lines.covered, lines.total);
        measures.branches = Share::of(branches.covered, branches.total);
        measures.mutants_covered = Share::of(mutants.covered, mutants.total);
        measures.mutants_killed = Share::of(mutants.killed, mutants.total);
        Some(measures)
    }

    pub fn was_sandboxed(&self) -> bool {
        let isolations = [Some(self.generation.isolation), self.assessment.as_ref().map(|assessed| assessed.isolation)];
        !isolations.contains(&Some(Isolation::None))
    }
}
