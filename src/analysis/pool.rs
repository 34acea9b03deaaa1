//! Trials from any number of results folders and transcripts.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use scoring::{Trial, transcript};

use super::empty_suites;
use crate::exit::{BadInput, refuse};
use crate::files;
use crate::store::{Record, Store};

/// Enough for the largest round that a round file allows.
const MAX_TRANSCRIPT: u64 = 512 << 20;

pub enum Source {
    Folder(Box<Store>),
    Transcript { path: PathBuf, sha256: String },
}

/// Where a trial comes from.
pub struct Origin {
    /// An index into the sources.
    pub source: usize,
    pub record: Option<Record>,
}

#[derive(Default)]
pub struct Pool {
    pub sources: Vec<Source>,
    pub trials: Vec<Trial>,
    /// One for each trial.
    pub origins: Vec<Origin>,
}

impl Pool {
    /// `tools` names the tool of the transcripts that have no column for it: one name for all, or one for each.
    pub fn read(paths: &[PathBuf], tools: &[String]) -> Result<Self> {
        let mut pool = Self::default();
        let mut nameless = 0;
        for path in paths {
            if path.is_dir() {
                let store = Store::read(path)?;
                let rows = store.rows();
                pool.add(Source::Folder(Box::new(store)), rows);
                continue;
            }
            let bytes = read_transcript(path)?;
            let placed = |error: transcript::Error| BadInput(format!("{}: {error}", path.display()));
            let tool = tools.get(if tools.len() == 1 { 0 } else { nameless });
            nameless += usize::from(!transcript::has_tool_column(&bytes).map_err(placed)?);
            let trials = transcript::read_as(&bytes, tool.map(String::as_str)).map_err(placed)?;
            let source = Source::Transcript { path: path.clone(), sha256: files::digest(&bytes) };
            pool.add(source, trials.into_iter().map(|trial| (trial, None)));
        }
        if tools.len() > nameless {
            refuse!(
                "--tool is given {} time(s), but {nameless} transcript(s) lack a tool column; to choose among tools, use --tools",
                tools.len()
            );
        }
        pool.check_spellings()?;
        Ok(pool)
    }

    fn add(&mut self, source: Source, rows: impl IntoIterator<Item = (Trial, Option<Record>)>) {
        for (trial, record) in rows {
            self.trials.push(trial);
            self.origins.push(Origin { source: self.sources.len(), record });
        }
        self.sources.push(source);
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

    pub fn rows(&self) -> impl Iterator<Item = (&Trial, &Origin)> {
        self.trials.iter().zip(&self.origins)
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.origins.iter().filter_map(|origin| origin.record.as_ref())
    }

    pub fn stores(&self) -> impl Iterator<Item = &Store> {
        self.sources.iter().filter_map(Source::store)
    }

    /// The trials of results folders that have no measurement yet.
    pub fn unfinished(&self) -> usize {
        self.rows()
            .filter(|(trial, origin)| {
                trial.measures.is_none()
                    && self.sources[origin.source].store().is_some_and(|store| store.plan.can_be_assessed())
            })
            .count()
    }

    /// What the results folders say against their own figures.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for store in self.stores().filter(|store| !store.plan.intact) {
            warnings.push(format!("the plan of {} is not as joust wrote it; see `joust verify`", store.root.display()));
        }
        for store in self.stores() {
            let repeated = store.repeated();
            if let Some(first) = repeated.first() {
                let attempts = store.root.join("attempts");
                warnings.push(format!(
                    "{} trial(s) are not first attempts, such as {first}; {} has the earlier ones and the reasons",
                    repeated.len(),
                    attempts.display()
                ));
            }
        }
        let hosts: BTreeSet<_> = self
            .records()
            .filter_map(|it| Some((it.generation.host.as_deref()?, it.generation.processor.as_deref())))
            .collect();
        if hosts.len() > 1 {
            let names: Vec<&str> = hosts.iter().take(3).map(|(name, _)| *name).collect();
            let models = hosts.iter().map(|(_, model)| model).collect::<BTreeSet<_>>().len();
            warnings.push(format!(
                "the tools ran on {} different hosts, such as {}, with {models} model(s) of processor; a budget buys less on a slower one",
                hosts.len(),
                names.join(", ")
            ));
        }
        warnings.extend(self.mixed_rules());
        warnings.extend(self.flaky_tests());
        warnings.extend(empty_suites::warnings(self));
        let mut altered = self.rows().filter(|(_, origin)| origin.record.as_ref().is_some_and(|record| !record.intact));
        if let Some((first, _)) = altered.next() {
            let count = 1 + altered.count();
            warnings.push(format!(
                "{count} record(s) are not as joust wrote them, such as that of {first}; see `joust verify`"
            ));
        }
        warnings
    }

    fn flaky_tests(&self) -> Option<String> {
        let count = |origin: &Origin| Some(origin.record.as_ref()?.assessment.as_ref()?.summary.tests.flaky);
        let trials: Vec<(&Trial, u64)> = self
            .rows()
            .filter_map(|(trial, origin)| Some((trial, count(origin).filter(|&count| count > 0)?)))
            .collect();
        let ((first, _), tests) = (trials.first()?, trials.iter().map(|(_, count)| count).sum::<u64>());
        Some(format!(
            "{tests} test(s) of {} trial(s), such as {first}, were found flaky after the five runs; their failures earn \
             nothing, and `flaky` in each trial's details.json names them",
            trials.len()
        ))
    }

    fn mixed_rules(&self) -> Option<String> {
        let mut counts: BTreeMap<u32, usize> = BTreeMap::new();
        for version in self.records().filter_map(Record::measuring_rules) {
            *counts.entry(version).or_default() += 1;
        }
        let parts: Vec<String> =
            counts.iter().map(|(version, count)| format!("{count} trial(s) under version {version}")).collect();
        (parts.len() > 1).then(|| {
            format!(
                "the trials were measured under different versions of the measuring rules ({}), so their figures may \
                 not compare; `joust redo DIR --outdated`, then `joust assess DIR`, measures the older ones again",
                parts.join(", ")
            )
        })
    }
}

impl Source {
    pub fn path(&self) -> &Path {
        match self {
            Self::Folder(store) => &store.root,
            Self::Transcript { path, .. } => path,
        }
    }

    pub fn store(&self) -> Option<&Store> {
        match self {
            Self::Folder(store) => Some(store),
            Self::Transcript { .. } => None,
        }
    }
}

fn read_transcript(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_TRANSCRIPT + 1).read_to_end(&mut bytes))
        .map_err(|cause| BadInput(format!("{}: {cause}; name a results folder or a transcript", path.display())))?;
    if bytes.len() as u64 > MAX_TRANSCRIPT {
        refuse!("{} is over the limit of {} MiB; is it the right file?", path.display(), MAX_TRANSCRIPT >> 20);
    }
    if bytes.starts_with(b"PK\x03\x04") {
        refuse!("{} is a workbook or a zip file; save it as \"CSV UTF-8\", or unpack it", path.display());
    }
    Ok(bytes)
}
