//! The trials in a results folder: reading them, and adding to them.

use std::fs::{self, File};
use std::path::PathBuf;
use std::thread;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{Assessed, DETAILS, GENERATION, PLAN, Plan, RECORD, Record, Store, Trial, seal};
use crate::assess::Details;
use crate::files::{self, Existing, Links};
use crate::subject::{Mutant, Prepared};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Waiting,
    Generated,
    Assessed,
    /// It was generated, but no record says how.
    Unreadable,
}

/// Why the harness last gave a trial up.
#[derive(Serialize, Deserialize)]
pub struct Failure {
    pub trial: String,
    pub phase: String,
    pub reason: String,
    pub host: String,
    pub time: String,
    /// Whether its assessment exceeded `limits.assessment`, as another try would.
    #[serde(default)]
    pub exceeded_limit: bool,
}

/// `details.json`. The record can be made again from it.
#[derive(Serialize, Deserialize)]
struct Findings {
    assessment: Assessed,
    #[serde(flatten)]
    details: Details,
}

impl Store {
    pub fn folder(&self, trial: &Trial) -> PathBuf {
        self.root.join(trial.path())
    }

    /// `None` if the trial has not been generated. A damaged record is taken as it was before assessment.
    pub fn record(&self, trial: &Trial) -> Result<Option<Record>> {
        let folder = self.folder(trial);
        let (record, sealed): (Record, _) = match seal::read(&folder.join(RECORD)) {
            Ok(read) => read,
            Err(_) if !folder.exists() => return Ok(None),
            Err(damage) => seal::read(&folder.join(GENERATION)).map_err(|_| damage)?,
        };
        let own = (record.tool.as_str(), record.subject.as_str(), record.budget, record.run)
            == (trial.tool.name.as_str(), trial.subject.id().as_str(), trial.budget, trial.run);
        Ok(Some(Record { intact: sealed && own, ..record }))
    }

    /// Why a stored file of a trial is not as joust wrote it, if so.
    pub fn flaw(&self, trial: &Trial, file: &str) -> Option<&'static str> {
        match seal::read::<serde::de::IgnoredAny>(&self.folder(trial).join(file)) {
            Ok((_, intact)) => (!intact).then_some("is not as joust wrote it"),
            Err(_) => Some("is damaged or missing"),
        }
    }

    pub fn states(&self, trials: &[Trial]) -> Vec<State> {
        in_parallel(trials, |trial| match self.record(trial) {
            Ok(None) => State::Waiting,
            Ok(Some(Record { assessment: None, .. })) => State::Generated,
            Ok(Some(_)) => State::Assessed,
            // A folder that cannot be read at all, as on a mount that is down, is not lost.
            Err(_)
                if fs::read(self.folder(trial).join(GENERATION))
                    .is_err_and(|error| error.kind() != std::io::ErrorKind::NotFound) =>
            {
                State::Generated
            }
            Err(_) => State::Unreadable,
        })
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
        let folder = self.presence()?.folder()?;
        TempDir::new_in(folder).with_context(|| files::cannot("write in", folder))
    }

    /// Makes a generated trial part of the results, unless another attempt was first.
    pub fn publish(&self, trial: &Trial, draft: TempDir, record: &Record) -> Result<()> {
        let bytes = seal::bytes(record)?;
        [GENERATION, RECORD].iter().try_for_each(|name| files::write(&draft.path().join(name), &bytes))?;
        self.move_in(trial, draft)
    }

    pub(super) fn move_in(&self, trial: &Trial, draft: TempDir) -> Result<()> {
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

    /// A job that was taken for lost may wake when the round has been changed.
    fn require_current(&self, trial: &Trial) -> Result<()> {
        self.presence()?.folder()?;
        let current = Plan::read(&self.root.join(PLAN))?;
        ensure!(
            current.changes == self.plan.changes || current.keeps(&self.plan)(trial),
            "the round has been changed meanwhile"
        );
        Ok(())
    }

    /// Keeps a subject's mutants, and makes sure that every trial has had the same.
    pub fn keep_mutants(&self, subject: &Prepared) -> Result<()> {
        let path = self.mutants_file(&subject.frozen.id);
        let mutants: Vec<&Mutant> = subject.mutants.list.iter().map(|wired| &wired.mutant).collect();
        let Ok(stored) = self.mutants(&subject.frozen.id) else {
            return self.put(&path, &serde_json::to_vec_pretty(&mutants)?, Existing::Replace);
        };
        ensure!(stored.iter().eq(mutants), "this joust makes other mutants than {} lists", path.display());
        Ok(())
    }

    /// The first whole assessment to be stored counts. The record is written last, and finishes the trial.
    pub fn finish(&self, trial: &Trial, record: Record, assessment: Assessed, details: Details) -> Result<()> {
        self.require_current(trial)?;
        let path = self.folder(trial).join(DETAILS);
        let bytes = seal::bytes(&Findings { assessment, details })?;
        self.put(&path, &bytes, Existing::Keep)?;
        if self.flaw(trial, DETAILS).is_some() {
            self.put(&path, &bytes, Existing::Replace)?;
        }
        let (Findings { assessment, .. }, _) = seal::read(&path)?;
        let record = Record { assessment: Some(assessment), details_sha256: Some(files::checksum(&path)?), ..record };
        self.put(&self.folder(trial).join(RECORD), &seal::bytes(&record)?, Existing::Replace)
    }

    fn failure_file(&self, trial: &Trial) -> PathBuf {
        self.root.join("failures").join(files::digest(trial.path().as_bytes())[..16].to_owned() + ".json")
    }

    /// It only serves `joust status`, and the disk may be the very cause, so a failure here is passed over.
    pub fn note_failure(&self, trial: &Trial, failure: Option<&Failure>) {
        let path = self.failure_file(trial);
        match failure.and_then(|failure| serde_json::to_vec_pretty(failure).ok()) {
            Some(bytes) => drop(self.put(&path, &bytes, Existing::Replace)),
            None => drop(fs::remove_file(&path).and_then(|()| fs::remove_dir(self.root.join("failures")))),
        }
    }

    pub fn failures(&self) -> Vec<Failure> {
        let entries = fs::read_dir(self.root.join("failures")).into_iter().flatten().flatten();
        entries.filter_map(|entry| files::read_json(&entry.path()).ok()).collect()
    }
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
