//! Changes a stored round. Nothing is deleted: what no longer counts moves to `attempts/`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{DETAILS, GENERATION, PLAN, Plan, RECORD, Role, Store, Trial, seal};
use crate::exit::refuse;
use crate::files::{self, Existing};
use crate::units::now;

pub(super) const ATTEMPTS: &str = "attempts";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Change {
    pub time: String,
    pub what: String,
    /// The folders of the trials that were given another attempt.
    pub redone: Vec<String>,
}

/// How one plan differs from an earlier one, in words. Order, and where a JDK is or which update, make no difference.
#[derive(Default)]
pub(super) struct Differences {
    pub added: Vec<String>,
    pub altered: Vec<String>,
}

impl Plan {
    pub(super) fn since(&self, old: &Self) -> Differences {
        let (before, now) = (old.parts(), self.parts());
        let mut differences = Differences::default();
        for (name, value) in &now {
            match (before.get(name), value) {
                (None, _) => differences.added.push(format!("{name} is new")),
                (Some(before), _) if before == value => {}
                (Some(Value::Object(before)), Value::Object(now)) => {
                    let keys: Vec<&str> =
                        now.keys().filter(|key| before.get(*key) != now.get(*key)).map(String::as_str).collect();
                    differences.altered.push(format!("{name} has changed ({})", keys.join(", ")));
                }
                _ => differences.altered.push(format!("{name} has changed")),
            }
        }
        differences
            .altered
            .extend(before.keys().filter(|name| !now.contains_key(*name)).map(|name| format!("{name} is gone")));
        if self.runs != old.runs {
            let list = if self.runs > old.runs { &mut differences.added } else { &mut differences.altered };
            list.push(format!("`runs` changed from {} to {}", old.runs, self.runs));
        }
        match (&old.only, &self.only) {
            (before, now) if before == now => {}
            (Some(before), Some(now)) if before.is_subset(now) => {
                differences.added.push("imported trials are new".into())
            }
            _ => differences.altered.push("the imported trials have changed".into()),
        }
        differences
    }

    /// Tells whether a trial that was made under `old` counts under this plan.
    pub(super) fn keeps(&self, old: &Self) -> impl Fn(&Trial) -> bool + use<> {
        let (before, now) = (old.parts(), self.parts());
        let same: BTreeSet<String> =
            now.into_iter().filter(|(name, value)| before.get(name) == Some(value)).map(|(name, _)| name).collect();
        let (runs, only) = (self.runs, self.only.clone());
        move |trial| {
            let own = [
                format!("tool {}", trial.tool.name),
                format!("subject {}", trial.subject.id()),
                format!("budget {} s", trial.budget),
            ];
            own.iter().map(String::as_str).chain(["`limits`", "`toolchain`"]).all(|part| same.contains(part))
                && trial.run <= runs
                && only.as_ref().is_none_or(|only| only.contains(&trial.path()))
        }
    }

    fn parts(&self) -> BTreeMap<String, Value> {
        fn value(part: &impl Serialize) -> Value {
            let mut value = serde_json::to_value(part).expect("a plan has a JSON form");
            if let Some(jdk) = value.get_mut("jdk").filter(|jdk| jdk.is_object()) {
                *jdk = jdk["release"].take();
            }
            // Older plans lack them.
            value.as_object_mut().into_iter().for_each(|fields| drop(fields.remove("jar_names")));
            value
        }
        let settings = [
            ("`rules`", value(&self.rules)),
            ("`limits`", value(&self.limits)),
            ("`toolchain`", value(&self.toolchain)),
        ];
        let budgets = self.budgets.iter().map(|budget| (format!("budget {budget} s"), Value::Null));
        let tools = self.tools.iter().map(|tool| (format!("tool {}", tool.name), value(tool)));
        let subjects = self.subjects.iter().map(|subject| (format!("subject {}", subject.id()), value(subject)));
        settings
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value))
            .chain(budgets)
            .chain(tools)
            .chain(subjects)
            .collect()
    }
}

