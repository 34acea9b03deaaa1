//! A module whose files are all known by their checksums.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use subjects::Name;

use crate::cache::InputFile;
use crate::language::SubjectWorld;
use crate::language::python::interpreter::Python;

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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_tests: Option<OwnTestNeeds>,
    #[serde(flatten)]
    pub world: SubjectWorld,
}

/// What the project's own tests need, beside their files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnTestNeeds {
    /// Where the project has its packages.
    pub packages: PathBuf,
    pub requirements: Vec<InputFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModuleRelease {
    /// As `name==version`, if `files` is a wheel. Otherwise it is a folder of sources.
    pub pypi: Option<String>,
    pub files: InputFile,
    /// The wheels that it depends on.
    pub requirements: Vec<InputFile>,
}
