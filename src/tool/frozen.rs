//! A tool whose files are all known by their checksums.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use subjects::Name;

use super::agent::InstalledAgent;
use super::folder;
use super::mount::Mount;
use super::prompt::Prompt;
use super::variant::Variant;
use crate::cache::{Cache, InputFile};
use crate::language::{Builtin, FrozenSubject, ToolParts};
use crate::model::ToolModel;
use crate::sandbox::Host;
use crate::util::files;

/// A tool as a results folder keeps it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrozenTool {
    pub name: Name,
    pub builtin: Option<Builtin>,
    pub files: InputFile,
    /// What is laid over those files for the trials on a subject.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub subject_files: BTreeMap<Name, Vec<InputFile>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<ToolModel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<InstalledAgent>,
    /// An agent in a round always has one. Any other tool without one gets the usual prompt of the task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<Prompt>,
    /// Whether it is `replay`, with a stored suite for each run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_samples: bool,
    pub env: BTreeMap<String, String>,
    pub mounts: Vec<Mount>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<Variant>,
    #[serde(flatten)]
    pub parts: ToolParts,
}

impl FrozenTool {
    /// Names its home, which is the same for all variants.
    pub fn user(&self) -> &str {
        self.variant.as_ref().map_or(&self.name, |variant| &variant.of).as_str()
    }

    /// Its folder as a trial on this subject begins with it.
    pub fn folder(&self, cache: &Cache, subject: &dyn FrozenSubject) -> Result<PathBuf> {
        let more = self.subject_files.get(subject.id()).into_iter().flatten();
        let layers: Vec<&InputFile> = subject.world().workdir.iter().chain([&self.files]).chain(more).collect();
        if let [own] = layers[..] {
            return cache.unpacked(own);
        }
        cache.entry("unpacked", &files::fingerprint(&layers), |folder| {
            layers.iter().try_for_each(|layer| files::link_tree(&cache.unpacked(layer)?, folder))
        })
    }

    /// Refuses a tool whose home cannot hold its folder.
    pub fn check_fits(&self, host: &Host) -> Result<()> {
        [&Vec::new()].into_iter().chain(self.subject_files.values()).try_for_each(|more| {
            let packed = [&self.files].into_iter().chain(more).map(|layer| host.cache.path(layer));
            folder::check_fits(self.name.as_str(), packed, host.limits())
        })
    }

    /// Tells the user of anything that it gets without having asked for it.
    pub fn announce(&self, cache: &Cache) -> Result<()> {
        cache.unpacked(&self.files).map(|folder| self.parts.announce(&self.name, &folder))
    }

    /// Where each lies on this machine, and where in the sandbox.
    pub fn unpacked_mounts(&self, cache: &Cache) -> Result<Vec<(PathBuf, String)>> {
        self.mounts.iter().map(|mount| mount.unpacked(cache)).collect()
    }

    pub fn inputs(&self) -> impl Iterator<Item = &InputFile> {
        let mounted = self.mounts.iter().map(|mount| &mount.files);
        [&self.files].into_iter().chain(self.subject_files.values().flatten()).chain(mounted).chain(self.parts.inputs())
    }
}
