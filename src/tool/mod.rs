//! Takes a tool from its description to files that are frozen by checksum.

mod builtin;
mod command;
mod folder;
mod mount;
mod variant;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use subjects::{JdkChoice, Name};

pub use builtin::{Builtin, evosuite_runtime};
pub use command::CommandLine;
pub use folder::{check_folder, check_links, move_virtualenvs};
pub use mount::{Mount, MountPoint, missing_jdk_homes};
pub use variant::{Parameter, Variant};

use crate::cache::{Cache, Input};
use crate::exit::refuse;
use crate::files::{self, Links};
use crate::java::Jdk;
use crate::process::Isolation;
use crate::site::Site;

/// A tool as a results folder keeps it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub name: Name,
    pub builtin: Option<Builtin>,
    pub files: Input,
    /// What its tests need beside its `CLASSPATH` reply, relative to its folder.
    pub classpath: Vec<String>,
    /// The true names of those that are jars.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub jar_names: BTreeMap<String, String>,
    pub env: BTreeMap<String, String>,
    /// The JDK that it runs on, if not the subject's.
    pub jdk: Option<Jdk>,
    /// Where it also finds that JDK.
    pub jdk_at: Vec<MountPoint>,
    pub mounts: Vec<Mount>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<Variant>,
}

impl Tool {
    /// Names its home, which is the same for all variants.
    pub fn user(&self) -> &str {
        self.variant.as_ref().map_or(&self.name, |variant| &variant.of).as_str()
    }

    /// Where each lies on this machine, and where in the sandbox.
    pub fn unpacked_mounts(&self, cache: &Cache) -> Result<Vec<(PathBuf, String)>> {
        self.mounts.iter().map(|mount| mount.unpacked(cache)).collect()
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        [&self.files].into_iter().chain(self.mounts.iter().map(|mount| &mount.files))
    }
}

/// Where a tool's `runtool` comes from.
#[derive(Clone)]
pub enum Kind {
    /// Its own folder.
    Wrapper,
    Command(CommandLine),
    Builtin(Builtin),
    /// Nowhere: its suites were made without joust.
    Absent,
}

/// A tool as the user describes it.
#[derive(Clone)]
pub struct Description {
    pub name: Name,
    pub kind: Kind,
    /// Its own files, or for `replay` the tests.
    pub folder: Option<PathBuf>,
    /// Of a built-in tool that joust cannot fetch.
    pub jar: Option<PathBuf>,
    pub classpath: Vec<PathBuf>,
    pub env: BTreeMap<String, String>,
    pub jdk: Option<JdkChoice>,
    pub jdk_at: Vec<MountPoint>,
    pub mounts: BTreeMap<MountPoint, PathBuf>,
    pub variant: Option<Variant>,
}

impl Description {
    pub fn new(name: Name, kind: Kind) -> Self {
        let (classpath, env, jdk_at, mounts) = Default::default();
        Self { name, kind, folder: None, jar: None, classpath, env, jdk: None, jdk_at, mounts, variant: None }
    }

    pub fn builtin(&self) -> Option<Builtin> {
        if let Kind::Builtin(builtin) = self.kind { Some(builtin) } else { None }
    }

    pub fn freeze(&self, site: &Site) -> Result<Tool> {
        if site.sandbox.isolation() == Isolation::None && self.mounts.len() + self.jdk_at.len() > 0 {
            refuse!("{} has `mounts` or `jdk_at`, which need the sandbox; leave out --no-sandbox", self.name);
        }
        let scratch = site.cache.scratch()?;
        let (root, classpath) = match (&self.kind, &self.folder) {
            (Kind::Wrapper, Some(folder)) if self.classpath.is_empty() => (folder.as_path(), Vec::new()),
            _ => (scratch.path(), self.lay_out(site, scratch.path())?),
        };
        let files = site.cache.add_folder("tool.zip", root, Links::Keep, folder::is_part_of_tool)?;
        folder::check_fits(self.name.as_str(), &site.cache.path(&files), site.limits())?;
        Ok(Tool {
            name: self.name.clone(),
            builtin: self.builtin(),
            files,
            jar_names: true_names(&classpath),
            classpath: classpath.into_iter().map(|(kept, _)| kept).collect(),
            env: self.env.clone(),
            jdk: self.jdk.as_ref().map(|jdk| site.jdks.choose(Some(jdk))).transpose()?,
            jdk_at: self.jdk_at.clone(),
            variant: self.variant.clone(),
            mounts: self.mounts.iter().map(|(at, host)| Mount::freeze(&site.cache, at, host)).collect::<Result<_>>()?,
        })
    }

    /// Writes it as a wrapper's folder. Returns the entries that its tests need.
    fn lay_out(&self, site: &Site, root: &Path) -> Result<Vec<Gathered>> {
        if let Some(folder) = &self.folder {
            files::copy_tree(folder, &if self.builtin().is_some() { root.join("tests") } else { root.to_owned() })?;
        }
        let mut classpath = gather_classpath(&self.classpath, root)?;
        match &self.kind {
            Kind::Command(line) => write_runtool(root, &line.script())?,
            Kind::Builtin(builtin) => classpath.extend(builtin.lay_out(site, self, root)?),
            Kind::Wrapper | Kind::Absent => {}
        }
        Ok(classpath)
    }
}

/// A class path entry's name in a tool's folder, and the name that it had.
pub type Gathered = (String, String);

pub fn true_names(classpath: &[Gathered]) -> BTreeMap<String, String> {
    classpath.iter().filter(|(kept, _)| kept.ends_with(".jar")).cloned().collect()
}

/// Copies jars and folders into a tool's folder.
pub fn gather_classpath(entries: &[PathBuf], root: &Path) -> Result<Vec<Gathered>> {
    let copy = |(index, entry): (usize, &PathBuf)| {
        let name = format!(".classpath-{index}{}", if entry.is_dir() { "" } else { ".jar" });
        if entry.is_dir() {
            files::copy_tree(entry, &root.join(&name))?;
        } else {
            fs::copy(entry, root.join(&name)).with_context(|| files::cannot("copy", entry))?;
        }
        Ok((name, entry.file_name().unwrap_or_default().to_string_lossy().into_owned()))
    };
    entries.iter().enumerate().map(copy).collect()
}

fn write_runtool(root: &Path, script: &str) -> Result<()> {
    files::write(&root.join("runtool-protocol.sh"), include_str!("../../tools/runtool-protocol.sh"))?;
    files::remove(&root.join("runtool"))?;
    files::write_program(&root.join("runtool"), script)
}
