//! Writes subject files.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use crate::files;

#[derive(Serialize)]
pub struct SubjectFile {
    pub id: String,
    pub class: String,
    pub fixed: VersionEntry,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub buggy: Option<VersionEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timezone: Option<&'static str>,
}

#[derive(Clone, Default, Serialize)]
pub struct VersionEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maven: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sources: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classes: Option<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classpath: Vec<PathBuf>,
}

impl SubjectFile {
    /// `origin` becomes a comment at its top. Returns its path.
    pub fn write(&self, folder: &Path, origin: &str) -> Result<PathBuf> {
        let path = folder.join(format!("{}.yaml", self.id));
        files::write(&path, format!("# {origin}\n{}", serde_yaml::to_string(self)?))?;
        Ok(path)
    }
}
