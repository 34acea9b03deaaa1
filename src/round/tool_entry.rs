//! The entries under `tools` in a round file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use subjects::yaml::Document;
use subjects::{Coordinates, JdkChoice, Name, Requirements, SubjectLanguage};

use super::sweep::SweepEntry;
use crate::language::{Builtin, KeyProblem, Language, ToolKeys};
use crate::model::{ModelService, ToolModel};
use crate::sandbox::MountPoint;
use crate::tool::{Agent, AgentVersion, CommandLine, Prompt, ToolDescription, ToolKind, checks, keys};
use crate::util::files;
use crate::util::one_or_many::one_or_many;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "{name: NAME, path: FOLDER}, {name: NAME, command: LINE} or {builtin: NAME}")]
pub struct ToolEntry {
    name: Option<Name>,
    path: Option<PathBuf>,
    command: Option<CommandLine>,
    builtin: Option<Builtin>,
    agent: Option<Agent>,
    version: Option<AgentVersion>,
    prompt: Option<PathBuf>,
    jar: Option<PathBuf>,
    #[serde(default, deserialize_with = "one_or_many")]
    classpath: Vec<PathBuf>,
    #[serde(default, deserialize_with = "one_or_many")]
    libraries: Vec<Coordinates>,
    #[serde(default, deserialize_with = "one_or_many")]
    classes: Vec<String>,
    model: Option<Name>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    jdk: Option<JdkChoice>,
    #[serde(default)]
    jdk_at: Vec<MountPoint>,
    #[serde(default)]
    mounts: BTreeMap<MountPoint, PathBuf>,
    sweep: Option<SweepEntry>,
    language: Option<SubjectLanguage>,
    #[serde(default)]
    requirements: Requirements,
    #[serde(default)]
    test_requirements: Requirements,
}

impl ToolEntry {
    /// Whether its suites were made beforehand.
    pub fn is_stored(&self) -> bool {
        self.builtin.is_some_and(|builtin| builtin.is_stored)
    }

    /// One tool, or the variants of its sweep. `language` is that of the subjects, and `prompt` the round's.
    pub fn describe(
        self,
        document: &Document,
        index: usize,
        models: &BTreeMap<Name, ModelService>,
        language: &dyn Language,
        prompt: Option<&Prompt>,
    ) -> Result<Vec<ToolDescription>> {
        let error = |(key, problem): KeyProblem| document.error(&format!("tools[{index}]{key}"), problem);
        if let Some(own) = self.language.filter(|own| *own != language.name) {
            let problem = format!(
                "it writes tests for {own}, and the subjects are in {}; leave it out of this round",
                language.name
            );
            return Err(error((".language", problem)).into());
        }
        let folder = self.path.map(|path| document.resolve(path));
        let own_name =
            folder.as_ref().map(|folder| files::real(folder).file_name().unwrap_or_default().display().to_string());
        let (mut kind, usual_name) = match (self.builtin, self.command, self.agent, own_name) {
            (Some(builtin), None, None, _) => (builtin.into(), Some(builtin.name.to_owned())),
            (None, Some(line), None, name) => (ToolKind::Command(line), name),
            (None, None, Some(agent), name) => (ToolKind::Agent(agent), name),
            (None, None, None, name @ Some(_)) => (ToolKind::Wrapper, name),
            _ => return Err(error(("", "give either `path`, `command`, `builtin` or `agent`".into())).into()),
        };
        match (&mut kind, self.version) {
            (ToolKind::Agent(agent), Some(version)) => agent.package.version = version,
            (_, Some(_)) => return Err(error((".version", "only an agent has one; remove `version`".into())).into()),
            (_, None) => {}
        }
        let mut model = self.model.map(|name| find_model(name, models)).transpose().map_err(error)?;
        if let Some((agent, model)) = kind.agent().zip(model.as_mut()) {
            model.endpoint = Some(agent.endpoint_for(model).map_err(|problem| error((".model", problem)))?);
        }
        let own_prompt = self.prompt.map(|file| Prompt::read(&document.resolve(file))).transpose();
        let prompt = prompt.filter(|_| !matches!(kind, ToolKind::Builtin(_))).cloned();
        let name = self.name.map_or_else(|| usual_name.ok_or("it has no name")?.parse(), Ok);
        let name = name.map_err(|problem: String| error(("", format!("{problem}; set `name`"))))?;
        let keys = ToolKeys {
            jar: self.jar.map(|jar| document.resolve(jar)),
            classpath: self.classpath.into_iter().map(|entry| document.resolve(entry)).collect(),
            libraries: self.libraries,
            jdk: self.jdk.map(|jdk| jdk.within(document)),
            jdk_at: self.jdk_at,
            evosuite: false,
            requirements: self.requirements.read(document, &format!("tools[{index}].requirements"))?,
            test_requirements: self.test_requirements.read(document, &format!("tools[{index}].test_requirements"))?,
        };
        let tool = ToolDescription {
            test_classes: self.classes,
            model,
            prompt: own_prompt.map_err(|problem| error((".prompt", problem)))?.or(prompt),
            env: self.env,
            mounts: self.mounts.into_iter().map(|(at, host)| (at, document.resolve(host))).collect(),
            ..ToolDescription::new(name, kind, folder, language, keys).map_err(error)?
        };
        checks::check(&tool).map_err(error)?;
        keys::warn_of_keys(&tool);
        let tools = self.sweep.map_or(Ok(vec![tool.clone()]), |sweep| sweep.expand(&tool)).map_err(error)?;
        checks::check_placeholders(&tools[0]).map_err(error)?;
        Ok(tools)
    }
}

fn find_model(name: Name, models: &BTreeMap<Name, ModelService>) -> Result<ToolModel, KeyProblem> {
    let known: Vec<&str> = models.keys().map(Name::as_str).collect();
    let remedy =
        if known.is_empty() { "describe it there".into() } else { format!("choose from {}", known.join(", ")) };
    let service = models.get(&name).ok_or((".model", format!("there is no model {name} under `models`; {remedy}")))?;
    Ok(ToolModel { name, service: service.clone(), endpoint: None })
}
