//! A module whose files are all known by their checksums.

use serde::{Deserialize, Serialize};
use subjects::Name;

use crate::cache::InputFile;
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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModuleRelease {
    /// As `name==version`, if `files` is a wheel. Otherwise it is a folder of sources.
    pub pypi: Option<String>,
    pub files: InputFile,
    /// The wheels that it depends on.
    pub requirements: Vec<InputFile>,
}
