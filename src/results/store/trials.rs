//! The trials in a results folder: reading them, and adding to them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::layout::{DETAILS, FAILURES, GENERATION, PLAN, RECORD};
use super::plan::{Plan, PlannedTrial};
use super::record::{AssessmentRecord, Record};
use super::{Store, checksummed_json, migration};
use crate::assess::Details;
use crate::util::files::{self, Existing, Links};
use crate::util::{identity, units};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TrialState {
    Waiting,
    Generated,
    Assessed,
    /// It was generated, but no record says how.
    Unreadable,
}

/// Why the harness last gave a trial up.
#[derive(Serialize, Deserialize)]
pub struct HarnessFailure {
    pub trial: String,
    pub phase: String,
    pub reason: String,
    pub host: String,
    pub time: String,
    /// Whether it exceeded `limits.assessment` or met `max_cost`, as another try would.
    pub exceeded_limit: bool,
}

impl HarnessFailure {
    /// On this machine, at this moment.
    pub fn new(trial: &PlannedTrial, phase: &str, reason: String) -> Self {
        Self {
            trial: trial.path(),
            phase: phase.into(),
            reason,
            host: identity::host_name(),
            time: units::now(),
            exceeded_limit: false,
        }
    }
}

/// `details.json`. The record can be made again from it.
#[derive(Serialize, Deserialize)]
pub(super) struct DetailsFile {
    pub assessment: AssessmentRecord,
    #[serde(flatten)]
    pub details: Details,
}

impl Store {
    pub fn folder(&self, trial: &PlannedTrial) -> PathBuf {
        self.root.join(trial.path())
    }

    /// `None` if the trial has not been generated. A damaged record is taken as it was before assessment.
    pub fn record(&self, trial: &PlannedTrial) -> Result<Option<Record>> {
        let folder = self.folder(trial);
        let (record, sealed): (Record, _) = match self.read_record(&folder.join(RECORD)) {
            Ok(read) => read,
            Err(_) if !folder.exists() => return Ok(None),
            Err(damage) => self.read_record(&folder.join(GENERATION)).map_err(|_| damage)?,
        };
        let own = (record.tool.as_str(), record.subject.as_str(), record.budget, record.run)
            == (trial.tool.name.as_str(), trial.subject.id().as_str(), trial.budget, trial.run);
        Ok(Some(Record { intact: sealed && own, ..record }))
    }

    /// Of any attempt. Also says whether the file is as it was written.
    pub(super) fn read_record(&self, file: &Path) -> Result<(Record, bool)> {
        migration::read(file, |record| migration::record(record, file, &self.plan.tools))
    }

