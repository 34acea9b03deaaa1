//! Writes subject files.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use subjects::Version;

use super::paths::version_paths;
use crate::util::files;

#[derive(Serialize)]
pub struct SubjectYaml {
    pub id: String,
    pub class: String,
    pub fixed: VersionYaml,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub buggy: Option<VersionYaml>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timezone: Option<&'static str>,
}

#[derive(Clone, Default, Serialize)]
pub struct VersionYaml {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maven: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sources: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classes: Option<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classpath: Vec<PathBuf>,
}

impl VersionYaml {
    pub fn of(version: &Version) -> Self {
        let paths = version_paths(version);
        Self {
            maven: if let Version::Maven { artifact, .. } = version { Some(artifact.to_string()) } else { None },
            sources: paths.sources.map(Path::to_owned),
            classes: paths.classes.map(Path::to_owned),
            classpath: paths.classpath.to_vec(),
        }
    }
}

impl SubjectYaml {
    /// `origin` becomes a comment at its top. Returns its path.
    pub fn write(&self, folder: &Path, origin: &str) -> Result<PathBuf> {
        let path = folder.join(format!("{}.yaml", self.id));
        files::write(&path, format!("# {origin}\n{}", serde_yaml::to_string(self)?))?;
        Ok(path)
    }
}
