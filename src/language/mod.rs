//! All that depends on the language of a subject.
//!
//! [`Language`] is what a language supplies. Each has a folder here, and no other layer can name its items. This file
//! is the one list of them: the enums below hold what each keeps of a subject, a tool and a lane.

mod answers;
mod before_fix;
mod builds;
mod builtin;
mod choice;
mod find;
mod fix_lines;
mod interface;
mod java;
mod keys;
pub mod names;
mod outline;
mod paths;
mod posing;
mod project_files;
mod python;
mod ready;
mod salvage;
mod subject_file;
mod subject_folder;
mod submission;
mod survey;
mod task;
mod test_choice;
mod unused_files;
mod world;

use std::fmt;
use std::ops::Deref;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use subjects::SubjectLanguage;

pub use builds::{ApiChange, Builds};
pub use builtin::{Builtin, DEVELOPERS, LLM, ModelNeed, REPLAY};
pub use find::{SubjectFinder, keep_fixed_between};
pub use interface::{FrozenParts, FrozenSubject, Language, LanguageFacts, ReadySubject, ToolNeeds};
pub use interface::{InBuggyVersion, ShownTool, SubjectView, TestSources};
/// Defects4J has only Java projects, so there is nothing to choose.
pub use java::defects4j::{Bug, BugRange, Defects4jInstallation};
pub use keys::{BuildOptions, KeyProblem, Origin, RuntimeChoice, ToolBasics, ToolKeys};
pub use outline::{MethodCall, SourceClass, SourceMethod, SourceOutline};
pub use paths::check_paths;
pub use posing::TaskChoice;
pub use ready::{freeze, lack_of_mutants, make_ready, prepare_each, prepare_for_scoring};
pub use subject_file::{FaultKeys, SubjectFile, SubjectTemplate};
pub use subject_folder::{SubjectFolder, SubjectFolderDraft};
pub use submission::{ClasspathEntry, Submission, SuiteOrigin, SuiteSize};
pub use survey::{ChangedPart, Comparison, FixCheckout, Survey, SurveyedUnit};
pub use task::{ExistingTests, SubjectTask};
pub use test_choice::TestChoice;
pub use world::SubjectWorld;

use crate::sandbox::{Host, WarmProcesses};

/// The language of a command that is told of none.
pub const USUAL: SubjectLanguage = SubjectLanguage::Java;

/// That of JUGE's results.
pub const OF_JUGE: SubjectLanguage = SubjectLanguage::Java;

pub fn of(language: SubjectLanguage) -> &'static dyn Language {
    match language {
        SubjectLanguage::Java => &java::Java,
        SubjectLanguage::Python => &python::PythonLanguage,
    }
}

pub fn all() -> impl Iterator<Item = &'static dyn Language> {
    SubjectLanguage::ALL.iter().map(|&language| of(language))
}

/// That of the project in a folder. The user's flags come before the build files.
pub fn of_project(folder: &Path, options: &BuildOptions) -> &'static dyn Language {
    let chosen = all().find(|language| language.is_chosen_by(options));
    chosen.or_else(|| all().find(|language| language.has_project_in(folder))).unwrap_or(of(USUAL))
}

/// What one lane keeps from one assessment to the next.
pub struct Workbench<'a> {
    pub host: &'a Host,
    pub warm: WarmProcesses,
    java: java::JavaLane<'a>,
}

impl<'a> Workbench<'a> {
    /// It starts no process until one is needed.
    pub fn new(host: &'a Host) -> Result<Self> {
        Ok(Self { host, warm: WarmProcesses::default(), java: java::JavaLane::new(host)? })
    }
}

/// What a results folder keeps of a subject.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "language", rename_all = "lowercase")]
pub enum StoredSubject {
    Java(java::FrozenClass),
    Python(python::FrozenModule),
}

impl StoredSubject {
    fn world_mut(&mut self) -> &mut SubjectWorld {
        match self {
            Self::Java(it) => &mut it.world,
            Self::Python(it) => &mut it.world,
        }
    }
}

/// The part of a tool's description that depends on its language.
#[derive(Clone)]
pub enum ToolSettings {
    Java(java::JavaToolSettings),
    Python(python::PythonToolSettings),
}

/// The part of a frozen tool that depends on its language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "language", rename_all = "lowercase")]
pub enum ToolParts {
    Java(java::JavaToolParts),
    Python(python::PythonToolParts),
}

impl ToolParts {
    /// Drops what only the tool itself needs, and its tests do not.
    pub fn keep_only_for_tests(&mut self) {
        match self {
            Self::Java(parts) => (parts.jdk, parts.jdk_at) = (None, Vec::new()),
            Self::Python(parts) => parts.drop_wheels_of_tool(),
        }
    }
}

/// Lets each of those enums be used as the trait that all its variants have.
macro_rules! deref_to_variant {
    ($($union:ty => $shared:path),*) => {$(
        impl Deref for $union {
            type Target = dyn $shared;

            fn deref(&self) -> &Self::Target {
                match self {
                    Self::Java(it) => it,
                    Self::Python(it) => it,
                }
            }
        }
    )*};
}

deref_to_variant!(StoredSubject => FrozenSubject, ToolSettings => ToolNeeds, ToolParts => FrozenParts);

/// What ran a tool or its tests, as a record has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum RuntimeVersion {
    Java { jdk: String },
    Python { python: String },
}

impl fmt::Display for RuntimeVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Java { jdk } => write!(f, "JDK {jdk}"),
            Self::Python { python } => write!(f, "Python {python}"),
        }
    }
}
