//! A module's mutants, found once and shared by all its trials.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::frozen::FrozenModule;
use crate::assess::Mutant;
use crate::cache::Cache;
use crate::language::python::{own_code, wheels};
use crate::util::exit::refuse;
use crate::util::files;

/// The mutator's exit code for a module that cannot be parsed.
const UNFIT: i32 = 65;

/// `python/joust_runner/mutants.py` explains the fields.
#[derive(Deserialize)]
pub struct ModuleMutant {
    #[serde(flatten)]
    pub mutant: Mutant,
    pub statement: [u32; 2],
    pub acts_at_import: bool,
    edit: (usize, usize, String),
}

impl ModuleMutant {
    pub fn lines(&self) -> RangeInclusive<u32> {
        self.statement[0]..=self.statement[1]
    }
}

#[derive(Deserialize)]
pub struct ModuleMutants {
    #[serde(rename = "mutants")]
    pub list: Vec<ModuleMutant>,
    #[serde(skip)]
    pub folder: PathBuf,
}

impl ModuleMutants {
    /// `fixed` is the root of the fixed version.
    pub(super) fn make(cache: &Cache, subject: &FrozenModule, fixed: &Path) -> Result<Self> {
        let FrozenModule { module, file, python, mutator, .. } = subject;
        let source = fixed.join(file);
        let key = (module, files::checksum(&source)?, &python.platform, mutator, own_code::runner_checksum());
        let folder = cache.entry("mutants", &files::fingerprint(&key), |folder| {
            let sites = [wheels::install(cache, python, mutator)?];
            let said =
                own_code::run_reader(cache, python, "mutator", &sites, &[module.into(), source.into(), folder.into()])?;
            if said.code == Some(UNFIT) {
                refuse!(
                    "Python {} cannot compile {file}: {}; mend it, or choose another `python`",
                    python.version,
                    said.output.trim()
                );
            }
            ensure!(said.success, "cosmic-ray has failed on {module}\n{}", said.output);
            Ok(())
        })?;
        Ok(Self { folder: folder.clone(), ..files::read_json(&folder.join("mutants.json"))? })
    }

    /// The module's file with one mutant.
    pub fn source(&self, number: usize) -> Result<Vec<u8>> {
        let (mut source, (start, end, replacement)) =
            (files::read(&self.folder.join("original.py"))?, &self.list[number].edit);
        source.splice(*start..*end, hex::decode(replacement)?);
        Ok(source)
    }
}
