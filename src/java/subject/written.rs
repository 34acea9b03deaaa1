//! Writes subject files.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use subjects::{Date, Version};

use super::paths::version_paths;
use crate::util::{files, text};

#[derive(Clone, Default, Serialize)]
pub struct SubjectYaml {
    pub id: String,
    pub class: String,
    pub fixed: VersionYaml,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub buggy: Option<VersionYaml>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fixed_on: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trigger: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<TestsYaml>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jdk: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub jvm_args: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timezone: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub parameter_names: bool,
}

#[derive(Clone, Serialize)]
pub struct TestsYaml {
    pub sources: PathBuf,
    pub classes: PathBuf,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classpath: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workdir: Option<PathBuf>,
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
    /// Every file and folder that it names.
    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let versions = [&self.fixed].into_iter().chain(&self.buggy);
        let of_versions = versions.flat_map(|it| it.sources.iter().chain(&it.classes).chain(&it.classpath));
        let of_tests = self
            .tests
            .iter()
            .flat_map(|it| [&it.sources, &it.classes].into_iter().chain(&it.classpath).chain(&it.workdir));
        of_versions.chain(of_tests).chain(&self.trigger)
    }

    pub(super) fn file_name(&self) -> String {
        format!("{}.yaml", self.id)
    }

    /// `origin` becomes a comment at its top. Returns its path.
    pub fn write(&self, folder: &Path, origin: &str) -> Result<PathBuf> {
        let path = folder.join(self.file_name());
        files::write(&path, format!("# {}\n{}", text::escape_line(origin), serde_yaml::to_string(self)?))?;
        Ok(path)
    }
}
