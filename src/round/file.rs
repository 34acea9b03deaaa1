//! The round file, and all that can be checked without doing any work.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use scoring::Rules;
use serde::Deserialize;
use subjects::yaml::Document;
use subjects::{JdkChoice, Name, Subject, Version, catalogue};

use crate::exit::{BadInput, refuse};
use crate::generate::{Builtin, ToolSource, check_folder};
use crate::process::{Limits, is_visible};
use crate::subject::check_paths;
use crate::units::{Count, Seconds};

const DEFAULT_BUDGETS: [u64; 4] = [60, 120, 240, 480];
const DEFAULT_RUNS: u32 = 6;
const MAX_TRIALS: u64 = 1_000_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a round, with the keys tools and subjects")]
struct RoundFile {
    rules: Option<String>,
    budgets: Option<Vec<Seconds>>,
    runs: Option<Count>,
    jdk: Option<JdkChoice>,
    #[serde(default)]
    limits: Limits,
    tools: Vec<ToolLine>,
    subjects: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "{name: NAME, path: FOLDER} or {builtin: NAME}")]
struct ToolLine {
    name: Option<Name>,
    path: Option<PathBuf>,
    builtin: Option<Builtin>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    jdk: Option<JdkChoice>,
}

pub struct ToolEntry {
    pub name: Name,
    pub source: ToolSource,
    pub env: BTreeMap<String, String>,
    pub jdk: Option<JdkChoice>,
}

pub struct Round {
    pub document: Document,
    pub rules: Rules,
    /// Ascending.
    pub budgets: Vec<u64>,
    pub runs: u32,
    pub jdk: Option<JdkChoice>,
    pub limits: Limits,
    pub tools: Vec<ToolEntry>,
    pub subjects: Vec<Subject>,
}

impl Round {
    pub fn read(path: &Path) -> Result<Self> {
        let document = Document::read(path)?;
        let file: RoundFile = document.parse()?;
        let here = document.resolve("");
        let at = |key: &str, error| super::placed(error, |problem| document.error(key, problem));

        let rules = file
            .rules
            .map(|rules| find_rules(&rules.replace('\\', "/"), &here))
            .transpose()
            .map_err(|error| at("rules", error))?;
        let mut budgets =
            file.budgets.map_or(DEFAULT_BUDGETS.into(), |list| list.iter().map(|time| time.0).collect::<Vec<_>>());
        refuse_repeats(
            &document,
            "budgets",
            budgets.iter().map(|budget| format!("{budget} s")).zip(0..),
            "remove one",
        )?;
        budgets.sort_unstable();

        let tools: Vec<ToolEntry> = file
            .tools
            .into_iter()
            .enumerate()
            .map(|(index, line)| tool(&document, index, line))
            .collect::<Result<_>>()?;
        refuse_repeats(
            &document,
            "tools",
            tools.iter().map(|tool| tool.name.to_string()).zip(0..),
            "give each its own `name`",
        )?;

        let mut subjects = Vec::new();
        for (index, entry) in file.subjects.iter().enumerate() {
            let found = find_subjects(&entry.replace('\\', "/"), &here)
                .map_err(|error| at(&format!("subjects[{index}]"), error))?;
            subjects.extend(found.into_iter().map(|subject| (subject, index)));
        }
        let ids = subjects.iter().map(|(subject, index)| (subject.id.to_string(), *index));
        refuse_repeats(&document, "subjects", ids, "give each its own `id`")?;
        subjects.iter().try_for_each(|(subject, _)| check_paths(subject))?;

        let needed = tools.iter().find_map(|tool| tool.source.builtin()?.only_jdk());
        let round = Self {
            rules: rules.unwrap_or_default(),
            budgets,
            runs: file.runs.map_or(DEFAULT_RUNS, |runs| runs.0),
            jdk: file.jdk.map(|jdk| jdk.within(&document)).or(needed.map(JdkChoice::Release)),
            limits: file.limits,
            tools,
            subjects: subjects.into_iter().map(|(subject, _)| subject).collect(),
            document,
        };
        if round.trial_count() > MAX_TRIALS {
            let problem =
                format!("that makes {} trials, over the limit of {MAX_TRIALS}; split the round", round.trial_count());
            return Err(round.document.error("runs", problem).into());
        }
        for subject in &round.subjects {
            if let Some(JdkChoice::Release(release)) = subject.jdk.as_ref().or(round.jdk.as_ref()) {
                round.check_jdk(subject, *release)?;
            }
        }
        Ok(round)
    }

    pub fn trial_count(&self) -> u64 {
        (self.tools.len() * self.subjects.len() * self.budgets.len()) as u64 * u64::from(self.runs)
    }