impl Store {
    /// Brings the folder from the `stored` plan to this store's. The plan is written last, so a crash mixes nothing.
    pub(super) fn follow(&mut self, stored: Plan, update: bool) -> Result<()> {
        let Differences { added, altered } = self.plan.since(&stored);
        self.plan.changes.clone_from(&stored.changes);
        if added.is_empty() && altered.is_empty() {
            return Ok(());
        }
        let keeps = self.plan.keeps(&stored);
        let stale: Vec<Trial> =
            stored.trials().into_iter().filter(|trial| !keeps(trial) && self.folder(trial).exists()).collect();
        let what = [altered.as_slice(), &added].concat().join("; ");
        if !altered.is_empty() {
            if !update {
                let example = stale.first().map(|first| format!(", such as {first}")).unwrap_or_default();
                refuse!(
                    "{} holds the results of another round, and is untouched. Since then: {what}. That makes {} trial(s) \
                     stale{example}. Pass --update to set them aside and go on, undo the change, or give --out a new folder",
                    self.root.display(),
                    stale.len()
                );
            }
            self.presence()?.require_room(Role::Alone)?;
            let number = stored.changes.len() + 1;
            self.put(
                &self.root.join(format!("{ATTEMPTS}/plan-{number}.json")),
                &seal::bytes(&stored)?,
                Existing::Replace,
            )?;
            stale.iter().try_for_each(|trial| self.set_aside(trial, &self.folder(trial), &what))?;
            let counts =
                |id: &&subjects::Name| stored.trials().iter().any(|trial| trial.subject.id() == *id && keeps(trial));
            stored
                .subjects
                .iter()
                .map(|subject| subject.id())
                .filter(|id| !counts(id))
                .try_for_each(|id| files::remove(&self.mutants_file(id)))?;
        }
        let what = if stale.is_empty() { what } else { format!("{what}; {} trial(s) were set aside", stale.len()) };
        self.note_change(what, Vec::new())?;
        self.conclude()
    }

    pub(super) fn note_change(&mut self, what: String, redone: Vec<String>) -> Result<()> {
        self.plan.changes.push(Change { time: now(), what, redone });
        self.put(&self.root.join(PLAN), &seal::bytes(&self.plan)?, Existing::Replace)
    }

    /// Gives generated trials, known by their folders, another attempt at both halves or at assessment alone.
    pub fn redo(&mut self, paths: Vec<String>, reason: &str, assessment_only: bool) -> Result<()> {
        let chosen: BTreeSet<String> = paths.iter().cloned().collect();
        let half = if assessment_only { "assessed" } else { "generated" };
        // The fact comes first: a crash may leave a redo undone, but never untold.
        self.note_change(format!("{} trial(s) are to be {half} again: {reason}", paths.len()), paths)?;
        for trial in self.plan.trials().iter().filter(|trial| chosen.contains(&trial.path())) {
            let folder = self.folder(trial);
            if assessment_only {
                let copy = self.draft()?;
                files::copy_tree(&folder, copy.path())?;
                self.set_aside(trial, copy.path(), reason)?;
                let unassessed = files::read(&folder.join(GENERATION))?;
                files::remove(&folder.join(DETAILS))?;
                self.put(&folder.join(RECORD), &unassessed, Existing::Replace)?;
            } else {
                self.set_aside(trial, &folder, reason)?;
            }
        }
        self.conclude()
    }

    /// Moves `folder` to be the next of a trial's earlier attempts.
    pub fn set_aside(&self, trial: &Trial, folder: &Path, reason: &str) -> Result<()> {
        let attempts = self.attempts(trial);
        let place =
            (1..).map(|number| attempts.join(format!("{number}"))).find(|place| !place.exists()).unwrap_or_default();
        self.put(&place.with_extension("txt"), format!("{}: {reason}\n", now()).as_bytes(), Existing::Replace)?;
        fs::rename(folder, &place).with_context(|| files::cannot("move", folder))
    }

    pub(super) fn attempts(&self, trial: &Trial) -> PathBuf {
        self.root.join(trial.path().replacen("trials", ATTEMPTS, 1))
    }

    /// The folders of the plan's trials that have an earlier attempt.
    pub fn repeated(&self) -> BTreeSet<String> {
        let any = self.root.join(ATTEMPTS).exists();
        self.plan.trials().iter().filter(|trial| any && self.attempts(trial).exists()).map(Trial::path).collect()
    }
}
