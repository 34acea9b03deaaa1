//! A tool's entry of a round file, as the flags of `joust check`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use subjects::{Coordinates, JdkChoice, Name};

use super::shared_args::{at_flag, requirements};
use crate::language::{Language, ToolKeys};
use crate::model::{Api, ModelService, ToolModel};
use crate::sandbox::MountPoint;
use crate::tool::{CommandLine, ToolDescription, ToolKind};
use crate::util::exit::BadInput;

#[derive(Args)]
pub struct ToolArgs {
    /// Names its home, /home/NAME [default: the folder's name]
    #[arg(long)]
    name: Option<Name>,
    /// Run this in place of `runtool`, with {class}, {classpath}, {sources}, {budget}, {seed}, {prompt} and {out} filled in
    #[arg(long, value_name = "LINE")]
    command: Option<CommandLine>,
    /// Jars and folders that its tests need, separated by colons
    #[arg(long, value_name = "PATHS", value_delimiter = ':')]
    classpath: Vec<PathBuf>,
    /// A library that its tests need, with what it depends on. Repeatable
    #[arg(long, value_name = "GROUP:ARTIFACT:VERSION")]
    library: Vec<Coordinates>,
    /// For Python: what the tool needs, as pip takes it, or a requirements.txt. Repeatable
    #[arg(long, value_name = "REQUIREMENT")]
    requirement: Vec<String>,
    /// Likewise, what its tests need
    #[arg(long, value_name = "REQUIREMENT")]
    test_requirement: Vec<String>,
    /// Give it this model, by the service's name for it
    #[arg(long, value_name = "NAME", requires = "model_url")]
    model: Option<String>,
    /// The API of that model's service: openai or anthropic
    #[arg(long, value_name = "API", requires = "model", default_value_t)]
    model_api: Api,
    /// The address of that service
    #[arg(long, value_name = "URL", requires = "model")]
    model_url: Option<String>,
    /// The environment variable that holds the service's key
    #[arg(long, value_name = "VARIABLE", requires = "model")]
    key_env: Option<String>,
    /// Show a file or folder of this machine, read-only. One path stands for both
    #[arg(long, value_name = "INSIDE=HERE", value_parser = mount)]
    mount: Vec<(MountPoint, PathBuf)>,
    /// The tool's own JDK, if not the tests'
    #[arg(long, value_name = "JDK")]
    tool_jdk: Option<JdkChoice>,
    /// Show that JDK at this path too
    #[arg(long, value_name = "PATH")]
    jdk_at: Vec<MountPoint>,
    /// Set an environment variable
    #[arg(long, value_name = "NAME=VALUE", value_parser = variable)]
    env: Vec<(String, String)>,
}

fn mount(text: &str) -> Result<(MountPoint, PathBuf), String> {
    let (inside, here) = text.split_once('=').unwrap_or((text, text));
    Ok((inside.parse()?, here.into()))
}

fn variable(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("write it as NAME=VALUE")
}

impl ToolArgs {
    pub fn describe(self, folder: &Path, language: &dyn Language) -> Result<ToolDescription> {
        let own = folder.file_name().and_then(|name| name.to_str()?.parse().ok());
        let name = self.name.or(own).map_or_else(|| "tool".parse(), Ok).map_err(anyhow::Error::msg)?;
        let model = self
            .model
            .zip(self.model_url)
            .map(|(model, url)| tool_model(model, self.model_api, &url, self.key_env))
            .transpose()?;
        let keys = ToolKeys {
            classpath: self.classpath,
            libraries: self.library,
            requirements: requirements("--requirement", &self.requirement)?,
            test_requirements: requirements("--test-requirement", &self.test_requirement)?,
            jdk: self.tool_jdk,
            jdk_at: self.jdk_at,
            ..ToolKeys::default()
        };
        let kind = self.command.map_or(ToolKind::Wrapper, ToolKind::Command);
        let tool = ToolDescription::new(name, kind, Some(folder.to_owned()), language, keys).map_err(at_flag)?;
        Ok(ToolDescription {
            model,
            env: self.env.into_iter().collect(),
            mounts: self.mount.into_iter().collect(),
            ..tool
        })
    }
}

/// These are not parsed by clap, whose errors repeat the value. That may be a key.
fn tool_model(model: String, api: Api, url: &str, key_env: Option<String>) -> Result<ToolModel> {
    let url = url.parse().map_err(|problem| BadInput(format!("--model-url: {problem}")))?;
    let key_env =
        key_env.map(|name| name.parse()).transpose().map_err(|problem| BadInput(format!("--key-env: {problem}")))?;
    let service =
        ModelService { api, url, model, embedding_model: None, key_env, price: None, timeout: None, allow: Vec::new() };
    Ok(ToolModel { name: "given".parse().map_err(anyhow::Error::msg)?, service, endpoint: None })
}
