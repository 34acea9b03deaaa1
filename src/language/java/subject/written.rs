//! The keys that the subject files of one project have in common.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;
use subjects::TestSelection;

use crate::language::SubjectTemplate;

#[derive(Clone, Default, Serialize)]
pub struct SubjectYaml {
    pub fixed: VersionYaml,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub buggy: Option<VersionYaml>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<TestsYaml>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jdk: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub jvm_args: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timezone: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub parameter_names: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub jvm_per_class: bool,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workdir: Option<PathBuf>,
}

#[derive(Clone, Serialize)]
pub struct TestsYaml {
    pub sources: PathBuf,
    pub classes: PathBuf,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classpath: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workdir: Option<PathBuf>,
    #[serde(flatten)]
    pub selection: TestSelection,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_carried_over: Vec<String>,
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

impl SubjectYaml {
    pub fn template(&self) -> Result<Rc<SubjectTemplate>> {
        let versions = [&self.fixed].into_iter().chain(&self.buggy);
        let of_versions = versions.flat_map(|it| it.sources.iter().chain(&it.classes).chain(&it.classpath));
        let of_tests = self
            .tests
            .iter()
            .flat_map(|it| [&it.sources, &it.classes].into_iter().chain(&it.classpath).chain(&it.workdir));
        SubjectTemplate::new("class", self, of_versions.chain(of_tests).chain(&self.workdir).cloned().collect())
    }
}
