//! Subjects that are Python modules: their file, and the bundled ones.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use serde::Deserialize;

use crate::model::{check_env, check_fault_keys, present};
use crate::yaml::{Document, Error};
use crate::{
    Date, Name, NamedPath, PathKind, PathRole, Project, ProjectDescription, Requirement, Requirements, Subject, Trigger,
};

/// Their list, and their triggers.
pub(crate) static BUNDLED_MODULES: (&str, Dir) =
    (include_str!("../../catalogue/python.yaml"), include_dir!("$CARGO_MANIFEST_DIR/catalogue/python"));

/// The versions of a module, and how its tests run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PythonProject {
    /// The version that tools see.
    pub fixed: ModuleVersion,
    /// The version with the real fault.
    pub buggy: Option<ModuleVersion>,
    /// The Python for its tests, if not the round's.
    pub python: Option<PythonChoice>,
    /// The tests that its developers wrote.
    pub tests: Option<ModuleTests>,
}

/// A project's own tests.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModuleTests {
    /// The project's root, with the tests, their data and pytest's settings. It needs no module of the subject's.
    pub project: PathBuf,
    /// The folder in it where the project has its packages, such as `src`.
    pub packages: PathBuf,
    /// What the tests need.
    pub requirements: Vec<Requirement>,
    /// See [`ProjectDescription::not_carried_over`].
    pub not_carried_over: Vec<String>,
}

/// Where one version of a module comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum ModuleVersion {
    /// A folder.
    Sources {
        /// The folder that holds the top package.
        sources: PathBuf,
        /// What they depend on.
        requirements: Vec<Requirement>,
    },
    /// A release on a package index, with its dependencies.
    PyPi {
        /// As `name==version`.
        release: Requirement,
        /// What to add to its dependencies.
        requirements: Vec<Requirement>,
        /// The checksum that its wheel must have.
        sha256: Option<String>,
    },
}

impl ProjectDescription for PythonProject {
    fn has_buggy_version(&self) -> bool {
        self.buggy.is_some()
    }

    fn origin(&self) -> String {
        match &self.fixed {
            ModuleVersion::Sources { sources, .. } => sources.display().to_string(),
            ModuleVersion::PyPi { release, .. } => release.to_string(),
        }
    }

    fn paths(&self) -> Vec<NamedPath<'_>> {
        let versions = [("fixed", PathRole::Fixed, Some(&self.fixed)), ("buggy", PathRole::Buggy, self.buggy.as_ref())];
        let named = versions.into_iter().filter_map(|(key, role, version)| {
            let ModuleVersion::Sources { sources: path, .. } = version? else { return None };
            Some(NamedPath { key: format!("{key}.sources"), path, role, kind: PathKind::Folder })
        });
        let of_tests =
            |path| NamedPath { key: "tests.project".into(), path, role: PathRole::Tests, kind: PathKind::Folder };
        named.chain(self.tests.iter().map(|tests| of_tests(&tests.project))).collect()
    }

    fn has_own_tests(&self) -> bool {
        self.tests.is_some()
    }

    fn not_carried_over(&self) -> &[String] {
        self.tests.as_ref().map_or(&[], |tests| &tests.not_carried_over)
    }
}

/// A Python interpreter, by its release or by its path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PythonChoice {
    /// Any installed Python 3 with this minor number, such as 11.
    Release(u32),
    /// This program.
    Program(PathBuf),
}

crate::deserialize_by_parsing!(PythonChoice);

impl PythonChoice {
    /// The minor number of the oldest Python on which tests can be measured.
    pub const OLDEST: u32 = 10;

    /// Makes a path relative to the file that names it.
    pub fn within(self, document: &Document) -> Self {
        match self {
            Self::Program(program) => Self::Program(document.resolve(program)),
            release => release,
        }
    }
}

impl FromStr for PythonChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().trim_start_matches("python").strip_prefix("3.").map(str::parse) {
            Some(Ok(minor @ Self::OLDEST..)) => Ok(Self::Release(minor)),
            Some(Ok(minor)) => Err(format!("Python 3.{minor} is too old; tests run on 3.{} or later", Self::OLDEST)),
            _ if text.contains(['/', '\\']) => Ok(Self::Program(text.into())),
            _ => Err(format!("{text:?} is no Python; write a release such as 3.12, or the path of its program")),
        }
    }
}

impl fmt::Display for PythonChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Release(minor) => write!(f, "3.{minor}"),
            Self::Program(program) => program.display().fmt(f),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a subject, with the keys id, module and fixed")]
struct ModuleFile {
    id: Name,
    module: String,
    fixed: ModuleEntry,
    /// The inner `None` is a key with nothing after it.
    #[serde(default, deserialize_with = "present")]
    buggy: Option<Option<ModuleEntry>>,
    fixed_on: Option<Date>,
    bug: Option<Name>,
    issue: Option<PathBuf>,
    issue_url: Option<String>,
    trigger: Option<PathBuf>,
    tests: Option<TestsEntry>,
    python: Option<PythonChoice>,
    timezone: Option<String>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    workdir: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "{sources: FOLDER} or {pypi: \"name==version\"}")]
