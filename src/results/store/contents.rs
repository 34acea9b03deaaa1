//! Reads what a results folder keeps beside its records.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use super::layout::{self, ATTEMPTS, DETAILS, GENERATION, METRICS, PLAN, PUBLICATION, RECORD, TRANSCRIPT, TRIALS};
use super::plan::PlannedTrial;
use super::record::Record;
use super::{Store, migration};
use crate::assess::Details;
use crate::cache::InputFile;
use crate::language::StoredSubject;
use crate::model::{Exchange, ModelUse, read_exchanges};
use crate::tool::generation::ToolOutputPaths;
use crate::util::files;

impl Store {
    pub fn transcript(&self) -> PathBuf {
        self.root.join(TRANSCRIPT)
    }

    pub fn input(&self, input: &InputFile) -> PathBuf {
        self.root.join(layout::input_path(input))
    }

    pub fn attempts_folder(&self) -> PathBuf {
        self.root.join(ATTEMPTS)
    }

    pub fn details(&self, trial: &PlannedTrial) -> Result<Details> {
        Ok(migration::read(&self.folder(trial).join(DETAILS), |file| migration::details(file, trial.subject.frozen()))?
            .0)
    }

    /// A trial's record as it was before assessment.
    pub fn first_record(&self, trial: &PlannedTrial) -> Result<Record> {
        Ok(self.read_record(&self.folder(trial).join(GENERATION))?.0)
    }

    pub fn output(&self, trial: &PlannedTrial) -> ToolOutputPaths {
        layout::tool_output(&self.folder(trial))
    }

    pub fn log(&self, trial: &scoring::Trial) -> Result<Vec<u8>> {
        let folder = self.root.join(layout::trial_path(&trial.tool, &trial.subject, trial.budget, trial.run));
        let path = layout::tool_output(&folder).log;
        // A folder may come from anyone, and a link would put a file of the reader's into a report.
        ensure!(path.symlink_metadata().is_ok_and(|file| file.is_file()), "the log is not stored");
        fs::read(&path).with_context(|| files::cannot("read", &path))
    }

    /// `used` is from the trial's record, and has the checksum.
    pub fn exchanges(&self, trial: &PlannedTrial, used: &ModelUse) -> Result<impl Iterator<Item = Result<Exchange>>> {
        read_exchanges(&self.output(trial).exchanges, &used.exchanges_sha256)
    }

    /// The source file of the class under test, if the folder has it.
    pub fn source(&self, subject: &StoredSubject) -> Result<Option<String>> {
        subject.source(&|input| self.input(input))
    }

    /// The folders that stand where trials do, but are none of the plan's.
    pub fn strays(&self) -> Vec<String> {
        let planned: HashSet<String> = self.plan.trials().iter().map(PlannedTrial::path).collect();
        let found =
            WalkDir::new(self.root.join(TRIALS)).min_depth(4).max_depth(4).sort_by_file_name().into_iter().flatten();
        let paths = found
            .filter(|entry| entry.file_type().is_dir())
            .filter_map(|entry| Some(entry.path().strip_prefix(&self.root).ok()?.display().to_string()));
        paths.filter(|path| !planned.contains(path)).collect()
    }

    /// One checksum of the plan, the further metrics and all records, which hold the checksums of everything else.
    pub fn digest(&self) -> Result<String> {
        let records = self.plan.trials().into_iter().map(|trial| self.folder(&trial).join(RECORD));
        let present = [PLAN, METRICS, PUBLICATION]
            .map(|name| self.root.join(name))
            .into_iter()
            .chain(records)
            .filter(|file| file.exists());
        Ok(files::fingerprint(&present.map(|file| files::checksum(&file)).collect::<Result<Vec<_>>>()?))
    }
}