    /// Refuses a JDK on which some tool's tests could only fail.
    pub fn check_jdk(&self, subject: &Subject, release: u32) -> Result<()> {
        for tool in &self.tools {
            if let Some(only) = tool.source.builtin().and_then(Builtin::only_jdk).filter(|&only| only != release) {
                let problem =
                    format!("{} and its tests run only on JDK {only}, not {release}; write `jdk: {only}`", tool.name);
                let error = if subject.jdk.is_some() {
                    subject.error("jdk", problem)
                } else {
                    self.document.error("jdk", problem)
                };
                return Err(error.into());
            }
        }
        Ok(())
    }

    /// A tool gets a copy of its whole folder, so nothing that it must not see may lie inside.
    pub fn check_secrets(&self, out: Option<&Path>) -> Result<()> {
        let mut secrets: Vec<(&Path, String)> =
            out.into_iter().map(|out| (out, "the results folder".to_owned())).collect();
        for subject in &self.subjects {
            if let Some(Version::Sources { sources: path, .. } | Version::Built { classes: path, .. }) = &subject.buggy
            {
                secrets.push((path, format!("the buggy version of {}", subject.id)));
            }
        }
        if let Some((path, what)) = secrets.iter().find(|(path, _)| is_visible(&real(path))) {
            refuse!("{what}, {}, lies under /usr, which every tool can read; move it", path.display());
        }
        let folders = self.tools.iter().enumerate().filter_map(|(index, tool)| match &tool.source {
            ToolSource::Folder(folder) => Some((index, tool, folder.as_path())),
            ToolSource::Builtin(_) => None,
        });
        secrets.extend(folders.clone().map(|(_, tool, folder)| (folder, format!("the tool {}", tool.name))));
        for (index, _, folder) in folders {
            let folder = real(folder);
            if let Some((_, what)) =
                secrets.iter().find(|(path, _)| real(path).parent().is_some_and(|above| above.starts_with(&folder)))
            {
                let problem =
                    format!("{what} lies inside this tool's folder, where the tool would see it; move one of them");
                return Err(self.document.error(&format!("tools[{index}].path"), problem).into());
            }
        }
        Ok(())
    }
}

/// A path without links, as far as it exists yet.
fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or(path.to_owned());
    let existing =
        path.ancestors().find_map(|above| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?)));
    existing.unwrap_or(path)
}

fn tool(document: &Document, index: usize, line: ToolLine) -> Result<ToolEntry> {
    let error = |key: &str, problem: &str| document.error(&format!("tools[{index}]{key}"), problem);
    let (source, usual_name) = match (line.path, line.builtin) {
        (Some(path), None) => {
            let folder = document.resolve(path);
            check_folder(&folder).map_err(|problem| error(".path", &problem))?;
            let name = real(&folder).file_name().unwrap_or_default().to_string_lossy().into_owned();
            (ToolSource::Folder(folder), name)
        }
        (None, Some(builtin)) => (ToolSource::Builtin(builtin), builtin.name().to_owned()),
        _ => return Err(error("", "give either `path` or `builtin`").into()),
    };
    if line.env.iter().any(|(name, value)| name.is_empty() || name.contains(['=', '\0']) || value.contains('\0')) {
        return Err(error(".env", "write each variable as NAME: value").into());
    }
    let name = line
        .name
        .map_or_else(|| usual_name.parse(), Ok)
        .map_err(|problem: String| error("", &format!("{problem}; set `name`")))?;
    Ok(ToolEntry { name, source, env: line.env, jdk: line.jdk.map(|jdk| jdk.within(document)) })
}

/// Also refuses an empty list. Letter case makes no difference: results may be copied to a disk where it makes none.
fn refuse_repeats(
    document: &Document,
    key: &str,
    items: impl Iterator<Item = (String, usize)>,
    remedy: &str,
) -> Result<()> {
    let mut seen = HashSet::new();
    for (name, index) in items {
        if !seen.insert(name.to_lowercase()) {
            return Err(document.error(&format!("{key}[{index}]"), format!("{name} is there twice; {remedy}")).into());
        }
    }
    if seen.is_empty() { Err(document.error(key, "the list is empty; add at least one").into()) } else { Ok(()) }
}

/// A built-in rule set, or a file relative to `base`.
pub fn find_rules(name: &str, base: &Path) -> Result<Rules> {
    match Rules::named(name.trim()) {
        Some(rules) => Ok(rules),
        None if base.join(name).is_file() => Ok(Document::read(&base.join(name))?.parse()?),
        None => refuse!("there are no rules {name:?}; choose {}, or name a YAML file", Rules::NAMES.join(" or ")),
    }
}

/// A subject file or JUGE list relative to `base`, or a bundled id.
pub fn find_subjects(name: &str, base: &Path) -> Result<Vec<Subject>> {
    let path = base.join(name);
    if path.is_file() {
        return Ok(subjects::read(&path)?);
    }
    let bundled = catalogue::find(name.trim()).map(|subject| vec![subject]);
    let problem = format!("{} is no file, and {name:?} is no bundled id (see `joust subjects list`)", path.display());
    Ok(bundled.ok_or(BadInput(problem))?)
}
