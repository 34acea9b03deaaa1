//! A tool as the user describes it, and how it becomes a frozen one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use subjects::{JdkChoice, Name};

use super::builtin::Builtin;
use super::command::CommandLine;
use super::folder::{self, CopiedEntry, copy_classpath, true_names, write_runtool};
use super::frozen::FrozenTool;
use super::mount::{Mount, MountPoint};
use super::variant::Variant;
use crate::java::jdk;
use crate::sandbox::{Host, Isolation};
use crate::util::exit::refuse;
use crate::util::files::{self, Links};

/// Where a tool's `runtool` comes from.
#[derive(Clone)]
pub enum ToolKind {
    /// Its own folder.
    Wrapper,
    Command(CommandLine),
    Builtin(Builtin),
    /// Nowhere: its suites were made without joust.
    Absent,
}

/// A tool as the user describes it.
#[derive(Clone)]
pub struct ToolDescription {
    pub name: Name,
    pub kind: ToolKind,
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

impl ToolDescription {
    pub fn new(name: Name, kind: ToolKind) -> Self {
        let (classpath, env, jdk_at, mounts) = Default::default();
        Self { name, kind, folder: None, jar: None, classpath, env, jdk: None, jdk_at, mounts, variant: None }
    }

    pub fn builtin(&self) -> Option<Builtin> {
        if let ToolKind::Builtin(builtin) = self.kind { Some(builtin) } else { None }
    }

    pub fn freeze(&self, host: &Host) -> Result<FrozenTool> {
        if host.isolation() == Isolation::None && self.mounts.len() + self.jdk_at.len() > 0 {
            refuse!("{} has `mounts` or `jdk_at`, which need the sandbox; leave out --no-sandbox", self.name);
        }
        let scratch = host.cache.scratch()?;
        let (root, classpath) = match (&self.kind, &self.folder) {
            (ToolKind::Wrapper, Some(folder)) if self.classpath.is_empty() => (folder.as_path(), Vec::new()),
            _ => (scratch.path(), self.lay_out(host, scratch.path())?),
        };
        let files = host.cache.add_folder("tool.zip", root, Links::Keep, folder::is_part_of_tool)?;
        folder::check_fits(self.name.as_str(), &host.cache.path(&files), host.limits())?;
        Ok(FrozenTool {
            name: self.name.clone(),
            builtin: self.builtin(),
            files,
            jar_names: true_names(&classpath),
            classpath: classpath.into_iter().map(|(kept, _)| kept).collect(),
            env: self.env.clone(),
            jdk: self.jdk.as_ref().map(|jdk| jdk::choose(Some(jdk))).transpose()?,
            jdk_at: self.jdk_at.clone(),
            variant: self.variant.clone(),
            mounts: self
                .mounts
                .iter()
                .map(|(at, source)| Mount::freeze(&host.cache, at, source))
                .collect::<Result<_>>()?,
        })
    }

    /// Writes it as a wrapper's folder. Returns the entries that its tests need.
    fn lay_out(&self, host: &Host, root: &Path) -> Result<Vec<CopiedEntry>> {
        if let Some(folder) = &self.folder {
            files::copy_tree(folder, &if self.builtin().is_some() { root.join("tests") } else { root.to_owned() })?;
        }
        let mut classpath = copy_classpath(&self.classpath, root)?;
        match &self.kind {
            ToolKind::Command(line) => write_runtool(root, &line.script())?,
            ToolKind::Builtin(builtin) => classpath.extend(builtin.lay_out(host, self.jar.as_deref(), root)?),
            ToolKind::Wrapper | ToolKind::Absent => {}
        }
        Ok(classpath)
    }
}
