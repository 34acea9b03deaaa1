//! The record of one trial.

use scoring::Measures;
use serde::{Deserialize, Serialize};

use super::plan::{FORMAT, PlannedSubject, PlannedTrial};
use crate::assess::{Engine, SalvageSummary, Summary};
use crate::language::RuntimeVersion;
use crate::sandbox::Isolation;
use crate::tool::generation::Generation;

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub format: u32,
    pub tool: String,
    pub subject: String,
    pub budget: u64,
    pub run: u32,
    pub generation: Generation,
    /// Absent until the trial has been assessed.
    pub assessment: Option<AssessmentRecord>,
    pub details_sha256: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported: Option<ImportedMeasures>,
    /// Whether the file is as joust wrote it, and where.
    #[serde(skip)]
    pub intact: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct AssessmentRecord {
    #[serde(flatten)]
    pub summary: Summary,
    /// Only in a round that salvages. The figures above are then those after salvage.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub salvage: Option<Box<SalvageSummary>>,
    pub engine: Engine,
    /// The version of the measuring rules.
    pub measuring_rules: u32,
    pub isolation: Isolation,
    #[serde(flatten)]
    pub runtime: RuntimeVersion,
    pub host: String,
    pub joust: String,
    /// The time that it took.
    pub ms: u64,
    /// Of the subject's list of mutants.
    pub mutants_sha256: String,
}

/// What JUGE knew of a trial.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ImportedMeasures {
    /// They score only where the plan lacks the subject's files.
    pub measures: Option<Measures>,
}

impl Record {
    pub fn new(trial: &PlannedTrial, generation: Generation) -> Self {
        let (tool, subject) = (trial.tool.name.to_string(), trial.subject.id().to_string());
        Self {
            format: FORMAT,
            tool,
            subject,
            budget: trial.budget,
            run: trial.run,
            generation,
            assessment: None,
            details_sha256: None,
            imported: None,
            intact: true,
        }
    }

    /// The version of the measuring rules, if it has been assessed.
    pub fn measuring_rules(&self) -> Option<u32> {
        self.assessment.as_ref().map(|assessed| assessed.measuring_rules)
    }

    /// Identifies the suite that was measured.
    pub fn measured_suite(&self) -> String {
        let is_salvaged = self.assessment.as_ref().is_some_and(|assessed| assessed.salvage.is_some());
        format!("{}{}", self.generation.checksums.suite_sha256, if is_salvaged { ", salvaged" } else { "" })
    }

    pub fn was_sandboxed(&self) -> bool {
        let isolations = [self.generation.isolation, self.assessment.as_ref().map(|assessed| assessed.isolation)];
        !isolations.contains(&Some(Isolation::None))
    }
}

impl PlannedTrial<'_> {
    /// As scoring sees it. An unfinished one has no measures.
    pub fn row(&self, record: Option<&Record>) -> scoring::Trial {
        scoring::Trial {
            tool: self.tool.name.to_string(),
            subject: self.subject.id().to_string(),
            bug: self.bug.map(ToString::to_string),
            class: self.subject.class().to_owned(),
            budget: self.budget,
            run: self.run,
            measures: record.and_then(|record| match self.subject {
                PlannedSubject::Whole(_) => Some(measures(&record.generation, &record.assessment.as_ref()?.summary)),
                PlannedSubject::Named { .. } => record.imported.as_ref()?.measures.clone(),
            }),
        }
    }
}

/// The figures that score.
pub fn measures(generation: &Generation, summary: &Summary) -> Measures {
    let mut measures = summary.measures();
    (measures.preparation_ms, measures.generation_ms) = (generation.preparation_ms, generation.generation_ms);
    measures
}
