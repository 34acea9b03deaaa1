//! Trials from any number of results folders and transcripts.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use scoring::{Task, Trial, transcript};

use crate::assess::{Details, Mutant};
use crate::results::store::{PlannedTrial, Record, Store};
use crate::util::exit::{BadInput, refuse};
use crate::util::files;

/// Enough for the largest round that a round file allows.
const MAX_SHEET: u64 = 512 << 20;

pub enum TrialSource {
    Folder(Box<Store>),
    Transcript { path: PathBuf, sha256: String },
}

/// Where a trial comes from.
pub struct TrialOrigin {
    /// An index into the sources.
    pub source: usize,
    pub record: Option<Record>,
    /// `None` if it is not measured, or if no fault was looked for.
    pub fault_found: Option<bool>,
}

/// How far a trial has come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Completion {
    /// It has no measurement, and cannot get one.
    Lost,
    Unfinished,
    /// It has no tests, and the gateway refused all its requests. It scores 0.
    Refused,
    Measured,
}

impl Completion {
    pub fn word(self) -> &'static str {
        match self {
            Self::Lost => "lost",
            Self::Unfinished => "unfinished",
            Self::Refused => "refused",
            Self::Measured => "measured",
        }
    }
}

#[derive(Clone, Copy)]
pub struct StoredTrial<'a> {
    pub store: &'a Store,
    pub planned: PlannedTrial<'a>,
    pub record: &'a Record,
}

#[derive(Default)]
pub struct TrialPool {
    pub task: Task,
    pub sources: Vec<TrialSource>,
    pub trials: Vec<Trial>,
    /// One for each trial.
    pub origins: Vec<TrialOrigin>,
}

impl TrialPool {
    /// `tools` names the tool of the transcripts that have no column for it: one name for all, or one for each.
    pub fn read(paths: &[PathBuf], tools: &[String]) -> Result<Self> {
        let mut pool = Self::default();
        let mut nameless = 0;
        for path in paths {
            if path.is_dir() {
                let store = Store::read(path)?;
                let rows = store.rows();
                pool.add(TrialSource::Folder(Box::new(store)), rows);
                continue;
            }
            let bytes = read_sheet(path, "a results folder or a transcript")?;
            let placed = |error: transcript::Error| BadInput(format!("{}: {error}", path.display()));
            let tool = tools.get(if tools.len() == 1 { 0 } else { nameless });
            nameless += usize::from(!transcript::has_tool_column(&bytes).map_err(placed)?);
            let trials = transcript::read_as(&bytes, tool.map(String::as_str)).map_err(placed)?;
            let source = TrialSource::Transcript { path: path.clone(), sha256: files::digest(&bytes) };
            pool.add(source, trials.into_iter().map(|trial| (trial, None)));
        }
        if tools.len() > nameless {
            refuse!(
                "--tool is given {} time(s), but {nameless} transcript(s) lack a tool column; to choose among tools, use --tools",
                tools.len()
            );
        }
        pool.check_spellings()?;
        pool.task = pool.one_task()?;
        Ok(pool)
    }

    fn add(&mut self, source: TrialSource, rows: impl IntoIterator<Item = (Trial, Option<Record>)>) {
        let rows: Vec<_> = rows.into_iter().collect();
        let reveals = |trial: &Trial| trial.measures.as_ref().map(|measures| measures.revealing_tests > 0);
        // JUGE writes 0 revealing tests also in a year whose subjects have no faults.
        let has_faults = rows
            .iter()
            .flat_map(|(trial, _)| &trial.measures)
            .any(|it| it.revealing_tests > 0 || it.task == Task::Reveal);
        for (trial, record) in rows {
            let assessment = record.as_ref().and_then(|record| record.assessment.as_ref());
            let fault_found = assessment.map_or(reveals(&trial).filter(|_| has_faults), |it| it.summary.fault_found);
            self.trials.push(trial);
            self.origins.push(TrialOrigin { source: self.sources.len(), record, fault_found });
        }
        self.sources.push(source);
    }

    /// The figures of different tasks have the same names, and other meanings.
    fn one_task(&self) -> Result<Task> {
        let of_rows = self
            .rows()
            .filter_map(|(trial, origin)| Some((trial.measures.as_ref()?.task, &self.sources[origin.source])));
        let mut all =
            self.sources.iter().filter_map(|source| Some((source.store()?.plan.task(), source))).chain(of_rows);
        let Some((task, first)) = all.next() else { return Ok(Task::default()) };
        if let Some((other, source)) = all.find(|(other, _)| *other != task) {
            let [here, there] = [source, first].map(|it| it.path().display());
            refuse!("{here} has trials of the task {other}, and {there} of {task}; score each task by itself");
        }
        Ok(task)
    }

