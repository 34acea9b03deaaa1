//! What a subject is.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use crate::yaml::{Document, Error};
use crate::{Coordinates, Date, JdkChoice, Name, PythonChoice, Requirement};

/// The language of a subject, and of the tests for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SubjectLanguage {
    /// A class, with JUnit tests.
    #[default]
    Java,
    /// A module, with tests for pytest.
    Python,
}

crate::deserialize_by_parsing!(SubjectLanguage);

impl FromStr for SubjectLanguage {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = [Self::Java, Self::Python].into_iter().find(|it| it.to_string().eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| format!("there is no language {text:?}; choose java or python"))
    }
}

impl fmt::Display for SubjectLanguage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}

/// One class or module under test, with its project.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Subject {
    /// Its name in results.
    pub id: Name,
    /// The binary name of the class under test, or the name of the module.
    pub class: String,
    /// The version that tools see.
    pub fixed: Version,
    /// The version with the real fault.
    pub buggy: Option<Version>,
    /// The day on which the real fault was fixed.
    pub fixed_on: Option<Date>,
    /// Tests that pass on the fixed version, and fail on the buggy one.
    pub trigger: Option<Trigger>,
    /// The tests that its developers wrote.
    pub tests: Option<ProjectTests>,
    /// The JDK for its tests, if not the round's.
    pub jdk: Option<JdkChoice>,
    /// The Python for its tests, if not the round's.
    pub python: Option<PythonChoice>,
    /// More arguments for each JVM that runs it. `{jar:PATTERN}` stands for a jar of its class path.
    pub jvm_args: Vec<String>,
    /// The time zone of its tests, if not UTC.
    pub timezone: Option<String>,
    /// The encoding of its sources, if not UTF-8.
    pub encoding: Option<String>,
    /// Whether its tests are compiled with javac's `-parameters`.
    pub parameter_names: bool,
    /// Whether a JUGE list describes it.
    pub from_juge: bool,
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

/// A project's own tests, as its build left them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ProjectTests {
    /// The root of the sources of the test classes.
    pub sources: PathBuf,
    /// The folder of the compiled tests, with their helpers and resources.
    pub classes: PathBuf,
    /// The jars and folders that only the tests need.
    pub classpath: Vec<PathBuf>,
    /// The files that the tests expect in their working directory.
    pub workdir: Option<PathBuf>,
}

/// Where one version of a subject comes from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Version {
    /// Sources to compile.
    #[non_exhaustive]
    Sources {
        /// The root of the source tree.
        sources: PathBuf,
        /// Jars and folders that it depends on.
        classpath: Vec<PathBuf>,
    },
    /// Classes that are built already.
    #[non_exhaustive]
    Built {
        /// The root of the source tree, for tools that read it.
        sources: Option<PathBuf>,
        /// A folder or a jar.
        classes: PathBuf,
        /// Jars and folders that it depends on.
        classpath: Vec<PathBuf>,
    },
    /// A Maven release, with its sources jar and its dependencies.
    #[non_exhaustive]
    Maven {
        /// The release.
        artifact: Coordinates,
        /// Jars and folders to add to its dependencies.
        classpath: Vec<PathBuf>,
        /// Changes to what Maven would resolve.
        dependencies: Dependencies,
    },
    /// The fixed version's sources with a patch. Only for the buggy version.
    #[non_exhaustive]
    Patch {
        /// A diff.
        patch: PathBuf,
        /// Whether it leads from the buggy version to the fixed one.
        reverse: bool,
    },
    /// Python sources.
    #[non_exhaustive]
    PythonSources {
        /// The folder that holds the top package.
        sources: PathBuf,
        /// What they depend on.
        requirements: Vec<Requirement>,
    },
    /// A release on a Python package index, with its dependencies.
    #[non_exhaustive]
    PyPi {
        /// As `name==version`.
        release: Requirement,
        /// What to add to its dependencies.
        requirements: Vec<Requirement>,
        /// The checksum that its wheel must have.
        sha256: Option<String>,
    },
}

