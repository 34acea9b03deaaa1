//! What a long import has done already, so that it can go on after an interruption.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::util::files::{self, Existing};

/// What came of one bug or commit.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Outcome {
    /// The names of its subject files.
    Written(Vec<PathBuf>),
    LeftOut {
        kind: String,
        reason: String,
    },
}

impl Outcome {
    pub fn written(files: &[PathBuf]) -> Self {
        Self::Written(files.iter().filter_map(|file| file.file_name()).map(PathBuf::from).collect())
    }
}

pub(super) struct ImportLog {
    folder: PathBuf,
    outcomes: BTreeMap<String, Outcome>,
}

const FILE: &str = "imported.json";

impl ImportLog {
    /// That of a folder of subjects, which need not exist yet.
    pub fn open(folder: &Path) -> Result<Self> {
        let file = folder.join(FILE);
        let read = || files::read_json(&file).map_err(|error| error.context("remove this file, to import all again"));
        Ok(Self { folder: folder.to_owned(), outcomes: file.exists().then(read).transpose()?.unwrap_or_default() })
    }

    /// `None` also if one of its subject files has been removed.
    pub fn outcome(&self, key: &str) -> Option<&Outcome> {
        self.outcomes.get(key).filter(|outcome| self.files(outcome).iter().all(|file| file.exists()))
    }

    pub fn files(&self, outcome: &Outcome) -> Vec<PathBuf> {
        match outcome {
            Outcome::Written(names) => names.iter().map(|name| self.folder.join(name)).collect(),
            Outcome::LeftOut { .. } => Vec::new(),
        }
    }

    pub fn note(&mut self, key: String, outcome: Outcome) -> Result<()> {
        self.outcomes.insert(key, outcome);
        std::fs::create_dir_all(&self.folder)?;
        let write =
            |file: &mut std::fs::File| Ok(serde_json::to_writer_pretty(std::io::BufWriter::new(file), &self.outcomes)?);
        files::place(&self.folder, &self.folder.join(FILE), Existing::Replace, write)
    }
}
