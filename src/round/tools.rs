//! The entries under `tools` in a round file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use subjects::yaml::Document;
use subjects::{JdkChoice, Name, Subject};

use super::sweep::Sweep;
use crate::tool::{Builtin, CommandLine, Description, Kind, MountPoint, check_folder, check_links};
use crate::{console, files};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "{name: NAME, path: FOLDER}, {name: NAME, command: LINE} or {builtin: NAME}")]
pub struct ToolLine {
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
    sweep: Option<Sweep>,
}

impl ToolLine {
    /// One tool, or the variants of its sweep.
    pub fn describe(self, document: &Document, index: usize, subjects: &[Subject]) -> Result<Vec<Description>> {
        let error = |(key, problem): Problem| document.error(&format!("tools[{index}]{key}"), problem);
        let folder = self.path.map(|path| document.resolve(path));
        let own_name =
            folder.as_ref().map(|folder| files::real(folder).file_name().unwrap_or_default().display().to_string());
        let (kind, usual_name) = match (self.builtin, self.command, own_name) {
            (Some(builtin), None, _) => (Kind::Builtin(builtin), Some(builtin.name().to_owned())),
            (None, Some(line), name) => (Kind::Command(line), name),
            (None, None, name @ Some(_)) => (Kind::Wrapper, name),
            _ => return Err(error(("", "give either `path`, `command` or `builtin`".into())).into()),
        };
        let name = self.name.map_or_else(|| usual_name.ok_or("it has no name")?.parse(), Ok);
        let mut tool = Description {
            folder,
            jar: self.jar.map(|jar| document.resolve(jar)),
            classpath: self.classpath.into_iter().map(|entry| document.resolve(entry)).collect(),
            env: self.env,
            jdk: self.jdk.map(|jdk| jdk.within(document)),
            jdk_at: self.jdk_at,
            mounts: self.mounts.into_iter().map(|(at, host)| (at, document.resolve(host))).collect(),
            ..Description::new(name.map_err(|problem: String| error(("", format!("{problem}; set `name`"))))?, kind)
        };
        check(&tool).map_err(error)?;
        if let (Some(Builtin::Replay), Some(folder)) = (tool.builtin(), &tool.folder) {
            let (found, lacking): (Vec<_>, Vec<_>) =
                subjects.iter().partition(|subject| folder.join(subject.id.as_str()).is_dir());
            if !found.is_empty() {
                tool.env.insert("JOUST_REPLAY".into(), "each".into());
                lacking.iter().for_each(|subject| {
                    console::warn(&format!("{} has no folder {}, and so no tests for it", tool.name, subject.id))
                });
            }
        }
        let tools = self.sweep.map_or(Ok(vec![tool.clone()]), |sweep| sweep.expand(&tool)).map_err(error)?;
        check_placeholders(&tools[0]).map_err(error)?;
        Ok(tools)
    }
}

/// The key to blame, and what is wrong there.
pub type Problem = (&'static str, String);

pub fn check_placeholders(tool: &Description) -> Result<(), Problem> {
    let Kind::Command(line) = &tool.kind else { return Ok(()) };
    let is_given = |name| tool.variant.as_ref().is_some_and(|variant| variant.parameters.contains_key(name));
    match line.parameters.iter().find(|name| !is_given(name)) {
        Some(name) => {
            Err((".command", format!("{{param.{name}}} has no values; list them under `sweep.grid` in a round file")))
        }
        None => Ok(()),
    }
}

pub fn check(tool: &Description) -> Result<(), Problem> {
    let mounts: Vec<&Path> = tool.mounts.keys().map(|at| Path::new(at.as_str())).collect();
    match (&tool.kind, &tool.folder) {
        (Kind::Wrapper, Some(folder)) => check_folder(folder, &mounts),
        (Kind::Builtin(Builtin::Replay), None) => Err("name the folder of tests that it enters".into()),
        (Kind::Builtin(Builtin::Replay) | Kind::Command(_), Some(folder)) if folder.is_dir() => {
            check_links(folder, &mounts)
        }
        (Kind::Builtin(Builtin::Replay) | Kind::Command(_), Some(folder)) => {
            Err(format!("{} is not a folder; name one that exists", folder.display()))
        }
        (_, Some(_)) => Err("this built-in tool takes no folder; remove `path`".into()),
        (_, None) => Ok(()),
    }
    .map_err(|problem| (".path", problem))?;

    match (tool.builtin().and_then(Builtin::jar), &tool.jar) {
        (None, Some(_)) => Err("only the built-in randoop and evosuite take a jar; remove `jar`".to_owned()),
        (Some((_, whence)), None) if tool.builtin() == Some(Builtin::Randoop) => {
            Err(format!("joust cannot fetch Randoop; get {whence}, and name it in `jar`"))
        }
        (Some((main, whence)), Some(jar)) => match files::open_zip(jar) {
            Ok(archive) if archive.index_for_name(main).is_some() => Ok(()),
            Ok(_) => Err(format!("{} lacks {main}; get {whence}", jar.display())),
            Err(error) => Err(format!("{error:#}; get {whence}")),
        },
        _ => Ok(()),
    }
    .map_err(|problem| (".jar", problem))?;

    let entries = tool.classpath.iter().map(|entry| (".classpath", entry));
    if let Some((key, path)) =
        entries.chain(tool.mounts.values().map(|host| (".mounts", host))).find(|(_, path)| !path.exists())
    {
        return Err((key, format!("{} is not there; name a file or folder that exists", path.display())));
    }
    let home = PathBuf::from(format!("/home/{}", tool.name));
    let mut points: Vec<&Path> =
        tool.mounts.keys().chain(&tool.jdk_at).map(|at| Path::new(at.as_str())).chain([home.as_path()]).collect();
    points.sort();
    if let Some([outer, inner]) = points.windows(2).find(|pair| pair[1].starts_with(pair[0])) {
        return Err((
            ".mounts",
            format!("{} lies within {}; put its files there instead", inner.display(), outer.display()),
        ));
    }
    if tool.env.iter().any(|(name, value)| name.is_empty() || name.contains(['=', '\0']) || value.contains('\0')) {
        return Err((".env", "write each variable as NAME: value".into()));
    }
    Ok(())
}
