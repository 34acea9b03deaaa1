//! A tool whose files are all known by their checksums.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use subjects::{Coordinates, Name};

use super::builtin::Builtin;
use super::folder;
use super::mount::{Mount, MountPoint};
use super::python_environment::ToolWheels;
use super::variant::Variant;
use crate::cache::{Cache, InputFile};
use crate::java::jdk::Jdk;
use crate::language::{InLanguage, ReadySubject};
use crate::model::ToolModel;
use crate::python::wheels;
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
    /// What its tests need beside its `CLASSPATH` reply, relative to its folder.
    pub classpath: Vec<String>,
    /// The true names of those that are jars.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub jar_names: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub libraries: Option<PinnedLibraries>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<ToolModel>,
    /// Whether it is `replay`, with a stored suite for each run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_samples: bool,
    pub env: BTreeMap<String, String>,
    /// The JDK that it runs on, if not the subject's.
    pub jdk: Option<Jdk>,
    /// Where it also finds that JDK.
    pub jdk_at: Vec<MountPoint>,
    pub mounts: Vec<Mount>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<Variant>,
    /// By the release of Python, as in `3.12`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub wheels: BTreeMap<String, ToolWheels>,
}

/// The libraries that a tool names, and the jars that they gave. Those are among its files, and on its `classpath`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PinnedLibraries {
    pub coordinates: Vec<String>,
    jars: Vec<InputFile>,
}

impl PinnedLibraries {
    pub(super) fn of(named: &[Coordinates], jars: &[PathBuf]) -> Result<Option<Self>> {
        let pin = |jar: &PathBuf| {
            Ok(InputFile {
                name: jar.file_name().unwrap_or_default().display().to_string(),
                sha256: files::checksum(jar)?,
            })
        };
        let (coordinates, jars) =
            (named.iter().map(Coordinates::to_string).collect(), jars.iter().map(pin).collect::<Result<_>>()?);
        Ok((!named.is_empty()).then_some(Self { coordinates, jars }))
    }
}

impl FrozenTool {
    /// Names its home, which is the same for all variants.
    pub fn user(&self) -> &str {
        self.variant.as_ref().map_or(&self.name, |variant| &variant.of).as_str()
    }

    /// Its folder as a trial on this subject begins with it.
    pub fn folder(&self, cache: &Cache, subject: &Name) -> Result<PathBuf> {
        let Some(more) = self.subject_files.get(subject) else { return cache.unpacked(&self.files) };
        let layers: Vec<&InputFile> = [&self.files].into_iter().chain(more).collect();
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

    /// Has none for Java.
    pub fn wheels_for(&self, subject: &dyn ReadySubject) -> Option<&ToolWheels> {
        let InLanguage::Python(module) = subject.in_language() else { return None };
        self.wheels.get(&module.frozen.python.release_name())
    }

    /// The entries of the cache in which those wheels are installed.
    pub fn sites(&self, cache: &Cache, subject: &dyn ReadySubject) -> Result<Vec<PathBuf>> {
        let (InLanguage::Python(module), Some(own)) = (subject.in_language(), self.wheels_for(subject)) else {
            return Ok(Vec::new());
        };
        [&own.tool, &own.tests].iter().map(|set| wheels::install(cache, &module.frozen.python, set)).collect()
    }

    /// Where each lies on this machine, and where in the sandbox.
    pub fn unpacked_mounts(&self, cache: &Cache) -> Result<Vec<(PathBuf, String)>> {
        self.mounts.iter().map(|mount| mount.unpacked(cache)).collect()
    }

    pub fn inputs(&self) -> impl Iterator<Item = &InputFile> {
        let mounted = self.mounts.iter().map(|mount| &mount.files);
        [&self.files]
            .into_iter()
            .chain(self.subject_files.values().flatten())
            .chain(mounted)
            .chain(self.wheels.values().flat_map(|it| it.tool.iter().chain(&it.tests)))
    }
}
