//! The plan of a round: all that decides its results.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use anyhow::Result;
use scoring::Rules;
use serde::{Deserialize, Serialize};
use subjects::Name;

use super::change::Change;
use super::{Record, measures, seal};
use crate::cache::Input;
use crate::exit::refuse;
use crate::files;
use crate::process::Limits;
use crate::subject::Frozen;
use crate::tool::Tool;

/// The version of the results folder's layout and files.
pub const FORMAT: u32 = 1;
pub const MAX_TRIALS: u64 = 1_000_000;

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub format: u32,
    /// The version that made the plan.
    pub joust: String,
    pub rules: Rules,
    pub budgets: Vec<u64>,
    pub runs: u32,
    pub limits: Limits,
    pub tools: Vec<Tool>,
    pub subjects: Vec<Planned>,
    /// The folders of the trials, if the round is not the whole product.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub only: Option<BTreeSet<String>>,
    /// The SHA-256 of each jar that measures, by its coordinates.
    pub toolchain: BTreeMap<String, String>,
    /// What has been done to the round since it began.
    pub changes: Vec<Change>,
    /// Whether the file is as joust wrote it.
    #[serde(skip)]
    pub intact: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a subject of a plan")]
pub enum Planned {
    Whole(Box<Frozen>),
    /// Imported without its files, so that it can be scored but not assessed.
    Named {
        id: Name,
        class: String,
    },
}

impl Planned {
    pub fn id(&self) -> &Name {
        match self {
            Self::Whole(frozen) => &frozen.id,
            Self::Named { id, .. } => id,
        }
    }

    pub fn class(&self) -> &str {
        match self {
            Self::Whole(frozen) => &frozen.class,
            Self::Named { class, .. } => class,
        }
    }

    pub fn frozen(&self) -> Option<&Frozen> {
        if let Self::Whole(frozen) = self { Some(frozen) } else { None }
    }

    /// Of the JDK of its tests.
    pub fn release(&self) -> Option<u32> {
        self.frozen().map(|frozen| frozen.jdk.release)
    }
}

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub tool: &'a Tool,
    pub subject: &'a Planned,
    pub budget: u64,
    pub run: u32,
}

/// Of a trial's folder, within the results folder.
pub fn path(tool: &str, subject: &str, budget: u64, run: u32) -> String {
    format!("trials/{tool}/{subject}/{budget}s/{run}")
}

impl<'a> Trial<'a> {
    /// What it shares with one trial of each other tool.
    pub fn heat(&self) -> (u64, &'a Name, u32) {
        (self.budget, self.subject.id(), self.run)
    }

    pub fn path(&self) -> String {
        path(self.tool.name.as_str(), self.subject.id().as_str(), self.budget, self.run)
    }

    /// As scoring sees it. An unfinished one has no measures.
    pub fn row(&self, record: Option<&Record>) -> scoring::Trial {
        scoring::Trial {
            tool: self.tool.name.to_string(),
            subject: self.subject.id().to_string(),
            class: self.subject.class().to_owned(),
            budget: self.budget,
            run: self.run,
            measures: record.and_then(|record| match self.subject {
                Planned::Whole(_) => Some(measures(&record.generation, &record.assessment.as_ref()?.summary)),
                Planned::Named { .. } => record.imported.as_ref()?.measures.clone(),
            }),
        }
    }
}

impl fmt::Display for Trial<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {} at {} s, run {}", self.tool.name, self.subject.id(), self.budget, self.run)
    }
}

impl Plan {
    pub(super) fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let damaged = |error: anyhow::Error| crate::exit::BadInput(format!("{error:#}; restore it from a copy"));
        let Versioned { format } = files::read_json(path).map_err(damaged)?;
        if format > FORMAT {
            refuse!(
                "{} is in format {format}, and this joust reads up to {FORMAT}; install a newer joust",
                path.display()
            );
        }
        let (plan, intact): (Self, _) = seal::read(path).map_err(damaged)?;
        // A plan may come from anyone, and these become paths.
        let safe =
            |input: &Input| input.sha256.chars().all(|c| c.is_ascii_hexdigit()) && !input.name.contains(['/', ':']);
        let count = [plan.tools.len(), plan.subjects.len(), plan.budgets.len()]
            .iter()
            .fold(u64::from(plan.runs), |count, &factor| count.saturating_mul(factor as u64));
        if !(1..=MAX_TRIALS).contains(&count) {
            refuse!("{} has {count} trials, not from 1 to {MAX_TRIALS}; restore it from a copy", path.display());
        }
        if !plan.inputs().all(safe) {
            refuse!("{} names an input that joust would not write; restore it from a copy", path.display());
        }
        Ok(Self { intact, ..plan })
    }

    /// In the order of running: the tools take turns, so that a slow hour or an early stop hits them alike.
    pub fn trials(&self) -> Vec<Trial<'_>> {
        let mut trials = Vec::new();
        for run in 1..=self.runs {
            for (step, &budget) in self.budgets.iter().enumerate() {
                for (index, subject) in self.subjects.iter().enumerate() {
                    let turn = run as usize - 1 + step + index;
                    let tools = self.tools.iter().cycle().skip(turn % self.tools.len().max(1)).take(self.tools.len());
                    trials.extend(tools.map(|tool| Trial { tool, subject, budget, run }));
                }
            }
        }
        trials.retain(|trial| self.only.as_ref().is_none_or(|only| only.contains(&trial.path())));
        trials
    }

    pub fn find(&self, tool: &str, subject: &str, budget: u64, run: u32) -> Option<Trial<'_>> {
        let tool = self.tools.iter().find(|each| each.name.as_str() == tool)?;
        let subject = self.subjects.iter().find(|each| each.id().as_str() == subject)?;
        Some(Trial { tool, subject, budget, run })
    }

    /// False for an import that has only JUGE's figures.
    pub fn can_be_assessed(&self) -> bool {
        self.subjects.iter().all(|subject| subject.frozen().is_some())
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.tools
            .iter()
            .flat_map(Tool::inputs)
            .chain(self.subjects.iter().filter_map(Planned::frozen).flat_map(Frozen::inputs))
    }
}
