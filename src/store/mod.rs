//! The results folder. `docs/results.md` gives its layout.

mod plan;
mod record;

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

pub use plan::{FORMAT, Plan, Trial};
pub use record::{Assessed, Record};

use crate::assess::Details;
use crate::cache::{Cache, Input};
use crate::exit::refuse;
use crate::files;
use crate::subject::Mutant;

const PLAN: &str = "plan.json";
const LOCK: &str = "lock";
/// Trials are built here, and renamed into place when whole.
const DRAFTS: &str = "drafts";
const RECORD: &str = "record.json";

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
            None => files::write_json(&root.join(PLAN), &plan)?,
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

    fn input(&self, input: &Input) -> PathBuf {
        self.root.join("inputs").join(input.file_name())
    }

    /// Keeps a subject's mutants, and makes sure that every trial has had the same.
    pub fn keep_mutants(&self, subject: &str, mutants: &[&Mutant]) -> Result<()> {
        let path = self.root.join("mutants").join(format!("{subject}.json"));
        if !path.exists() {
            fs::create_dir_all(self.root.join("mutants"))?;
            return files::write_json(&path, &mutants);
        }
        let stored: Vec<Mutant> = files::read_json(&path)?;
        ensure!(
            stored.iter().eq(mutants.iter().copied()),
            "this joust makes other mutants than {} lists",
            path.display()
        );
        Ok(())
    }

    pub fn folder(&self, trial: &Trial) -> PathBuf {
        self.root.join(format!("trials/{}/{}/{}s/{}", trial.tool.name, trial.subject.id, trial.budget, trial.run))
    }

    /// `None` if the trial has not been generated.
    pub fn record(&self, trial: &Trial) -> Result<Option<Record>> {
        let folder = self.folder(trial);
        let remedy =
            || format!("restore the record, or delete {} to give that trial a second chance", folder.display());
        folder.exists().then(|| files::read_json(&folder.join(RECORD)).with_context(remedy)).transpose()
    }

    pub fn draft(&self) -> Result<TempDir> {
        let drafts = self.root.join(DRAFTS);
        fs::create_dir_all(&drafts)
            .and_then(|()| TempDir::new_in(&drafts))
            .with_context(|| files::cannot("write in", &drafts))
    }

    /// Makes a generated trial part of the results, in one step.
    pub fn publish(&self, trial: &Trial, draft: TempDir, record: &Record) -> Result<()> {
        files::write_json(&draft.path().join(RECORD), record)?;
        let folder = self.folder(trial);
        fs::create_dir_all(folder.parent().unwrap_or(&self.root))?;
        fs::rename(draft.path(), &folder).with_context(|| files::cannot("create", &folder))
    }

    /// The record is written last: it is what makes the trial finished.
    pub fn finish(&self, trial: &Trial, record: &Record, details: &Details) -> Result<()> {
        files::write_json(&self.folder(trial).join("details.json"), details)?;
        files::write_json(&self.folder(trial).join(RECORD), record)
    }

    /// Every trial of the plan, as scoring sees it. An unfinished one has no measures.
    pub fn rows(&self) -> Result<Vec<(scoring::Trial, Option<Record>)>> {
        let mut trials = self.plan.trials();
        trials.sort_by_key(|trial| (&trial.tool.name, &trial.subject.id, trial.budget, trial.run));
        let row = |trial: Trial| {
            let record = self.record(&trial)?;
            let row = scoring::Trial {
                tool: trial.tool.name.to_string(),
                subject: trial.subject.id.to_string(),
                class: trial.subject.class.clone(),
                budget: trial.budget,
                run: trial.run,
                measures: record.as_ref().and_then(Record::measures),
            };
            Ok((row, record))
        };
        trials.into_iter().map(row).collect()
    }

    /// Rewrites `transcript.csv` from the records, and clears away drafts.
    pub fn conclude(&self) -> Result<()> {
        files::remove(&self.root.join(DRAFTS))?;
        let trials: Vec<scoring::Trial> = self.rows()?.into_iter().map(|(row, _)| row).collect();
        files::replace(&self.root.join("transcript.csv"), |file| scoring::transcript::write(&trials, file))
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