    /// Why a stored file of a trial is not as joust wrote it, if so.
    pub fn flaw(&self, trial: &PlannedTrial, file: &str) -> Option<&'static str> {
        match checksummed_json::read::<serde::de::IgnoredAny>(&self.folder(trial).join(file)) {
            Ok((_, intact)) => (!intact).then_some("is not as joust wrote it"),
            Err(_) => Some("is damaged or missing"),
        }
    }

    pub fn states(&self, trials: &[PlannedTrial]) -> Vec<TrialState> {
        in_parallel(trials, |trial| self.state(trial))
    }

    pub fn state(&self, trial: &PlannedTrial) -> TrialState {
        match self.record(trial) {
            Ok(None) => TrialState::Waiting,
            Ok(Some(Record { assessment: None, .. })) => TrialState::Generated,
            Ok(Some(_)) => TrialState::Assessed,
            // A folder that cannot be read at all, as on a mount that is down, is not lost.
            Err(_)
                if fs::read(self.folder(trial).join(GENERATION))
                    .is_err_and(|error| error.kind() != std::io::ErrorKind::NotFound) =>
            {
                TrialState::Generated
            }
            Err(_) => TrialState::Unreadable,
        }
    }

    /// Every trial of the plan, as scoring sees it, with its record if that can be read.
    pub fn rows(&self) -> Vec<(scoring::Trial, Option<Record>)> {
        let mut trials = self.plan.trials();
        trials.sort_by_key(|trial| (&trial.tool.name, trial.subject.id(), trial.budget, trial.run));
        in_parallel(&trials, |trial| {
            let record = self.record(trial).ok().flatten();
            (trial.row(record.as_ref()), record)
        })
    }

    pub fn draft(&self) -> Result<TempDir> {
        let folder = self.lease()?.folder()?;
        TempDir::new_in(folder).with_context(|| files::cannot("write in", folder))
    }

    /// Makes a generated trial part of the results, unless another attempt was first.
    pub fn publish(&self, trial: &PlannedTrial, draft: TempDir, record: &Record) -> Result<()> {
        write_records(&draft, record)?;
        self.move_in(trial, draft)
    }

    /// Keeps a tool's run that does not count among the trial's earlier attempts.
    pub fn keep_void_attempt(&self, trial: &PlannedTrial, draft: TempDir, record: &Record, reason: &str) -> Result<()> {
        write_records(&draft, record)?;
        self.set_aside(trial, draft.path(), reason)
    }

    pub(super) fn move_in(&self, trial: &PlannedTrial, draft: TempDir) -> Result<()> {
        for item in files::walk(draft.path(), Links::Keep) {
            let (_, entry) = item?;
            if entry.file_type().is_file() {
                File::open(entry.path())
                    .and_then(|file| file.sync_all())
                    .with_context(|| files::cannot("write", entry.path()))?;
            }
        }
        self.require_current(trial)?;
        let folder = self.folder(trial);
        fs::create_dir_all(folder.parent().unwrap_or(&self.root)).with_context(|| files::cannot("create", &folder))?;
        // No folder can be renamed over one that has files.
        match fs::rename(draft.path(), &folder) {
            Err(cause) if !folder.exists() => Err(cause).with_context(|| files::cannot("create", &folder)),
            _ => Ok(()),
        }
    }

    /// Fails if the plan has changed so that this trial is stale. A job that was thought lost may still finish after that.
    fn require_current(&self, trial: &PlannedTrial) -> Result<()> {
        self.lease()?.ensure_still_held()?;
        let current = Plan::read(&self.root.join(PLAN))?;
        ensure!(
            current.changes == self.plan.changes
                || current.keeps(&self.plan)(trial) && current.salvage == self.plan.salvage,
            "the round has been changed meanwhile"
        );
        Ok(())
    }

    /// The first whole assessment to be stored counts. The record is written last, and finishes the trial.
    pub fn finish(
        &self,
        trial: &PlannedTrial,
        record: Record,
        assessment: AssessmentRecord,
        details: Details,
    ) -> Result<()> {
        self.require_current(trial)?;
        let path = self.folder(trial).join(DETAILS);
        let bytes = checksummed_json::bytes(&DetailsFile { assessment, details })?;
        self.put(&path, &bytes, Existing::Keep)?;
        if self.flaw(trial, DETAILS).is_some() {
            self.put(&path, &bytes, Existing::Replace)?;
        }
        let (DetailsFile { assessment, .. }, _) =
            migration::read(&path, |file| migration::details(file, trial.subject.frozen()))?;
        let record = Record { assessment: Some(assessment), details_sha256: Some(files::checksum(&path)?), ..record };
        self.put(&self.folder(trial).join(RECORD), &checksummed_json::bytes(&record)?, Existing::Replace)
    }

    fn failure_file(&self, trial: &PlannedTrial) -> PathBuf {
        self.root.join(FAILURES).join(files::digest(trial.path().as_bytes())[..16].to_owned() + ".json")
    }

    /// It only serves `joust status`, and the disk may be the very cause, so a failure here is ignored.
    pub fn note_failure(&self, trial: &PlannedTrial, failure: Option<&HarnessFailure>) {
        let path = self.failure_file(trial);
        let _ = match failure.and_then(|failure| serde_json::to_vec_pretty(failure).ok()) {
            Some(bytes) => self.put(&path, &bytes, Existing::Replace),
            None => fs::remove_file(&path).and_then(|()| fs::remove_dir(self.root.join(FAILURES))).map_err(Into::into),
        };
    }

    pub fn failures(&self) -> Vec<HarnessFailure> {
        let entries = fs::read_dir(self.root.join(FAILURES)).into_iter().flatten().flatten();
        entries.filter_map(|entry| migration::read(&entry.path(), migration::failure).ok()).map(|(it, _)| it).collect()
    }
}

fn write_records(draft: &TempDir, record: &Record) -> Result<()> {
    let bytes = checksummed_json::bytes(record)?;
    [GENERATION, RECORD].iter().try_for_each(|name| files::write(&draft.path().join(name), &bytes))
}

/// Reading many small files is mostly waiting, above all over a network.
fn in_parallel<T: Sync, R: Send>(items: &[T], read: impl Fn(&T) -> R + Sync) -> Vec<R> {
    const THREADS: usize = 8;
    thread::scope(|scope| {
        let parts = items.chunks(items.len().div_ceil(THREADS).max(256));
        let threads: Vec<_> = parts.map(|part| scope.spawn(|| part.iter().map(&read).collect::<Vec<R>>())).collect();
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