/// Changes to the dependencies of a Maven release.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dependencies {
    /// The releases to take of these libraries.
    pub pin: Vec<Coordinates>,
    /// The libraries to leave out, each as `group:artifact`.
    pub exclude: Vec<String>,
    /// The exact files, which leave Maven nothing to resolve.
    pub lock: Option<Lock>,
}

/// All files of a Maven release, by SHA-256.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lock {
    /// The checksum of its jar.
    pub jar: String,
    /// The checksum of its sources jar.
    pub sources: String,
    /// Its whole class path, in order, with the checksum of each jar.
    pub classpath: Vec<(Coordinates, String)>,
}

impl Version {
    /// Classes that are built already.
    pub fn built(classes: PathBuf, sources: Option<PathBuf>, classpath: Vec<PathBuf>) -> Self {
        Self::Built { sources, classes, classpath }
    }

    /// A Maven release with the dependencies that Maven resolves, and those of `classpath`.
    pub fn maven(artifact: Coordinates, classpath: Vec<PathBuf>) -> Self {
        Self::Maven { artifact, classpath, dependencies: Dependencies::default() }
    }

    /// A release on a Python package index, with the dependencies that pip resolves, and `requirements`.
    pub fn pypi(release: Requirement, requirements: Vec<Requirement>) -> Self {
        Self::PyPi { release, requirements, sha256: None }
    }

    /// Python sources, with what they depend on.
    pub fn python_sources(sources: PathBuf, requirements: Vec<Requirement>) -> Self {
        Self::PythonSources { sources, requirements }
    }
}

impl Subject {
    /// A subject that no file describes. Its errors name `origin` in place of a file.
    pub fn without_file(id: &str, class: &str, fixed: Version, origin: &str) -> Result<Self, Error> {
        let document = Document::new(origin, "");
        let id = id.parse().map_err(|problem| document.error("id", problem))?;
        check_class_name(class).map_err(|problem| document.error("class", problem))?;
        Ok(Self::new(id, class.to_owned(), fixed, Arc::new(document)))
    }

    pub(crate) fn new(id: Name, class: String, fixed: Version, document: Arc<Document>) -> Self {
        Self {
            id,
            class,
            fixed,
            buggy: None,
            fixed_on: None,
            trigger: None,
            tests: None,
            jdk: None,
            python: None,
            jvm_args: Vec::new(),
            timezone: None,
            encoding: None,
            parameter_names: false,
            from_juge: false,
            document,
        }
    }

    /// It follows from its fixed version.
    pub fn language(&self) -> SubjectLanguage {
        match self.fixed {
            Version::PythonSources { .. } | Version::PyPi { .. } => SubjectLanguage::Python,
            _ => SubjectLanguage::Java,
        }
    }

    /// An error that points at `key` in the file that describes this subject.
    pub fn error(&self, key: &str, problem: impl std::fmt::Display) -> Error {
        self.document.error(key, format_args!("subject {}: {problem}", self.id))
    }
}

/// Refuses what cannot be the binary name of a class.
pub(crate) fn check_class_name(name: &str) -> Result<(), String> {
    let identifier = |part: &str| {
        !part.is_empty()
            && !part.starts_with(|c: char| c.is_ascii_digit())
            && part.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$')
    };
    if name.split('.').all(identifier) && !name.ends_with(".class") {
        return Ok(());
    }
    Err(format!("{name:?} is not a class name; write it with its package, as in demo.Account"))
}

/// The index of the first of some arguments that no JVM would take, and what is wrong with it.
pub fn check_jvm_args(arguments: &[String]) -> Result<(), (usize, &'static str)> {
    match arguments.iter().position(|argument| !argument.starts_with('-')) {
        Some(index) => Err((index, "each argument starts with a dash; write one with a value as --add-opens=VALUE")),
        None => Ok(()),
    }
}
