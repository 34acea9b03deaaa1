//! Changes a stored round. Nothing is deleted: what no longer counts moves to `attempts/`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::layout::{ATTEMPTS, DETAILS, GENERATION, PLAN, RECORD, TRIALS};
use super::lease::WriterRole;
use super::plan::{Plan, PlanChange, PlannedTrial};
use super::plan_changes::PlanDifferences;
use super::{Store, TrialState, checksummed_json};
use crate::util::exit::refuse;
use crate::util::files::{self, Existing};
use crate::util::units::now;

impl Store {
    /// Brings the folder from the `stored` plan to this store's. The plan is written last, so a crash mixes nothing.
    pub(super) fn follow(&mut self, stored: Plan, update: bool) -> Result<()> {
        let PlanDifferences { added, altered, incidental } = self.plan.differences_from(&stored);
        self.plan.changes.clone_from(&stored.changes);
        self.plan.metrics_sha256.clone_from(&stored.metrics_sha256);
        if added.is_empty() && altered.is_empty() && incidental.is_empty() {
            return Ok(());
        }
        let keeps = self.plan.keeps(&stored);
        let stale: Vec<PlannedTrial> =
            stored.trials().into_iter().filter(|trial| !keeps(trial) && self.folder(trial).exists()).collect();
        let what = [altered.as_slice(), &added, &incidental].concat().join("; ");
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
            self.lease()?.remove_dead_and_check_others(WriterRole::Exclusive)?;
            let number = stored.changes.len() + 1;
            self.put(
                &self.root.join(format!("{ATTEMPTS}/plan-{number}.json")),
                &checksummed_json::bytes(&stored)?,
                Existing::Replace,
            )?;
            stale.iter().try_for_each(|trial| self.set_aside(trial, &self.folder(trial), &what))?;
            if self.plan.salvage != stored.salvage {
                let mut assessed =
                    stored.trials().into_iter().filter(|trial| self.state(trial) == TrialState::Assessed);
                assessed.try_for_each(|trial| self.set_assessment_aside(&trial, &what))?;
            }
            let counts =
                |id: &&subjects::Name| stored.trials().iter().any(|trial| trial.subject.id() == *id && keeps(trial));
            stored
                .subjects
                .iter()
                .map(|subject| subject.id())
                .filter(|id| !counts(id))
                .try_for_each(|id| files::remove(&self.latest_mutants_file(id)))?;
        }
        let what = if stale.is_empty() { what } else { format!("{what}; {} trial(s) were set aside", stale.len()) };
        self.note_change(what, Vec::new())?;
        self.rewrite_transcript()
    }

    pub(super) fn note_change(&mut self, what: String, redone: Vec<String>) -> Result<()> {
        self.plan.changes.push(PlanChange { time: now(), what, redone });
        self.put(&self.root.join(PLAN), &checksummed_json::bytes(&self.plan)?, Existing::Replace)
    }

    /// Gives generated trials, known by their folders, another attempt at both phases, or at assessment alone.
    pub fn redo(&mut self, paths: Vec<String>, reason: &str, assessment_only: bool) -> Result<()> {
        let chosen: BTreeSet<String> = paths.iter().cloned().collect();
        let phase = if assessment_only { "assessed" } else { "generated" };
        // The change is recorded first. A crash may then leave a redo undone, but never one that is not recorded.
        self.note_change(format!("{} trial(s) are to be {phase} again: {reason}", paths.len()), paths)?;
        for trial in self.plan.trials().iter().filter(|trial| chosen.contains(&trial.path())) {
            if assessment_only {
                self.set_assessment_aside(trial, reason)?;
            } else {
                self.set_aside(trial, &self.folder(trial), reason)?;
            }
        }
        self.rewrite_transcript()
    }

    /// Keeps a copy of the trial as an earlier attempt, and takes it back to before its assessment.
    fn set_assessment_aside(&self, trial: &PlannedTrial, reason: &str) -> Result<()> {
        let (folder, copy) = (self.folder(trial), self.draft()?);
        files::copy_tree(&folder, copy.path())?;
        self.set_aside(trial, copy.path(), reason)?;
        let unassessed = files::read(&folder.join(GENERATION))?;
        files::remove(&folder.join(DETAILS))?;
        self.put(&folder.join(RECORD), &unassessed, Existing::Replace)
    }

    /// Moves `folder` to be the next of a trial's earlier attempts.
    pub fn set_aside(&self, trial: &PlannedTrial, folder: &Path, reason: &str) -> Result<()> {
        let attempts = self.attempts(trial);
        let place =
            (1..).map(|number| attempts.join(format!("{number}"))).find(|place| !place.exists()).unwrap_or_default();
        self.put(&place.with_extension("txt"), format!("{}: {reason}\n", now()).as_bytes(), Existing::Replace)?;
        fs::rename(folder, &place).with_context(|| files::cannot("move", folder))
    }

    pub(super) fn attempts(&self, trial: &PlannedTrial) -> PathBuf {
        self.root.join(trial.path().replacen(TRIALS, ATTEMPTS, 1))
    }

    /// The folders of the plan's trials that have an earlier attempt.
    pub fn repeated(&self) -> BTreeSet<String> {
        let any = self.root.join(ATTEMPTS).exists();
        let here = self.plan.trials().into_iter().filter(|trial| any && self.attempts(trial).exists());
        here.map(|trial| trial.path()).chain(self.publication.iter().flat_map(|it| it.repeated.clone())).collect()
    }
}