    /// Two spellings would split one tool's or subject's results without a word.
    fn check_spellings(&self) -> Result<()> {
        let mut spellings = HashMap::new();
        for (trial, origin) in self.rows().filter(|_| self.sources.len() > 1) {
            for (kind, name) in [("tool", &trial.tool), ("subject", &trial.subject)] {
                let (first, source) = *spellings.entry((kind, name.to_lowercase())).or_insert((name, origin.source));
                if first != name {
                    let [here, there] = [origin.source, source].map(|source| self.sources[source].path().display());
                    refuse!(
                        "{here}: the {kind} {name:?} is written {first:?} in {there}; spell them alike, or tell them apart"
                    );
                }
            }
        }
        Ok(())
    }

    pub fn retain(&mut self, chosen: &[bool]) {
        let rows = std::mem::take(&mut self.trials).into_iter().zip(std::mem::take(&mut self.origins));
        (self.trials, self.origins) = rows.zip(chosen).filter_map(|(row, chosen)| chosen.then_some(row)).unzip();
    }

    pub fn rows(&self) -> impl Iterator<Item = (&Trial, &TrialOrigin)> {
        self.trials.iter().zip(&self.origins)
    }

    /// Where a trial of a results folder is stored.
    pub fn stored<'a>(&'a self, trial: &Trial, origin: &'a TrialOrigin) -> Option<StoredTrial<'a>> {
        let store = self.sources[origin.source].store()?;
        let planned = store.plan.find(&trial.tool, &trial.subject, trial.budget, trial.run)?;
        Some(StoredTrial { store, planned, record: origin.record.as_ref()? })
    }

    pub fn status(&self, trial: &Trial, origin: &TrialOrigin) -> Completion {
        let model = origin.record.as_ref().and_then(|record| record.generation.model.as_ref());
        let has_no_tests = trial.measures.as_ref().is_some_and(|measures| measures.classes == 0);
        match self.sources[origin.source].store() {
            _ if has_no_tests && model.is_some_and(|used| used.was_shut_out()) => Completion::Refused,
            _ if trial.measures.is_some() => Completion::Measured,
            Some(store) if store.plan.can_be_assessed() => Completion::Unfinished,
            _ => Completion::Lost,
        }
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.origins.iter().filter_map(|origin| origin.record.as_ref())
    }

    pub fn stores(&self) -> impl Iterator<Item = &Store> {
        self.sources.iter().filter_map(TrialSource::store)
    }

    pub fn unfinished(&self) -> usize {
        self.rows().filter(|(trial, origin)| self.status(trial, origin) == Completion::Unfinished).count()
    }
}

impl StoredTrial<'_> {
    /// `None` unless joust has assessed it.
    pub fn details(&self) -> Result<Option<Details>> {
        Ok(self
            .record
            .assessment
            .as_ref()
            .map(|_| self.store.details(&self.planned).map_err(Self::damaged))
            .transpose()?)
    }

    /// Those that its verdicts are of. There are none unless joust has assessed it.
    pub fn mutants(&self) -> Result<Vec<Mutant>> {
        Ok(self.store.mutants(self.planned.subject.id(), self.record).map_err(Self::damaged)?)
    }

    /// For a stored file that cannot be read.
    pub fn damaged(error: anyhow::Error) -> BadInput {
        BadInput(format!("{error:#}; `joust verify` lists what to restore"))
    }
}

impl TrialSource {
    pub fn path(&self) -> &Path {
        match self {
            Self::Folder(store) => &store.root,
            Self::Transcript { path, .. } => path,
        }
    }

    /// Without the folders above it, which say nothing to a reader, and something about the author.
    pub fn name(&self) -> String {
        let path = std::path::absolute(self.path()).unwrap_or_default();
        path.file_name().unwrap_or_default().display().to_string()
    }

    pub fn store(&self) -> Option<&Store> {
        match self {
            Self::Folder(store) => Some(store),
            Self::Transcript { .. } => None,
        }
    }
}

/// The bytes of a CSV file. `wanted` says what it should be.
pub(super) fn read_sheet(path: &Path, wanted: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_SHEET + 1).read_to_end(&mut bytes))
        .map_err(|cause| BadInput(format!("{}: {cause}; name {wanted}", path.display())))?;
    if bytes.len() as u64 > MAX_SHEET {
        refuse!("{} is over the limit of {} MiB; is it the right file?", path.display(), MAX_SHEET >> 20);
    }
    if bytes.starts_with(b"PK\x03\x04") {
        refuse!("{} is a workbook or a zip file; save it as \"CSV UTF-8\", or unpack it", path.display());
    }
    Ok(bytes)
}
