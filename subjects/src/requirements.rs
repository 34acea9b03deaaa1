//! What is to be installed from a Python package index.

use std::fmt;
use std::fs;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};
use serde_untagged::UntaggedEnumVisitor;

use crate::yaml::{Document, Error};

/// A project with its versions, as in `attrs>=23`. It is never an option, a path or an address, so pip runs no code for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Requirement(String);

crate::deserialize_by_parsing!(Requirement);

impl Requirement {
    /// As pip takes it.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The project's name, as it is written.
    pub fn project(&self) -> &str {
        self.0.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next().unwrap_or_default()
    }

    /// Whether it names exactly one version.
    pub fn is_pinned(&self) -> bool {
        self.0.contains("==") && !self.0.contains(['*', ',', '<', '>', ';'])
    }
}

impl FromStr for Requirement {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let requirement = Self(text.trim().to_owned());
        let (project, rest) = requirement.0.split_at(requirement.project().len());
        let is_file = [".whl", ".zip", ".gz", ".txt"].iter().any(|end| project.ends_with(end));
        let is_plain = rest.chars().all(|c| c.is_ascii_alphanumeric() || " \t-_.,;=<>!~*+[]()'\"".contains(c));
        let has_versions = rest.trim_start().chars().next().is_none_or(|c| "[(;=<>!~".contains(c));
        if project.starts_with(|c: char| c.is_ascii_alphanumeric())
            && !is_file
            && is_plain
            && has_versions
            && !rest.contains(" -")
        {
            return Ok(requirement);
        }
        Err(format!("{text:?} is no requirement; write a project of the package index, as in attrs or attrs==25.3.0"))
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The value of a key such as `requirements`: one entry or a list, each a requirement or a `.txt` file of them.
#[derive(Clone, Debug, Default)]
pub struct Requirements(Vec<String>);

impl<'de> Deserialize<'de> for Requirements {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting("a list of requirements, or a requirements.txt")
            .string(|entry| Ok(Self(vec![entry.to_owned()])))
            .seq(|entries| entries.deserialize().map(Self))
            .deserialize(deserializer)
    }
}

impl From<Vec<String>> for Requirements {
    fn from(entries: Vec<String>) -> Self {
        Self(entries)
    }
}

impl Requirements {
    /// Files are relative to `document`, and errors point at `key` there.
    pub fn read(&self, document: &Document, key: &str) -> Result<Vec<Requirement>, Error> {
        let of_entry = |entry: &String| {
            if !entry.to_lowercase().ends_with(".txt") {
                return Ok(vec![entry.parse()?]);
            }
            let file = document.resolve(entry);
            let bytes =
                fs::read(&file).map_err(|cause| format!("{}: {cause}; name a file that exists", file.display()))?;
            in_file(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|problem| format!("{}, {problem}", file.display()))
        };
        let all: Result<Vec<_>, String> = self.0.iter().map(of_entry).collect();
        Ok(all.map_err(|problem| document.error(key, problem))?.concat())
    }
}

fn in_file(text: &str) -> Result<Vec<Requirement>, String> {
    let lines =
        (1..).zip(text.lines()).map(|(number, line)| (number, line.split('#').next().unwrap_or_default().trim()));
    let parse = |(number, line): (u32, &str)| line.parse().map_err(|problem| format!("line {number}: {problem}"));
    lines.filter(|(_, line)| !line.is_empty()).map(parse).collect()
}
