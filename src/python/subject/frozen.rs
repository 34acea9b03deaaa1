//! A module whose files are all known by their checksums.

use std::io::Read;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use subjects::Name;

use crate::cache::InputFile;
use crate::python::interpreter::Python;
use crate::util::files;

const MAX_SOURCE: u64 = 8 << 20;

/// This is what a results folder keeps of a subject in Python.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrozenModule {
    pub id: Name,
    pub module: String,
    /// Its source, from the root of the packages.
    pub file: String,
    pub fixed: ModuleRelease,
    /// Laid over the fixed version. Of a wheel, only the module's own file is.
    pub buggy: Option<ModuleRelease>,
    pub python: Python,
    pub timezone: String,
    /// The wheels of pytest and coverage.py.
    pub toolchain: Vec<InputFile>,
    /// The wheels of cosmic-ray.
    pub mutator: Vec<InputFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModuleRelease {
    /// As `name==version`, if `files` is a wheel. Otherwise it is a folder of sources.
    pub pypi: Option<String>,
    pub files: InputFile,
    /// The wheels that it depends on.
    pub requirements: Vec<InputFile>,
}

impl FrozenModule {
    pub fn inputs(&self) -> impl Iterator<Item = &InputFile> {
        let releases = [&self.fixed].into_iter().chain(&self.buggy);
        releases
            .flat_map(|it| [&it.files].into_iter().chain(&it.requirements))
            .chain(&self.toolchain)
            .chain(&self.mutator)
    }

    /// The module's text, with `\n` for each line end, if it is there. `input` says where an input is.
    pub fn source(&self, input: impl Fn(&InputFile) -> PathBuf) -> Result<Option<String>> {
        let Some(archive) = Some(input(&self.fixed.files)).filter(|file| file.exists()) else { return Ok(None) };
        let mut bytes = Vec::new();
        files::open_zip(&archive)?.by_name(&self.file)?.take(MAX_SOURCE).read_to_end(&mut bytes)?;
        Ok(Some(String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n")))
    }
}
