//! The project of a Java class.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Coordinates, JdkChoice, NamedPath, PathKind, PathRole, ProjectDescription};

/// The versions of a class, and how its tests run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JavaProject {
    /// The version that tools see.
    pub fixed: Version,
    /// The version with the real fault.
    pub buggy: Option<Version>,
    /// The tests that its developers wrote.
    pub tests: Option<ProjectTests>,
    /// The JDK for its tests, if not the round's.
    pub jdk: Option<JdkChoice>,
    /// More arguments for each JVM that runs it. `{jar:PATTERN}` stands for a jar of its class path.
    pub jvm_args: Vec<String>,
    /// The encoding of its sources, if not UTF-8.
    pub encoding: Option<String>,
    /// Whether its tests are compiled with javac's `-parameters`.
    pub parameter_names: bool,
    /// Whether each test class gets a JVM of its own.
    pub jvm_per_class: bool,
    /// Whether a JUGE list describes it.
    pub from_juge: bool,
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
    /// Which tests of those classes the build runs.
    pub selection: TestSelection,
    /// See [`ProjectDescription::not_carried_over`].
    pub not_carried_over: Vec<String>,
}

/// Which tests of a class run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct TestSelection {
    /// Expressions of JUnit 5's tags, JUnit 4's categories or TestNG's groups. If there are any, a test must fit one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub include_tags: Vec<String>,
    /// Likewise. A test must fit none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exclude_tags: Vec<String>,
    /// Patterns for `Class.method`, with the full or the simple name of the class.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exclude: Vec<String>,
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

impl JavaProject {
    pub(crate) fn new(fixed: Version) -> Self {
        let (buggy, tests, jdk, jvm_args, encoding, parameter_names, jvm_per_class, from_juge) = Default::default();
        Self { fixed, buggy, tests, jdk, jvm_args, encoding, parameter_names, jvm_per_class, from_juge }
    }
}

impl ProjectDescription for JavaProject {
    fn has_buggy_version(&self) -> bool {
        self.buggy.is_some()
    }

    fn origin(&self) -> String {
        match &self.fixed {
            Version::Maven { artifact, .. } => artifact.to_string(),
            Version::Sources { sources: path, .. }
            | Version::Built { classes: path, .. }
            | Version::Patch { patch: path, .. } => path.display().to_string(),
        }
    }

    fn paths(&self) -> Vec<NamedPath<'_>> {
        let mut paths = self.fixed.paths("fixed", PathRole::Fixed, PathRole::FixedLibrary);
        paths.extend(self.buggy.iter().flat_map(|it| it.paths("buggy", PathRole::Buggy, PathRole::OtherLibrary)));
        if let Some(ProjectTests { sources, classes, classpath, workdir, .. }) = &self.tests {
            let own = [("sources", Some(sources)), ("classes", Some(classes)), ("workdir", workdir.as_ref())];
            paths.extend(named("tests", own, PathRole::Tests, PathKind::Folder));
            paths.extend(libraries("tests", classpath, PathRole::OtherLibrary));
        }
        paths
    }

    fn has_own_tests(&self) -> bool {
        self.tests.is_some()
    }

    fn not_carried_over(&self) -> &[String] {
        self.tests.as_ref().map_or(&[], |tests| &tests.not_carried_over)
    }
}

impl Version {
    fn paths(&self, key: &str, role: PathRole, of_libraries: PathRole) -> Vec<NamedPath<'_>> {
        let (sources, classes, classpath) = match self {
            Self::Sources { sources, classpath } => (Some(sources), None, classpath),
            Self::Built { sources, classes, classpath } => (sources.as_ref(), Some(classes), classpath),
            Self::Maven { classpath, .. } => (None, None, classpath),
            Self::Patch { patch, .. } => return named(key, [("patch", Some(patch))], role, PathKind::File).collect(),
        };
        let own = named(key, [("sources", sources), ("classes", classes)], role, PathKind::FolderOrJar);
        own.chain(libraries(key, classpath, of_libraries)).collect()
    }
}

fn named<'a, const N: usize>(
    key: &str,
    paths: [(&str, Option<&'a PathBuf>); N],
    role: PathRole,
    kind: PathKind,
) -> impl Iterator<Item = NamedPath<'a>> {
    let describe = move |name, path: &'a Path| NamedPath { key: format!("{key}.{name}"), path, role, kind };
    paths.into_iter().filter_map(move |(name, path)| Some(describe(name, path?)))
}

fn libraries<'a>(key: &str, classpath: &'a [PathBuf], role: PathRole) -> impl Iterator<Item = NamedPath<'a>> {
    let kind = PathKind::FolderOrJar;
    (0..).zip(classpath).map(move |(index, path)| NamedPath {
        key: format!("{key}.classpath[{index}]"),
        path,
        role,
        kind,
    })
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
