//! What a subject is, in any language.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Deserializer};

use crate::yaml::{Document, Error};
use crate::{Date, FixHunk, Name, Project};

/// One class or module under test, with its project.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Subject {
    /// Its name in results.
    pub id: Name,
    /// The binary name of the class under test, or the name of the module.
    pub class: String,
    /// Its versions, and all else that depends on its language.
    pub project: Project,
    /// The day on which the real fault was fixed.
    pub fixed_on: Option<Date>,
    /// For a bundled pair of releases that differ in more than that fix: its lines. Only those are buggy.
    pub fix_lines: Vec<FixHunk>,
    /// The name of that fault, if other subjects have it too. It then counts once.
    pub bug: Option<Name>,
    /// The file with the report of that fault. Only the task `reveal` shows it.
    pub issue: Option<PathBuf>,
    /// The address of that report.
    pub issue_url: Option<String>,
    /// Tests that pass on the fixed version, and fail on the buggy one.
    pub trigger: Option<Trigger>,
    /// The time zone of its tests, if not UTC.
    pub timezone: Option<String>,
    /// The variables that its tools and tests get. `{workdir}` stands for their working directory.
    pub env: BTreeMap<String, String>,
    /// The files that its tools and tests find in their working directory.
    pub workdir: Option<PathBuf>,
    pub(crate) document: Arc<Document>,
}

/// Where the tests are that reveal a subject's fault.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Trigger {
    /// A folder of tests. They may use what [`Subject::tests`] has.
    Folder(PathBuf),
    /// The text of `TriggerTest.java`, or for a module of `test_trigger.py`.
    Bundled(&'static str),
}

/// What can be asked of a project in any language.
pub trait ProjectDescription {
    /// Whether it has a version with a real fault.
    fn has_buggy_version(&self) -> bool;

    /// Where its fixed version comes from, in a few words.
    fn origin(&self) -> String;

    /// Every file and folder that it names.
    fn paths(&self) -> Vec<NamedPath<'_>>;

    /// Whether it has the tests that its developers wrote.
    fn has_own_tests(&self) -> bool {
        false
    }

    /// The settings with which its build runs those tests, and joust does not.
    fn not_carried_over(&self) -> &[String] {
        &[]
    }
}

/// A file or folder that a subject file names.
pub struct NamedPath<'a> {
    /// As in `fixed.classpath[0]`.
    pub key: String,
    /// Where it is.
    pub path: &'a Path,
    /// What it belongs to.
    pub role: PathRole,
    /// What must be there.
    pub kind: PathKind,
}

/// What a path belongs to, which decides who may see it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PathRole {
    /// The fixed version's own code.
    Fixed,
    /// What the fixed version depends on.
    FixedLibrary,
    /// The buggy version's own code.
    Buggy,
    /// The trigger, the report of the fault, or the project's own tests.
    Tests,
    /// What the buggy version or the tests depend on.
    OtherLibrary,
}

/// What must be at a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PathKind {
    /// A folder.
    Folder,
    /// A folder or a jar.
    FolderOrJar,
    /// A file, which whoever reads it checks.
    File,
}

impl Subject {
    pub(crate) fn new(id: Name, class: String, project: Project, document: Arc<Document>) -> Self {
        let (fixed_on, fix_lines, bug, issue, issue_url, trigger, timezone, env, workdir) = Default::default();
        Self {
            id,
            class,
            project,
            fixed_on,
            fix_lines,
            bug,
            issue,
            issue_url,
            trigger,
            timezone,
            env,
            workdir,
            document,
        }
    }

    /// Every file and folder that it names.
    pub fn paths(&self) -> Vec<NamedPath<'_>> {
        let mut paths = self.project.paths();
        if let Some(Trigger::Folder(path)) = &self.trigger {
            paths.push(NamedPath { key: "trigger".into(), path, role: PathRole::Tests, kind: PathKind::Folder });
        }
        if let Some(path) = &self.issue {
            paths.push(NamedPath { key: "issue".into(), path, role: PathRole::Tests, kind: PathKind::File });
        }
        if let Some(path) = &self.workdir {
            paths.push(NamedPath { key: "workdir".into(), path, role: PathRole::Fixed, kind: PathKind::Folder });
        }
        paths
    }

    /// An error that points at `key` in the file that describes this subject.
    pub fn error(&self, key: &str, problem: impl std::fmt::Display) -> Error {
        self.document.error(key, format_args!("subject {}: {problem}", self.id))
    }
}

pub(crate) fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// Whether joust decides on this variable itself, so that no subject can set it.
pub fn is_reserved_variable(name: &str) -> bool {
    let own = ["HOME", "USER", "PATH", "TZ", "JAVA_HOME", "JAVA_TOOL_OPTIONS", "LD_LIBRARY_PATH"];
    let of_python = ["PYTHONPATH", "PYTHONHOME", "PYTHONHASHSEED", "PYTEST_ADDOPTS", "PYTEST_PLUGINS"];
    own.contains(&name) || of_python.contains(&name) || name.starts_with("JOUST_")
}

pub(crate) fn check_env(document: &Document, env: &BTreeMap<String, String>) -> Result<(), Error> {
    for (name, value) in env {
        if name.is_empty() || name.contains(['=', '\0']) || value.contains('\0') {
            return Err(document.error("env", "write each variable as NAME: value"));
        } else if is_reserved_variable(name) {
            let remedy = if name == "TZ" { "use `timezone`" } else { "remove it" };
            return Err(document.error("env", format!("joust sets {name} itself; {remedy}")));
        }
    }
    Ok(())
}

/// `buggy` is `None` without that key, and otherwise says whether something follows it.
pub(crate) fn check_fault_keys(document: &Document, buggy: Option<bool>) -> Result<(), Error> {
    if buggy == Some(false) {
        return Err(document.error("buggy", "nothing follows it; name the buggy version, or remove the key"));
    }
    for key in ["fixed_on", "bug", "issue", "issue_url", "trigger"] {
        if document.has_key(key) && buggy.is_none() {
            return Err(document.error(key, format!("`{key}` is about a real fault; add `buggy`, or remove it")));
        }
    }
    Ok(())
}
