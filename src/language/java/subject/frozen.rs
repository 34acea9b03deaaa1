//! A subject whose files are all known by their checksums.

use serde::{Deserialize, Serialize};
use subjects::Name;

use crate::cache::InputFile;
use crate::language::SubjectWorld;
use crate::language::java::jdk::Jdk;

/// This is what a results folder keeps of a subject.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrozenClass {
    pub id: Name,
    pub class: String,
    pub sources: Option<InputFile>,
    pub fixed: SubjectBuild,
    /// Laid over the fixed version.
    pub buggy: Option<SubjectBuild>,
    pub jdk: Jdk,
    pub jvm_args: Vec<String>,
    pub timezone: String,
    /// Whether its tests are compiled with `-parameters`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub parameter_names: bool,
    /// Whether each test class gets a JVM of its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub jvm_per_class: bool,
    #[serde(flatten)]
    pub world: SubjectWorld,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SubjectBuild {
    /// The coordinates, if it is a Maven release.
    pub maven: Option<String>,
    pub classes: InputFile,
    pub classpath: Vec<InputFile>,
    /// Whether it stands for a jar, although joust has packed it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_jar: bool,
}

impl SubjectBuild {
    /// One that is no release.
    pub fn new(classes: InputFile, classpath: Vec<InputFile>) -> Self {
        Self { maven: None, classes, classpath, is_jar: false }
    }
}

/// Whether a file, named from the class path's root, has a name that the class under test or one nested in it could have.
pub fn is_under_test(class: &str, file: &str) -> bool {
    let rest = file.strip_suffix(".class").and_then(|name| name.strip_prefix(&class.replace('.', "/")));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
}
