//! What surrounds a subject, for every tool and all their tests alike.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use subjects::Subject;

use super::task::SubjectTask;
use crate::cache::{Cache, InputFile};
use crate::util::files::Links;
use crate::util::secrets::is_withheld;

/// In a variable or an argument, it stands for the working directory.
pub const WORKDIR: &str = "{workdir}";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SubjectWorld {
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    env: BTreeMap<String, String>,
    /// It lies beneath a tool's own folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workdir: Option<InputFile>,
    #[serde(default, skip_serializing_if = "SubjectTask::is_regression")]
    pub task: SubjectTask,
}

impl SubjectWorld {
    pub fn freeze(cache: &Cache, subject: &Subject) -> Result<Self> {
        let add = |root: &PathBuf| {
            let is_kept = |file: &Path| !file.iter().any(|part| part == ".git") && !is_withheld(root, file);
            cache.add_folder("workdir.zip", root, Links::Follow, is_kept)
        };
        let workdir = subject.workdir.as_ref().map(add).transpose()?;
        Ok(Self { env: subject.env.clone(), workdir, task: SubjectTask::Regression })
    }

    /// The working directory is the fixed version's, so it goes without anything that may be code.
    pub fn before_fix(&self, cache: &Cache) -> Result<Self> {
        const CODE: [&str; 9] = ["java", "class", "jar", "py", "pyc", "pyi", "whl", "patch", "diff"];
        let is_data = |file: &Path| file.extension().is_none_or(|end| CODE.iter().all(|code| end != *code));
        let workdir = self.folder(cache)?.map(|folder| cache.add_folder("workdir.zip", &folder, Links::Keep, is_data));
        Ok(Self { env: self.env.clone(), workdir: workdir.transpose()?, task: SubjectTask::Regression })
    }

    pub fn inputs(&self) -> impl Iterator<Item = &InputFile> {
        self.workdir.iter().chain(self.task.inputs())
    }

    /// `home` is the working directory in a sandbox.
    pub fn variables(&self, home: &str) -> Vec<(String, String)> {
        self.env.iter().map(|(name, value)| (name.clone(), value.replace(WORKDIR, home))).collect()
    }

    /// Whether a variable may lead a process to read the working directory as it starts.
    pub fn may_configure_start(&self) -> bool {
        self.env.values().any(|value| self.workdir.is_some() || value.contains(WORKDIR))
    }

    pub fn folder(&self, cache: &Cache) -> Result<Option<PathBuf>> {
        self.workdir.as_ref().map(|files| cache.unpacked(files)).transpose()
    }
}
