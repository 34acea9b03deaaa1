//! A package: a results folder that `joust publish` has made from another, and what it says of that.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use subjects::Name;

use super::layout::{DETAILS, EARLIER_MUTANTS, EXISTING, GENERATION, METRICS, PLAN, PUBLICATION, RECORD, mutants_path};
use super::plan::{Plan, PlannedTrial};
use super::record::Record;
use super::trials::DetailsFile;
use super::{Store, checksummed_json};
use crate::assess::Details;
use crate::cache::InputFile;
use crate::util::exit::refuse;
use crate::util::files;

#[derive(Serialize, Deserialize)]
pub struct Publication {
    /// Of the results folder that it was made from.
    pub original_digest: String,
    /// The checksum of each tool's whole folder there.
    pub tools: BTreeMap<Name, String>,
    /// The folders of the trials that had an earlier attempt there.
    pub repeated: BTreeSet<String>,
    pub has_logs: bool,
    /// With the models' answers.
    pub has_prompts: bool,
    /// In words.
    pub left_out: Vec<String>,
    /// By tool: the files of its own that its tests need, and that the package therefore has.
    pub kept: BTreeMap<Name, BTreeSet<String>>,
}

impl Publication {
    pub(super) fn read(root: &Path) -> Result<Option<Self>> {
        let path = root.join(PUBLICATION);
        match path.exists().then(|| checksummed_json::read(&path)) {
            None => Ok(None),
            Some(Ok((publication, true))) => Ok(Some(publication)),
            Some(_) => refuse!("{} is not as joust wrote it; restore it from a copy", path.display()),
        }
    }
}

/// Writes a package into a folder that nothing else uses yet.
pub struct PackageWriter<'a> {
    pub root: &'a Path,
    pub original: &'a Store,
}

impl PackageWriter<'_> {
    /// `record` has the checksums of the files that are in the trial's folder.
    pub fn write_records(&self, trial: &PlannedTrial, mut record: Record, details: Option<Details>) -> Result<()> {
        let folder = self.root.join(trial.path());
        let generated = Record { assessment: None, details_sha256: None, ..record.clone() };
        files::write(&folder.join(GENERATION), checksummed_json::bytes(&generated)?)?;
        if let Some((assessment, details)) = record.assessment.clone().zip(details) {
            let bytes = checksummed_json::bytes(&DetailsFile { assessment, details })?;
            record.details_sha256 = Some(files::digest(&bytes));
            files::write(&folder.join(DETAILS), bytes)?;
        }
        files::write(&folder.join(RECORD), checksummed_json::bytes(&record)?)
    }

    /// Adds all that is no trial's. `input` says where each file of the plan is.
    pub fn finish(
        &self,
        plan: &Plan,
        publication: &Publication,
        input: impl Fn(&InputFile) -> PathBuf,
    ) -> Result<Store> {
        let from = &self.original.root;
        let mut unchanged = vec![self.original.transcript(), from.join(METRICS)];
        unchanged.extend(plan.subjects.iter().map(|subject| from.join(mutants_path(subject.id()))));
        unchanged.extend(files::listing(&[from.join(EARLIER_MUTANTS)])?.into_values());
        unchanged.extend(files::listing(&[from.join(EXISTING)])?.into_values());
        for file in unchanged.iter().filter(|file| file.symlink_metadata().is_ok_and(|it| it.is_file())) {
            files::copy(file, &self.root.join(file.strip_prefix(from)?))?;
        }
        files::write(&self.root.join(PLAN), checksummed_json::bytes(plan)?)?;
        files::write(&self.root.join(PUBLICATION), checksummed_json::bytes(publication)?)?;
        let package = Store::read(self.root)?;
        for each in plan.inputs().filter(|each| !package.input(each).exists()) {
            files::copy(&input(each), &package.input(each))?;
        }
        Ok(package)
    }
}
