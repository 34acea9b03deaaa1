//! Requests to the compiler, `joust.compiler.Main`. Each gets exactly one reply.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::runner::ClassStyle;
use crate::assess::LineCoverage;
use crate::language::SourceOutline;
use crate::language::builds::ClassFingerprint;
use crate::language::salvage::SalvagedFiles;

pub trait CompilerRequest: Serialize {
    type Reply: DeserializeOwned;
}

/// What every reply is wrapped in.
#[derive(Deserialize)]
pub struct CompilerReply<T> {
    pub reply: T,
}

/// Compiles a suite into a jar, and finds its tests.
#[derive(Serialize)]
#[serde(tag = "verb", rename = "compile")]
pub struct Compile {
    pub suite: String,
    pub output_jar: String,
    /// The subject and the test frameworks. No source of the suite may declare one of their classes.
    pub reserved_classpath: Vec<String>,
    pub tool_classpath: Vec<String>,
    /// For javac, beside joust's own.
    pub options: Vec<&'static str>,
    /// Whether the suite's classes are on the tool's class path already. Its tests are then read from those.
    pub is_built: bool,
}

impl CompilerRequest for Compile {
    type Reply = Vec<CompiledFile>;
}

/// Compares the buggy version with the fixed one.
#[derive(Serialize)]
#[serde(tag = "verb", rename = "compare_versions")]
pub struct CompareVersions {
    /// The buggy version's own classes, the fixed version's classes, and then all libraries.
    pub classpath: Vec<String>,
    /// An empty folder. It gets the buggy classes that lack members, with stubs for those.
    pub stubs: String,
    /// Another. It gets the fixed classes whose constants differ, with the buggy values.
    pub constants: String,
}

impl CompilerRequest for CompareVersions {
    type Reply = VersionChange;
}

/// Turns JaCoCo's probes into lines and branches.
#[derive(Serialize)]
#[serde(tag = "verb", rename = "count_coverage")]
pub struct CountCoverage {
    /// A folder of class files.
    pub classes: String,
    /// The internal names of the classes under test.
    pub types: Vec<String>,
    /// The probes of each of them, as `0`s and `1`s. Empty for a class that never ran.
    pub probes: Vec<String>,
}

impl CompilerRequest for CountCoverage {
    type Reply = Vec<LineCoverage>;
}

/// Turns them into JaCoCo's XML report. The fields are as in [`CountCoverage`].
#[derive(Serialize)]
#[serde(tag = "verb", rename = "report_coverage")]
pub struct ReportCoverage {
    pub classes: String,
    pub types: Vec<String>,
    pub probes: Vec<String>,
    /// The report's own.
    pub name: String,
}

impl CompilerRequest for ReportCoverage {
    type Reply = JacocoReport;
}

/// Asks, for each class under test, what each of its probes stands for.
#[derive(Serialize)]
#[serde(tag = "verb", rename = "explain_probes")]
pub struct ExplainProbes {
    /// A folder of class files.
    pub classes: String,
    pub types: Vec<String>,
}

impl CompilerRequest for ExplainProbes {
    type Reply = BTreeMap<String, Vec<Vec<ProbeMeaning>>>;
}

/// Describes every class that might become a subject.
#[derive(Serialize)]
#[serde(tag = "verb", rename = "survey_classes")]
pub struct SurveyClasses {
    /// A folder of class files.
    pub classes: String,
}

impl CompilerRequest for SurveyClasses {
    type Reply = Vec<ClassSurvey>;
}

/// Describes the code of every class, by its name. A file that cannot be read gives `None`, by its path.
#[derive(Serialize)]
#[serde(tag = "verb", rename = "fingerprint_classes")]
pub struct FingerprintClasses {
    /// A folder of class files.
    pub classes: String,
}

impl CompilerRequest for FingerprintClasses {
    type Reply = BTreeMap<String, Option<ClassFingerprint>>;
}

/// Says for every class, by its name, where it comes from and what it names.
#[derive(Serialize)]
#[serde(tag = "verb", rename = "list_dependencies")]
pub struct ListDependencies {
    /// A folder of class files.
    pub classes: String,
}

impl CompilerRequest for ListDependencies {
    type Reply = BTreeMap<String, ClassDependencies>;
}

/// Parses a suite's sources.
#[derive(Serialize)]
#[serde(tag = "verb", rename = "outline_sources")]
pub struct OutlineSources {
    pub suite: String,
}

impl CompilerRequest for OutlineSources {
    type Reply = Vec<SourceOutline>;
}

/// Takes a suite's sources out of their Markdown fences, and names each file after its class.
#[derive(Serialize)]
#[serde(tag = "verb", rename = "unwrap_sources")]
pub struct UnwrapSources {
    pub suite: String,
    pub subject_class: String,
}

impl CompilerRequest for UnwrapSources {
    type Reply = SalvagedFiles;
}

/// Drops the members of a suite's classes that do not compile. The class paths are as in [`Compile`].
#[derive(Serialize)]
#[serde(tag = "verb", rename = "drop_uncompilable")]
pub struct DropUncompilable {
    pub suite: String,
    /// A folder for class files that nothing reads.
    pub output: String,
    pub reserved_classpath: Vec<String>,
    pub tool_classpath: Vec<String>,
}

impl CompilerRequest for DropUncompilable {
    type Reply = SalvagedFiles;
}

/// What the compiler saw of one source file.
#[derive(Default, Deserialize)]
pub struct CompiledFile {
    pub path: String,
    /// The test methods of each class.
    pub tests: BTreeMap<String, Vec<String>>,
    /// For each class that is not [`ClassStyle::Junit`].
    pub styles: BTreeMap<String, ClassStyle>,
    /// The top-level ones that can have instances.
    pub concrete_classes: Vec<String>,
    /// The classes whose runner only lists others.
    pub drivers: Vec<String>,
    pub parses: bool,
    pub errors: Vec<String>,
    /// The methods that are marked as tests but that JUnit does not run, each with the reason.
    pub warnings: Vec<String>,
}

/// How the buggy version differs from the fixed one.
#[derive(Deserialize)]
pub struct VersionChange {
    /// The internal names of the classes that differ.
    pub classes: Vec<String>,
    /// The members that it lacks.
    pub missing: Vec<String>,
    /// Whether a resource or a library differs too.
    #[serde(rename = "other_files")]
    pub reaches_beyond_classes: bool,
}

#[derive(Deserialize)]
pub struct JacocoReport {
    pub xml: String,
    /// The covered lines and branches that it shows.
    pub lines: u64,
    pub branches: u64,
}

/// A line that a probe stands for, with the branches there.
#[derive(Deserialize)]
pub struct ProbeMeaning {
    pub line: u32,
    pub taken: Vec<String>,
}

#[derive(Deserialize)]
pub struct ClassDependencies {
    /// The path of its source file, from the root of the packages.
    pub source: PathBuf,
    /// The classes that it names, also in texts.
    pub uses: BTreeSet<String>,
}

/// A class that might become a subject.
#[derive(Deserialize)]
pub struct ClassSurvey {
    pub name: String,
    pub public: bool,
    pub concrete: bool,
    pub nested: bool,
    /// Of its most complex method.
    pub complexity: u32,
}
