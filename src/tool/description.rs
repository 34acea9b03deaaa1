//! A tool as the user describes it, and how it becomes a frozen one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use subjects::Name;

use super::agent::{Agent, InstalledAgent};
use super::command::CommandLine;
use super::folder::{self, write_runtool};
use super::frozen::FrozenTool;
use super::mount::Mount;
use super::prompt::Prompt;
use super::variant::Variant;
use super::{llm, samples};
use crate::language::{Builtin, KeyProblem, LLM, Language, ToolBasics, ToolKeys, ToolSettings};
use crate::model::ToolModel;
use crate::sandbox::{Host, Isolation, MountPoint};
use crate::util::exit::{BadInput, refuse};
use crate::util::files::{self, Links};
use crate::util::secrets::is_withheld;

/// Where a tool's `runtool` comes from.
#[derive(Clone)]
pub enum ToolKind {
    /// Its own folder.
    Wrapper,
    Command(CommandLine),
    Builtin(Builtin),
    /// A built-in one too.
    Agent(Agent),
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
    pub model: Option<ToolModel>,
    pub prompt: Option<Prompt>,
    pub env: BTreeMap<String, String>,
    pub mounts: BTreeMap<MountPoint, PathBuf>,
    pub variant: Option<Variant>,
    /// For the language of its subjects.
    pub settings: ToolSettings,
}

impl From<Builtin> for ToolKind {
    fn from(builtin: Builtin) -> Self {
        if builtin.is_agent { Self::Agent(Agent::of(builtin)) } else { Self::Builtin(builtin) }
    }
}

impl ToolKind {
    pub fn agent(&self) -> Option<&Agent> {
        if let Self::Agent(agent) = self { Some(agent) } else { None }
    }

    fn builtin(&self) -> Option<Builtin> {
        if let Self::Builtin(builtin) = self { Some(*builtin) } else { None }
    }
}

impl ToolDescription {
    pub fn new(
        name: Name,
        kind: ToolKind,
        folder: Option<PathBuf>,
        language: &dyn Language,
        keys: ToolKeys,
    ) -> Result<Self, KeyProblem> {
        let basics = ToolBasics { name: name.clone(), builtin: kind.builtin(), folder: folder.clone() };
        let settings = keys.into_settings(language, basics)?;
        let (has_samples, test_classes, model, prompt, env, mounts, variant) = Default::default();
        Ok(Self { name, kind, folder, has_samples, test_classes, model, prompt, env, mounts, variant, settings })
    }

    /// A built-in tool with its usual name and settings.
    pub fn of_builtin(builtin: Builtin, language: &dyn Language) -> Result<Self> {
        let (name, kind) = (builtin.name.parse().map_err(BadInput)?, builtin.into());
        Ok(Self::new(name, kind, None, language, ToolKeys::default()).map_err(|(_, problem)| BadInput(problem))?)
    }

    pub fn builtin(&self) -> Option<Builtin> {
        self.kind.builtin()
    }

    /// [`ReadySubject::equip`](crate::language::ReadySubject::equip) then adds what it needs for each subject.
    pub fn freeze(&self, host: &Host) -> Result<FrozenTool> {
        if host.isolation() == Isolation::None && self.mounts.len() + self.settings.mount_points().len() > 0 {
            refuse!("{} has `mounts` or `jdk_at`, which need the sandbox; leave out --no-sandbox", self.name);
        }
        let agent = self.kind.agent();
        if host.isolation() == Isolation::None && agent.is_some() {
            refuse!("{} runs whatever its model says, so it needs the sandbox; leave out --no-sandbox", self.name);
        }
        let scratch = host.cache.scratch()?;
        let parts = self.settings.lay_out(host, scratch.path())?;
        let root = match (&self.kind, &self.folder) {
            (ToolKind::Wrapper, Some(folder)) if scratch.path().read_dir()?.next().is_none() => folder.as_path(),
            _ => self.lay_out(scratch.path()).map(|()| scratch.path())?,
        };
        let is_kept = |file: &Path| folder::is_part_of_tool(file) && !is_withheld(root, file);
        let tool = FrozenTool {
            name: self.name.clone(),
            builtin: self.builtin(),
            files: host.cache.add_folder("tool.zip", root, Links::Keep, is_kept)?,
            subject_files: BTreeMap::new(),
            model: self.model.clone(),
            agent: agent.map(|agent| InstalledAgent::fetch(&host.cache, &agent.package)).transpose()?,
            prompt: self.prompt.clone(),
            has_samples: self.has_samples,
            env: self.env.clone(),
            variant: self.variant.clone(),
            mounts: self
                .mounts
                .iter()
                .map(|(at, source)| Mount::freeze(&host.cache, at, source))
                .collect::<Result<_>>()?,
            parts,
        };
        tool.check_fits(host)?;
        Ok(tool)
    }

    /// Writes it as a wrapper's folder, beside what its language has put there.
    fn lay_out(&self, root: &Path) -> Result<()> {
        if let Some(folder) = &self.folder {
            let place = self.builtin().and_then(|builtin| builtin.folder).map_or("", |(place, _)| place);
            files::copy_tree(folder, &root.join(place))?;
        }
        if self.has_samples {
            samples::sort_out(root)?;
        }
        if self.builtin() == Some(LLM) {
            files::write(&root.join("loop.sha256"), llm::checksum())?;
        }
        match &self.kind {
            ToolKind::Command(line) => {
                write_runtool(root, &line.script(self.model.as_ref().map(|it| it.service.api).unwrap_or_default()))
            }
            ToolKind::Agent(agent) => {
                files::write(&root.join("agent.sh"), &agent.run)?;
                write_runtool(root, include_str!("../../tools/agent.sh"))
            }
            ToolKind::Builtin(builtin) => {
                let script =
                    if self.has_samples { include_str!("../../tools/replay-samples.sh") } else { builtin.script };
                std::fs::create_dir_all(root.join("lib"))?;
                write_runtool(root, &script.replace("SETTING", builtin.name))
            }
            ToolKind::Wrapper | ToolKind::Absent => Ok(()),
        }
    }
}
