//! The entries under `tools` in a round file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use subjects::yaml::Document;
use subjects::{JdkChoice, Name, Subject};
use tracing::warn;

use super::sweep::SweepEntry;
use crate::tool::checks::{self, KeyProblem};
use crate::tool::{Builtin, CommandLine, MountPoint, ToolDescription, ToolKind};
use crate::util::files;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "{name: NAME, path: FOLDER}, {name: NAME, command: LINE} or {builtin: NAME}")]
pub struct ToolEntry {
    name: Option<Name>,
    #[serde(alias = "tests")]
    path: Option<PathBuf>,
    command: Option<CommandLine>,
    builtin: Option<Builtin>,
    jar: Option<PathBuf>,
    #[serde(default)]
    classpath: Vec<PathBuf>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    jdk: Option<JdkChoice>,
    #[serde(default)]
    jdk_at: Vec<MountPoint>,
    #[serde(default)]
    mounts: BTreeMap<MountPoint, PathBuf>,
    sweep: Option<SweepEntry>,
}

impl ToolEntry {
    /// One tool, or the variants of its sweep.
    pub fn describe(self, document: &Document, index: usize, subjects: &[Subject]) -> Result<Vec<ToolDescription>> {
        let error = |(key, problem): KeyProblem| document.error(&format!("tools[{index}]{key}"), problem);
        let folder = self.path.map(|path| document.resolve(path));
        let own_name =
            folder.as_ref().map(|folder| files::real(folder).file_name().unwrap_or_default().display().to_string());
        let (kind, usual_name) = match (self.builtin, self.command, own_name) {
            (Some(builtin), None, _) => (ToolKind::Builtin(builtin), Some(builtin.name().to_owned())),
            (None, Some(line), name) => (ToolKind::Command(line), name),
            (None, None, name @ Some(_)) => (ToolKind::Wrapper, name),
            _ => return Err(error(("", "give either `path`, `command` or `builtin`".into())).into()),
        };
        let name = self.name.map_or_else(|| usual_name.ok_or("it has no name")?.parse(), Ok);
        let mut tool = ToolDescription {
            folder,
            jar: self.jar.map(|jar| document.resolve(jar)),
            classpath: self.classpath.into_iter().map(|entry| document.resolve(entry)).collect(),
            env: self.env,
            jdk: self.jdk.map(|jdk| jdk.within(document)),
            jdk_at: self.jdk_at,
            mounts: self.mounts.into_iter().map(|(at, host)| (at, document.resolve(host))).collect(),
            ..ToolDescription::new(name.map_err(|problem: String| error(("", format!("{problem}; set `name`"))))?, kind)
        };
        checks::check(&tool).map_err(error)?;
        if let (Some(Builtin::Replay), Some(folder)) = (tool.builtin(), &tool.folder) {
            let (found, lacking): (Vec<_>, Vec<_>) =
                subjects.iter().partition(|subject| folder.join(subject.id.as_str()).is_dir());
            if !found.is_empty() {
                tool.env.insert("JOUST_REPLAY".into(), "each".into());
                for subject in lacking {
                    warn!("{} has no folder {}, and so no tests for it", tool.name, subject.id);
                }
            }
        }
        let tools = self.sweep.map_or(Ok(vec![tool.clone()]), |sweep| sweep.expand(&tool)).map_err(error)?;
        checks::check_placeholders(&tools[0]).map_err(error)?;
        Ok(tools)
    }
}
