//! The plan of a round: all that decides its results.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use anyhow::Result;
use scoring::Rules;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use subjects::Name;

use super::{Record, measures, seal};
use crate::cache::Input;
use crate::exit::refuse;
use crate::files;
use crate::process::Limits;
use crate::subject::Frozen;
use crate::tool::Tool;

/// The version of the results folder's layout and files.
pub const FORMAT: u32 = 1;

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

impl Trial<'_> {
    /// Of its folder, within the results folder.
    pub fn path(&self) -> String {
        format!("trials/{}/{}/{}s/{}", self.tool.name, self.subject.id(), self.budget, self.run)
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
        if !plan.inputs().all(safe) {
            refuse!("{} names an input that joust would not write; restore it from a copy", path.display());
        }
        Ok(Self { intact, ..plan })
    }

    /// In the order of running: the tools take turns, so that a slow hour or an early stop hits them alike.
    pub fn trials(&self) -> Vec<Trial<'_>> {
        let mut trials = Vec::new();
        let mut turn = 0;
        for run in 1..=self.runs {
            for &budget in &self.budgets {
                for subject in &self.subjects {
                    let tools = self.tools.iter().cycle().skip(turn % self.tools.len().max(1)).take(self.tools.len());
                    trials.extend(tools.map(|tool| Trial { tool, subject, budget, run }));
                    turn += 1;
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

    /// What makes `new` another round, in words. Order, and where a JDK is or which update, do not.
    pub(super) fn differences(&self, new: &Self) -> Option<String> {
        let (old, new) = (self.parts(), new.parts());
        let gone = old.keys().filter(|name| !new.contains_key(*name)).map(|name| format!("{name} is gone"));
        let changed = new.iter().filter_map(|(name, value)| match (old.get(name), value) {
            (None, _) => Some(format!("{name} is new")),
            (Some(before), _) if before == value => None,
            (Some(Value::Object(before)), Value::Object(now)) => {
                let keys: Vec<&str> =
                    now.keys().filter(|key| before.get(*key) != now.get(*key)).map(String::as_str).collect();
                Some(format!("{name} has changed ({})", keys.join(", ")))
            }
            (Some(before), now) => Some(format!("{name} changed from {before} to {now}")),
        });
        let all: Vec<String> = changed.chain(gone).collect();
        (!all.is_empty()).then(|| format!("Since then: {}", all.join("; ")))
    }

    fn parts(&self) -> BTreeMap<String, Value> {
        fn value(part: &impl Serialize) -> Value {
            let mut value = serde_json::to_value(part).expect("a plan has a JSON form");
            if let Some(jdk) = value.get_mut("jdk").filter(|jdk| jdk.is_object()) {
                *jdk = jdk["release"].take();
            }
            value
        }
        let settings = [
            ("rules", value(&self.rules)),
            ("budgets", value(&self.budgets)),
            ("runs", value(&self.runs)),
            ("limits", value(&self.limits)),
            ("trials", self.only.as_ref().map(files::fingerprint).into()),
            ("toolchain", value(&self.toolchain)),
        ];
        let tools = self.tools.iter().map(|tool| (format!("tool {}", tool.name), value(tool)));
        let subjects = self.subjects.iter().map(|subject| (format!("subject {}", subject.id()), value(subject)));
        settings.into_iter().map(|(name, value)| (format!("`{name}`"), value)).chain(tools).chain(subjects).collect()
    }
}
