//! A module whose files are all known by their checksums.

use std::io::Read;
use std::path::PathBuf;

use anyhow::Result;
use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use subjects::Name;

use crate::cache::InputFile;
use crate::python::interpreter::Python;
use crate::util::{encoding, files};

const MAX_SOURCE: u64 = 8 << 20;
/// PEP 263 allows it in either of the first two lines.
const ENCODING_DECLARATION: &str = r"\A(?:[ \t]*(?:#.*)?\r?\n)??[ \t]*#.*?coding[:=][ \t]*([-\w.]+)";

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
        let as_utf8 = String::from_utf8_lossy(&bytes);
        let declared =
            Regex::new(ENCODING_DECLARATION)?.captures(&as_utf8).map_or("utf-8".into(), |it| it[1].to_owned());
        Ok(Some(encoding::decode(&bytes, &declared).unwrap_or(as_utf8).replace("\r\n", "\n").replace('\r', "\n")))
    }
}
