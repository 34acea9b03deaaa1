//! The results folder. `docs/results.md` gives its layout.
//!
//! Everything in it appears by a rename or a link, whole or not at all, so that any number of jousts can be killed
//! at any moment.

mod change;
mod checksummed_json;
mod contents;
mod existing;
pub mod layout;
mod lease;
mod merge;
mod metrics;
mod migration;
mod mutants;
mod plan;
mod plan_changes;
mod publication;
mod record;
mod shard;
mod spending;
mod trials;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use lease::{Activity, WriterRole};
pub use merge::merge;
pub use metrics::{CommandMetric, MetricsFlaw, SampledTest, StoredMetrics, SuiteValues};
pub use plan::{MAX_TRIALS, Plan, PlannedSubject, PlannedTrial};
pub use publication::{PackageWriter, Publication};
pub use record::{AssessmentRecord, ImportedMeasures, Record, measures};
pub use shard::Shard;
pub use trials::{HarnessFailure, TrialState};

use crate::cache::{Cache, InputFile};
use crate::util::exit::refuse;
use crate::util::files::{self, Existing};
use layout::{PLAN, WORK};
use lease::WriterLease;

pub struct Store {
    pub root: PathBuf,
    pub plan: Plan,
    /// Only a package has one.
    pub publication: Option<Publication>,
    /// Only a store that may write has one.
    lease: Option<WriterLease>,
}

impl Store {
    /// Refuses a place where results must not go. Returns the plan that is there already, if any.
    pub fn inspect(root: &Path) -> Result<Option<Plan>> {
        let listing =
            fs::read_dir(root).map(|entries| entries.flatten().map(|entry| entry.file_name()).collect::<Vec<_>>());
        match listing {
            Ok(names) if names.iter().any(|name| name == PLAN) => Plan::read(&root.join(PLAN)).map(Some),
            Ok(names) if names.iter().all(|name| name == WORK || name == "lost+found") => Ok(None),
            Ok(_) => refuse!("{} holds other files and no {PLAN}; give --out a new or empty folder", root.display()),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => refuse!("{} cannot hold results: {cause}; give --out a new or empty folder", root.display()),
        }
    }

    /// Begins a results folder, or goes on with the one for this round. `input` says where each of its files is.
    ///
    /// The plan may add to the stored one. With `update`, it may also change or drop parts of it.
    pub fn create(
        root: &Path,
        plan: Plan,
        role: WriterRole,
        update: bool,
        input: impl Fn(&InputFile) -> PathBuf,
    ) -> Result<Self> {
        Self::inspect(root)?;
        if Publication::read(root)?.is_some() {
            refuse!("{} is a published package, which lacks its tools; give --out another folder", root.display());
        }
        let lease = Some(WriterLease::enter(root, role)?);
        let mut store = Self { root: root.to_owned(), plan, publication: None, lease };
        store.put(&root.join(PLAN), &checksummed_json::bytes(&store.plan)?, Existing::Keep)?;
        store.follow(Plan::read(&root.join(PLAN))?, update)?;
        for each in store.plan.inputs() {
            let [ours, theirs] = [store.input(each), input(each)];
            if ours.metadata().map(|file| file.len()).ok() != theirs.metadata().map(|file| file.len()).ok() {
                store.place(&ours, Existing::Replace, |copy| io::copy(&mut File::open(&theirs)?, copy).map(drop))?;
            }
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
        let (plan, publication) = (Plan::read(&root.join(PLAN))?, Publication::read(root)?);
        Ok(Self { root: root.to_owned(), plan, publication, lease: None })
    }

    pub fn write(root: &Path, role: WriterRole) -> Result<Self> {
        Self::read(root)?;
        let lease = Some(WriterLease::enter(root, role)?);
        Ok(Self { lease, ..Self::read(root)? })
    }

    fn lease(&self) -> Result<&WriterLease> {
        self.lease.as_ref().context("the results folder is open only for reading")
    }

    /// Writes a file of the results folder, whole or not at all.
    pub fn put(&self, path: &Path, bytes: &[u8], existing: Existing) -> Result<()> {
        self.place(path, existing, |file| file.write_all(bytes))
    }

    fn place(&self, path: &Path, existing: Existing, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        files::place(self.lease()?.folder()?, path, existing, fill)
    }

    /// Puts the files of some tools and subjects into this machine's cache.
    pub fn restore_inputs<'a>(&self, cache: &Cache, mut inputs: impl Iterator<Item = &'a InputFile>) -> Result<()> {
        inputs.try_for_each(|input| cache.adopt(input, &self.input(input)))
    }

    /// Says, for `joust status`, what this thread is doing.
    pub fn report_activity(&self, activity: Option<&Activity>) {
        if let Some(lease) = &self.lease {
            lease.report_activity(activity);
        }
    }

    /// What the running jousts are doing here.
    pub fn activities(&self) -> Vec<Activity> {
        lease::activities(&self.root)
    }

    /// Rewrites `transcript.csv` from the records.
    pub fn rewrite_transcript(&self) -> Result<()> {
        self.write_transcript(&self.rows().into_iter().map(|(row, _)| row).collect::<Vec<_>>())
    }

    /// `rows` are those of all trials.
    pub fn write_transcript(&self, rows: &[scoring::Trial]) -> Result<()> {
        self.place(&self.transcript(), Existing::Replace, |file| scoring::transcript::write(rows, file))
    }
}
