//! What users type, in round files and as flags, that only some language understands. Each language reads its own.

use std::path::PathBuf;

use subjects::{Coordinates, JdkChoice, Name, PythonChoice, Requirement, SubjectLanguage};

use super::builtin::Builtin;
use crate::sandbox::MountPoint;

/// A key of a tool's entry, such as `.jar`, and what is wrong there.
pub type KeyProblem = (&'static str, String);

/// The choice of a round or a command, which a subject's own overrides.
#[derive(Clone, Default)]
pub struct RuntimeChoice {
    pub jdk: Option<JdkChoice>,
    pub python: Option<PythonChoice>,
}

impl RuntimeChoice {
    /// A key of a round file that is given, and is for another language. `jvm_args` is judged with each subject.
    pub fn foreign_key(&self, language: SubjectLanguage, has_foreign_jvm_args: bool) -> Option<KeyProblem> {
        let (key, of) = foreign(
            language,
            &[
                ("jdk", SubjectLanguage::Java, self.jdk.is_some()),
                ("jvm_args", SubjectLanguage::Java, has_foreign_jvm_args),
                ("python", SubjectLanguage::Python, self.python.is_some()),
            ],
        )?;
        Some((key, format!("`{key}` serves only {of}, and the subjects are in {language}; remove it")))
    }
}

/// What a language may know of any tool.
#[derive(Clone)]
pub struct ToolBasics {
    pub name: Name,
    pub builtin: Option<Builtin>,
    pub folder: Option<PathBuf>,
}

/// `docs/tools.md` explains each.
#[derive(Clone, Default)]
pub struct ToolKeys {
    pub jar: Option<PathBuf>,
    pub classpath: Vec<PathBuf>,
    pub libraries: Vec<Coordinates>,
    pub jdk: Option<JdkChoice>,
    pub jdk_at: Vec<MountPoint>,
    /// Whether its tests were written by EvoSuite, outside joust.
    pub evosuite: bool,
    pub requirements: Vec<Requirement>,
    pub test_requirements: Vec<Requirement>,
}

impl ToolKeys {
    /// A key that is given, and is for another language.
    pub fn foreign_key(&self, language: SubjectLanguage) -> Option<(&'static str, SubjectLanguage)> {
        foreign(
            language,
            &[
                (".jar", SubjectLanguage::Java, self.jar.is_some()),
                (".classpath", SubjectLanguage::Java, !self.classpath.is_empty()),
                (".libraries", SubjectLanguage::Java, !self.libraries.is_empty() || self.evosuite),
                (".jdk", SubjectLanguage::Java, self.jdk.is_some()),
                (".jdk_at", SubjectLanguage::Java, !self.jdk_at.is_empty()),
                (".requirements", SubjectLanguage::Python, !self.requirements.is_empty()),
                (".test_requirements", SubjectLanguage::Python, !self.test_requirements.is_empty()),
            ],
        )
    }
}

/// Each key comes with its language, and with whether it is given.
fn foreign(
    language: SubjectLanguage,
    keys: &[(&'static str, SubjectLanguage, bool)],
) -> Option<(&'static str, SubjectLanguage)> {
    keys.iter().find(|(_, of, is_given)| *is_given && *of != language).map(|&(key, of, _)| (key, of))
}

/// A release or a build that no subject file describes yet.
#[derive(Clone)]
pub struct Origin {
    /// The name of a release, or a path.
    pub from: String,
    /// Of classes that are built already.
    pub sources: Option<PathBuf>,
    /// What it needs.
    pub classpath: Vec<PathBuf>,
    pub requirements: Vec<Requirement>,
    pub runtime: RuntimeChoice,
}

#[derive(Clone, Debug, Default)]
pub struct BuildOptions {
    /// Maven's or Gradle's program, in place of the project's wrapper or the one on `PATH`.
    pub program: Option<PathBuf>,
    /// The JDK on which the build runs.
    pub jdk: Option<JdkChoice>,
    /// The Python that builds a project, and runs its tests.
    pub python: Option<PythonChoice>,
    /// What such a project needs, beside what it declares.
    pub requirements: Vec<Requirement>,
    /// Whether the project's tests are neither built nor kept.
    pub without_tests: bool,
    /// For the build tool.
    pub arguments: Vec<String>,
}
