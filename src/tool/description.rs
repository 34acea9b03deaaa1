//! A tool as the user describes it, and how it becomes a frozen one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use subjects::{Coordinates, JdkChoice, Name, Requirement, SubjectLanguage};

use super::builtin::Builtin;
use super::command::CommandLine;
use super::folder::{self, CopiedEntry, copy_classpath, true_names, write_runtool};
use super::frozen::{FrozenTool, PinnedLibraries};
use super::mount::{Mount, MountPoint};
use super::python_environment::{ToolWheels, WantedWheels};
use super::samples;
use super::variant::Variant;
use crate::java::{jdk, maven};
use crate::language::{InLanguage, ReadySubject};
use crate::model::ToolModel;
use crate::sandbox::{Host, Isolation};
use crate::util::exit::refuse;
use crate::util::files::{self, Links};
use crate::util::secret_files::is_withheld;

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
    /// Whether those tests have a sample for each run.
    pub has_samples: bool,
    /// For `developers`, patterns of the test classes to enter.
    pub test_classes: Vec<String>,
    /// Of a built-in tool that joust cannot fetch.
    pub jar: Option<PathBuf>,
    pub classpath: Vec<PathBuf>,
    /// What its tests need from Maven.
    pub libraries: Vec<Coordinates>,
    pub model: Option<ToolModel>,
    pub env: BTreeMap<String, String>,
    pub jdk: Option<JdkChoice>,
    pub jdk_at: Vec<MountPoint>,
    pub mounts: BTreeMap<MountPoint, PathBuf>,
    pub variant: Option<Variant>,
    /// That of its subjects.
    pub language: SubjectLanguage,
    /// For Python: what it needs itself, and what its tests need.
    pub requirements: Vec<Requirement>,
    pub test_requirements: Vec<Requirement>,
}

impl ToolDescription {
    pub fn new(name: Name, kind: ToolKind) -> Self {
        let (folder, has_samples, jar, classpath, libraries, model, env, jdk, jdk_at, mounts) = Default::default();
        Self {
            name,
            kind,
            folder,
            has_samples,
            jar,
            classpath,
            libraries,
            model,
            env,
            jdk,
            jdk_at,
            mounts,
            test_classes: Vec::new(),
            variant: None,
            language: SubjectLanguage::Java,
            requirements: Vec::new(),
            test_requirements: Vec::new(),
        }
    }

    /// A built-in tool with its usual name and settings.
    pub fn of_builtin(builtin: Builtin) -> Self {
        let name = builtin.name().parse().expect("a built-in tool's name is valid");
        Self { language: builtin.language().unwrap_or_default(), ..Self::new(name, ToolKind::Builtin(builtin)) }
    }

    pub fn builtin(&self) -> Option<Builtin> {
        if let ToolKind::Builtin(builtin) = self.kind { Some(builtin) } else { None }
    }

    pub fn freeze(&self, host: &Host) -> Result<FrozenTool> {
        if host.isolation() == Isolation::None && self.mounts.len() + self.jdk_at.len() > 0 {
            refuse!("{} has `mounts` or `jdk_at`, which need the sandbox; leave out --no-sandbox", self.name);
        }
        let scratch = host.cache.scratch()?;
        let libraries = maven::libraries(&host.cache, &self.libraries)?;
        let entries = [&self.classpath[..], &libraries].concat();
        let (root, classpath) = match (&self.kind, &self.folder) {
            (ToolKind::Wrapper, Some(folder)) if entries.is_empty() => (folder.as_path(), Vec::new()),
            _ => (scratch.path(), self.lay_out(host, &entries, scratch.path())?),
        };
        let is_kept = |file: &Path| folder::is_part_of_tool(file) && !is_withheld(root, file);
        let files = host.cache.add_folder("tool.zip", root, Links::Keep, is_kept)?;
        let tool = FrozenTool {
            name: self.name.clone(),
            builtin: self.builtin(),
            files,
            subject_files: BTreeMap::new(),
            jar_names: true_names(&classpath),
            classpath: classpath.into_iter().map(|(kept, _)| kept).collect(),
            libraries: PinnedLibraries::of(&self.libraries, &libraries)?,
            model: self.model.clone(),
            has_samples: self.has_samples,
            env: self.env.clone(),
            jdk: self.jdk.as_ref().map(|jdk| jdk::choose(Some(jdk))).transpose()?,
            jdk_at: self.jdk_at.clone(),
            variant: self.variant.clone(),
            wheels: BTreeMap::new(),
            mounts: self
                .mounts
                .iter()
                .map(|(at, source)| Mount::freeze(&host.cache, at, source))
                .collect::<Result<_>>()?,
        };
        tool.check_fits(host)?;
        Ok(tool)
    }

    /// Gives the frozen tool its environment for the Python of this subject, if that is a module.
    pub fn add_wheels(&self, host: &Host, frozen: &mut FrozenTool, subject: &dyn ReadySubject) -> Result<()> {
        if let (InLanguage::Python(module), None) = (subject.in_language(), frozen.wheels_for(subject)) {
            let python = &module.frozen.python;
            let wanted = WantedWheels {
                builtin: self.builtin(),
                folder: self.folder.as_deref(),
                requirements: &self.requirements,
                test_requirements: &self.test_requirements,
            };
            frozen.wheels.insert(python.release_name(), ToolWheels::fetch(&host.cache, &wanted, python)?);
        }
        if let (InLanguage::Python(module), Some(own)) = (subject.in_language(), frozen.wheels_for(subject)) {
            own.warn_of_hidden(self.name.as_str(), &module.frozen.fixed.requirements);
        }
        Ok(())
    }

    /// Writes it as a wrapper's folder. Returns the entries that its tests need.
    fn lay_out(&self, host: &Host, entries: &[PathBuf], root: &Path) -> Result<Vec<CopiedEntry>> {
        if let Some(folder) = &self.folder {
            let place = self.builtin().map_or("", |it| if it == Builtin::Plugin2024 { "plugin" } else { "tests" });
            files::copy_tree(folder, &root.join(place))?;
        }
        if self.has_samples {
            samples::sort_out(root)?;
        }
        let mut classpath = copy_classpath(entries, root)?;
        match &self.kind {
            ToolKind::Command(line) => write_runtool(root, &line.script())?,
            ToolKind::Builtin(builtin) => {
                classpath.extend(builtin.lay_out(host, self.language, self.jar.as_deref(), root)?)
            }
            ToolKind::Wrapper | ToolKind::Absent => {}
        }
        Ok(classpath)
    }
}
