//! The plan of a round: all that decides its results.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use anyhow::Result;
use scoring::{Rules, Task};
use serde::{Deserialize, Serialize};
use subjects::Name;

use super::layout::trial_path;
use super::migration;
use crate::cache::InputFile;
use crate::language::{self, Language, StoredSubject};
use crate::model::{Amount, ToolModel};
use crate::sandbox::Limits;
use crate::tool::FrozenTool;
use crate::util::exit::{self, refuse};
use crate::util::files;

/// The version of the results folder's layout and files.
pub const FORMAT: u32 = 1;
pub const MAX_TRIALS: u64 = 1_000_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Plan {
    pub format: u32,
    /// The version that made the plan.
    pub joust: String,
    pub rules: Rules,
    pub budgets: Vec<u64>,
    pub runs: u32,
    pub limits: Limits,
    pub tools: Vec<FrozenTool>,
    pub subjects: Vec<PlannedSubject>,
    /// By subject: the real fault that it shares with others.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub bugs: BTreeMap<Name, Name>,
    /// Whether every suite is salvaged before it is measured.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub salvage: bool,
    /// When the models have cost this much, no further trial gets one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_cost: Option<Amount>,
    /// The folders of the trials, if the round is not the whole product.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub only: Option<BTreeSet<String>>,
    /// The releases that measure, each with its checksum or its source.
    pub toolchain: BTreeMap<String, String>,
    /// Of the further metrics as they were last written, so that their loss shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub metrics_sha256: Option<String>,
    /// What has been done to the round since it began.
    pub changes: Vec<PlanChange>,
    /// Whether the file is as joust wrote it.
    #[serde(skip)]
    pub intact: bool,
}

/// Something that was done to a round after it began.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PlanChange {
    pub time: String,
    pub what: String,
    /// The folders of the trials that were given another attempt.
    pub redone: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "a subject of a plan")]
pub enum PlannedSubject {
    Whole(Box<StoredSubject>),
    /// Imported without its files, so that it can be scored but not assessed.
    Named {
        id: Name,
        class: String,
    },
}

impl PlannedSubject {
    pub fn id(&self) -> &Name {
        match self {
            Self::Whole(frozen) => frozen.id(),
            Self::Named { id, .. } => id,
        }
    }

    pub fn class(&self) -> &str {
        match self {
            Self::Whole(frozen) => frozen.class(),
            Self::Named { class, .. } => class,
        }
    }

    pub fn frozen(&self) -> Option<&StoredSubject> {
        if let Self::Whole(frozen) = self { Some(frozen) } else { None }
    }

    /// A subject without its files is one of JUGE's.
    pub fn language(&self) -> &'static dyn Language {
        self.frozen().map_or(language::of(language::OF_JUGE), |frozen| frozen.language())
    }
}

/// One tool on one subject, with one budget, in one run.
#[derive(Clone, Copy)]
pub struct PlannedTrial<'a> {
    pub tool: &'a FrozenTool,
    pub subject: &'a PlannedSubject,
    pub bug: Option<&'a Name>,
    pub budget: u64,
    pub run: u32,
}

impl<'a> PlannedTrial<'a> {
    /// Its budget, subject and run, which it shares with one trial of each other tool.
    pub fn block_and_run(&self) -> (u64, &'a Name, u32) {
        (self.budget, self.subject.id(), self.run)
    }

    pub fn path(&self) -> String {
        trial_path(self.tool.name.as_str(), self.subject.id().as_str(), self.budget, self.run)
    }
}

impl fmt::Display for PlannedTrial<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {} at {} s, run {}", self.tool.name, self.subject.id(), self.budget, self.run)
    }
}

impl Plan {
    /// A plan with every trial of the product, made by this joust.
    pub fn new(
        rules: Rules,
        budgets: Vec<u64>,
        runs: u32,
        limits: Limits,
        tools: Vec<FrozenTool>,
        subjects: Vec<PlannedSubject>,
    ) -> Self {
        let toolchain = subjects.first().map(|subject| subject.language().toolchain()).unwrap_or_default();
        Self {
            format: FORMAT,
            joust: env!("CARGO_PKG_VERSION").into(),
            rules,
            budgets,
            runs,
            limits,
            tools,
            subjects,
            bugs: BTreeMap::new(),
            salvage: false,
            max_cost: None,
            only: None,
            toolchain,
            metrics_sha256: None,
            changes: Vec::new(),
            intact: true,
        }
    }

    pub(super) fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let damaged = |error: anyhow::Error| exit::BadInput(format!("{error:#}; restore it from a copy"));
        let Versioned { format } = files::read_json(path).map_err(damaged)?;
        if format > FORMAT {
            refuse!(
                "{} is in format {format}, and this joust reads up to {FORMAT}; install a newer joust",
                path.display()
            );
        }
        let (plan, intact): (Self, _) = migration::read(path, migration::plan).map_err(damaged)?;
        // A plan may come from anyone, and these become paths.
        let safe =
            |input: &InputFile| input.sha256.chars().all(|c| c.is_ascii_hexdigit()) && !input.name.contains(['/', ':']);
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

    /// A round has only one.
    pub fn language(&self) -> &'static dyn Language {
        self.subjects.first().map_or(language::of(language::USUAL), PlannedSubject::language)
    }

    /// All its subjects have the same.
    pub fn task(&self) -> Task {
        self.subjects.iter().find_map(PlannedSubject::frozen).map(|it| it.world().task.kind()).unwrap_or_default()
    }

    /// One for each tool that has a model.
    pub fn models(&self) -> Vec<&ToolModel> {
        self.tools.iter().flat_map(|tool| &tool.model).collect()
    }

    /// In the order of running: the tools take turns, so that a slow hour or an early stop hits them alike.
    pub fn trials(&self) -> Vec<PlannedTrial<'_>> {
        let mut trials = Vec::new();
        for run in 1..=self.runs {
            for (step, &budget) in self.budgets.iter().enumerate() {
                for (index, subject) in self.subjects.iter().enumerate() {
                    let turn = run as usize - 1 + step + index;
                    let tools = self.tools.iter().cycle().skip(turn % self.tools.len().max(1)).take(self.tools.len());
                    let bug = self.bugs.get(subject.id());
                    trials.extend(tools.map(|tool| PlannedTrial { tool, subject, bug, budget, run }));
                }
            }
        }
        trials.retain(|trial| self.only.as_ref().is_none_or(|only| only.contains(&trial.path())));
        trials
    }

    pub fn find(&self, tool: &str, subject: &str, budget: u64, run: u32) -> Option<PlannedTrial<'_>> {
        let tool = self.tools.iter().find(|each| each.name.as_str() == tool)?;
        let subject = self.subjects.iter().find(|each| each.id().as_str() == subject)?;
        Some(PlannedTrial { tool, subject, bug: self.bugs.get(subject.id()), budget, run })
    }

    /// False for an import that has only JUGE's figures.
    pub fn can_be_assessed(&self) -> bool {
        self.subjects.iter().all(|subject| subject.frozen().is_some())
    }

    pub fn inputs(&self) -> impl Iterator<Item = &InputFile> {
        self.tools
            .iter()
            .flat_map(FrozenTool::inputs)
            .chain(self.subjects.iter().filter_map(PlannedSubject::frozen).flat_map(|it| it.inputs()))
    }
}
