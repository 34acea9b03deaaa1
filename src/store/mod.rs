//! The results folder. `docs/results.md` gives its layout.

mod contents;
mod plan;
mod record;
mod seal;

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

pub use plan::{FORMAT, Plan, Planned, Trial};
pub use record::{Assessed, Imported, Record, measures};

use crate::assess::Details;
use crate::cache::Cache;
use crate::exit::refuse;
use crate::files;
use crate::subject::{Mutant, Prepared};

pub const PLAN: &str = "plan.json";
const LOCK: &str = "lock";
/// Trials are built here, and renamed into place when whole.
const DRAFTS: &str = "drafts";
pub const RECORD: &str = "record.json";
pub const DETAILS: &str = "details.json";

pub struct Store {
    pub root: PathBuf,
    pub plan: Plan,
    /// Held by a store that may write.
    _lock: Option<File>,
}

impl Store {
    /// Refuses a place where results must not go. Returns the plan that is there already, if any.
    pub fn inspect(root: &Path) -> Result<Option<Plan>> {
        if root.join(PLAN).exists() {
            return Plan::read(&root.join(PLAN)).map(Some);
        }
        let ours =
            |entry: &fs::DirEntry| entry.file_name() == LOCK || entry.file_name().to_string_lossy().starts_with(".tmp");
        match fs::read_dir(root).map(|entries| entries.flatten().all(|entry| ours(&entry))) {
            Ok(true) => Ok(None),
            Ok(false) => {
                refuse!("{} holds other files and no {PLAN}; give --out a new or empty folder", root.display())
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => refuse!("{} cannot hold results: {cause}; give --out a new or empty folder", root.display()),
        }
    }

    /// Begins a results folder, or resumes the one for this same round.
    pub fn create(root: &Path, plan: Plan, cache: &Cache) -> Result<Self> {
        fs::create_dir_all(root).with_context(|| files::cannot("create", root))?;
        let lock = lock(root)?;
        match Self::inspect(root)? {
            None => seal::write(&root.join(PLAN), &plan)?,
            Some(stored) => {
                if let Some(differences) = stored.differences(&plan) {
                    refuse!(
                        "{} holds the results of another round, and is untouched. {differences}. Give --out a new folder, \
                         or undo the change to resume",
                        root.display()
                    );
                }
            }
        }
        let store = Self { root: root.to_owned(), plan, _lock: Some(lock) };
        fs::create_dir_all(root.join("inputs"))?;
        for input in store.plan.inputs().filter(|input| !store.input(input).exists()) {
            files::replace(&store.input(input), |copy| io::copy(&mut File::open(cache.path(input))?, copy).map(drop))?;
        }
        Ok(store)
    }

    /// Opens a results folder for reading. Another joust may be writing it.
    pub fn read(root: &Path) -> Result<Self> {
        if !root.join(PLAN).exists() {
            refuse!(
                "{} is not a results folder, since it has no {PLAN}; name the folder that --out made",
                root.display()
            );
        }
        Ok(Self { root: root.to_owned(), plan: Plan::read(&root.join(PLAN))?, _lock: None })
    }

    pub fn write(root: &Path) -> Result<Self> {
        let store = Self::read(root)?;
        Ok(Self { _lock: Some(lock(root)?), ..store })
    }

    /// Puts the round's tools and subjects into this machine's cache.
    pub fn restore_inputs(&self, cache: &Cache) -> Result<()> {
        self.plan.inputs().try_for_each(|input| cache.adopt(input, &self.input(input)))
    }

    /// Keeps a subject's mutants, and makes sure that every trial has had the same.
    pub fn keep_mutants(&self, subject: &Prepared) -> Result<()> {
        let path = self.mutants_file(&subject.frozen.id);
        let mutants: Vec<&Mutant> = subject.mutants.list.iter().map(|wired| &wired.mutant).collect();
        if !path.exists() {
            fs::create_dir_all(self.root.join("mutants"))?;
            return files::write_json(&path, &mutants);
        }
        let same = self.mutants(&subject.frozen.id)?.iter().eq(mutants);
        ensure!(same, "this joust makes other mutants than {} lists", path.display());
        Ok(())
    }

    pub fn folder(&self, trial: &Trial) -> PathBuf {
        self.root.join(trial.path())
    }

    /// `None` if the trial has not been generated.
    pub fn record(&self, trial: &Trial) -> Result<Option<Record>> {
        let folder = self.folder(trial);
        if !folder.exists() {
            return Ok(None);
        }
        let remedy =
            || format!("restore the record, or delete {} to give that trial a second chance", folder.display());
        let (record, sealed): (Record, _) = seal::read(&folder.join(RECORD)).with_context(remedy)?;
        let own = (record.tool.as_str(), record.subject.as_str(), record.budget, record.run)
            == (trial.tool.name.as_str(), trial.subject.id().as_str(), trial.budget, trial.run);
        Ok(Some(Record { intact: sealed && own, ..record }))
    }

    pub fn draft(&self) -> Result<TempDir> {
        let drafts = self.root.join(DRAFTS);
        fs::create_dir_all(&drafts)
            .and_then(|()| TempDir::new_in(&drafts))
            .with_context(|| files::cannot("write in", &drafts))
    }

    /// Makes a generated trial part of the results, in one step.
    pub fn publish(&self, trial: &Trial, draft: TempDir, record: &Record) -> Result<()> {
        seal::write(&draft.path().join(RECORD), record)?;
        let folder = self.folder(trial);
        fs::create_dir_all(folder.parent().unwrap_or(&self.root))?;
        fs::rename(draft.path(), &folder).with_context(|| files::cannot("create", &folder))
    }

    /// Returns their checksum, for the record.
    pub fn keep_details(&self, trial: &Trial, details: &Details) -> Result<String> {
        let path = self.folder(trial).join(DETAILS);
        files::write_json(&path, details).and_then(|()| files::checksum(&path))
    }

    /// The record is written last: it is what makes the trial finished.
    pub fn finish(&self, trial: &Trial, record: &Record) -> Result<()> {
        seal::write(&self.folder(trial).join(RECORD), record)
    }

    /// Every trial of the plan, as scoring sees it, with its record.
    pub fn rows(&self) -> Result<Vec<(scoring::Trial, Option<Record>)>> {
        let mut trials = self.plan.trials();
        trials.sort_by_key(|trial| (&trial.tool.name, trial.subject.id(), trial.budget, trial.run));
        trials.iter().map(|trial| self.record(trial).map(|record| (trial.row(record.as_ref()), record))).collect()
    }

    /// Rewrites `transcript.csv` from the records, and clears away drafts.
    pub fn conclude(&self) -> Result<()> {
        files::remove(&self.root.join(DRAFTS))?;
        let trials: Vec<scoring::Trial> = self.rows()?.into_iter().map(|(row, _)| row).collect();
        files::replace(&self.transcript(), |file| scoring::transcript::write(&trials, file))
    }
}

fn lock(root: &Path) -> Result<File> {
    let file = File::create(root.join(LOCK)).with_context(|| files::cannot("write in", root))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            bail!("another joust is working in {}; wait for it, or stop it", root.display())
        }
        Err(TryLockError::Error(cause)) => Err(cause).with_context(|| files::cannot("lock", root)),
    }
}