struct ModuleEntry {
    sources: Option<PathBuf>,
    pypi: Option<Requirement>,
    #[serde(default)]
    requirements: Requirements,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "{project: FOLDER, requirements: [...]}")]
struct TestsEntry {
    project: PathBuf,
    #[serde(default)]
    packages: PathBuf,
    #[serde(default)]
    requirements: Requirements,
    #[serde(default)]
    not_carried_over: Vec<String>,
}

pub(crate) fn subject(document: &Document) -> Result<Subject, Error> {
    let file: ModuleFile = document.parse()?;
    check_module_name(&file.module).map_err(|problem| document.error("module", problem))?;
    check_env(document, &file.env)?;
    check_fault_keys(document, file.buggy.as_ref().map(Option::is_some))?;
    let project = PythonProject {
        buggy: file.buggy.flatten().map(|entry| version(document, "buggy", entry)).transpose()?,
        fixed: version(document, "fixed", file.fixed)?,
        python: file.python.map(|python| python.within(document)),
        tests: file.tests.map(|entry| tests(document, entry)).transpose()?,
    };
    Ok(Subject {
        fixed_on: file.fixed_on,
        bug: file.bug,
        issue: file.issue.map(|file| document.resolve(file)),
        issue_url: file.issue_url,
        trigger: file.trigger.map(|folder| Trigger::Folder(document.resolve(folder))),
        timezone: file.timezone,
        env: file.env,
        workdir: file.workdir.map(|folder| document.resolve(folder)),
        ..Subject::new(file.id, file.module, Project::Python(project), Arc::new(document.clone()))
    })
}

fn tests(document: &Document, entry: TestsEntry) -> Result<ModuleTests, Error> {
    if entry.packages.is_absolute() || entry.packages.iter().any(|part| part == "..") {
        return Err(document.error("tests.packages", "name a folder within the project, such as src"));
    }
    Ok(ModuleTests {
        project: document.resolve(entry.project),
        packages: entry.packages,
        requirements: entry.requirements.read(document, "tests.requirements")?,
        not_carried_over: entry.not_carried_over,
    })
}

fn version(document: &Document, key: &str, entry: ModuleEntry) -> Result<ModuleVersion, Error> {
    let requirements = entry.requirements.read(document, &format!("{key}.requirements"))?;
    match (entry.sources, entry.pypi) {
        (Some(sources), None) => Ok(ModuleVersion::Sources { sources: document.resolve(sources), requirements }),
        (None, Some(release)) if release.is_pinned() => Ok(ModuleVersion::PyPi { release, requirements, sha256: None }),
        (None, Some(release)) => {
            let problem = format!("{release} is not one release; write it as {}==VERSION", release.project());
            Err(document.error(&format!("{key}.pypi"), problem))
        }
        _ => Err(document.error(key, "give either `sources` or `pypi`")),
    }
}

fn check_module_name(name: &str) -> Result<(), String> {
    let is_identifier = |part: &str| {
        part.starts_with(|c: char| !c.is_ascii_digit()) && part.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    if name.split('.').all(is_identifier) && !name.ends_with(".py") {
        return Ok(());
    }
    Err(format!("{name:?} is not a module's name; write it as `import` takes it, as in shop.fare"))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BundledModule {
    id: Name,
    module: String,
    /// Each release with the SHA-256 of its wheel.
    fixed: (Requirement, String),
    buggy: (Requirement, String),
    fixed_on: Date,
    #[serde(default)]
    fix_lines: Vec<crate::FixHunk>,
}

pub(crate) fn bundled() -> Vec<Subject> {
    let modules: Vec<BundledModule> = serde_yaml::from_str(BUNDLED_MODULES.0).expect("the bundled modules are valid");
    let document = Arc::new(Document::new("bundled modules", ""));
    let version = |(release, sha256)| ModuleVersion::PyPi { release, requirements: Vec::new(), sha256: Some(sha256) };
    let trigger = |id: &Name| BUNDLED_MODULES.1.get_file(format!("{id}/test_trigger.py"))?.contents_utf8();
    let project =
        |fixed, buggy| PythonProject { fixed: version(fixed), buggy: Some(version(buggy)), python: None, tests: None };
    let subject = |it: BundledModule| Subject {
        fixed_on: Some(it.fixed_on),
        fix_lines: it.fix_lines,
        trigger: trigger(&it.id).map(Trigger::Bundled),
        ..Subject::new(it.id, it.module, Project::Python(project(it.fixed, it.buggy)), Arc::clone(&document))
    };
    modules.into_iter().map(subject).collect()
}
