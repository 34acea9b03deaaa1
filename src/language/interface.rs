//! What a language supplies. A method with a body is optional, and the body says what happens without it.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use anyhow::Result;
use include_dir::Dir;
use runtool_protocol::Benchmark;
use subjects::yaml::Document;
use subjects::{Name, Subject, SubjectLanguage};
use tracing::warn;

use super::builtin::Builtin;
use super::keys::{BuildOptions, KeyProblem, Origin, RuntimeChoice, ToolBasics, ToolKeys};
use super::outline::SourceOutline;
use super::subject_folder::SubjectFolderDraft;
use super::submission::{Submission, SuiteSize};
use super::survey::{ChangedPart, Comparison, FixCheckout, Survey};
use super::world::SubjectWorld;
use super::{RuntimeVersion, StoredSubject, ToolParts, ToolSettings, Workbench};
use crate::assess::{Details, Mutant, SalvageStep, SuiteDriver, Test};
use crate::cache::{Cache, InputFile};
use crate::sandbox::{Host, MountPoint, SandboxSpec};
use crate::util::checklist::CheckItem;
use crate::util::exit::{BadInput, refuse};

/// A language in which subjects are written, and tested. Its methods lead to the other traits of this file, and
/// through [`ReadySubject::open_suite`] to the one that runs tests.
pub trait Language: Deref<Target = LanguageFacts> + Sync {
    /// What measures, for a plan: each release with its checksum or its source.
    fn toolchain(&self) -> BTreeMap<String, String>;

    /// What `joust doctor` says of this machine. There is no cache if it cannot be opened.
    fn examine(&self, cache: Option<&Cache>, runtime: &RuntimeChoice) -> Vec<CheckItem>;

    /// Fetches or builds a subject of this language, and fixes its files by their checksums.
    fn freeze(&self, host: &Host, subject: &Subject, runtime: &RuntimeChoice) -> Result<StoredSubject>;

    /// Checks a tool's keys. None of them is another language's.
    fn tool_settings(&self, tool: ToolBasics, keys: ToolKeys) -> Result<ToolSettings, KeyProblem>;

    /// Of one source file of a suite.
    fn suite_size(&self, source: &str) -> SuiteSize;

    /// Whether its test runner looks for tests in a source of this name.
    fn is_test_file(&self, file: &Path) -> bool {
        self.is_source(file)
    }

    /// Files beside a user's folder of tests that belong to those, with their place in the suite.
    fn files_beside(&self, _tests: &Path) -> Option<(PathBuf, &'static str)> {
        None
    }

    /// The cause and the remedy, if what a tool or its tests have said shows a fault that is usual in this language.
    fn diagnose(&self, _said: &str, _is_of_tests: bool) -> Option<(String, String)> {
        None
    }

    /// Refuses a runtime that a round has chosen, and that this machine lacks. `round` is the round's file.
    fn check_runtime(&self, _runtime: &RuntimeChoice, _round: &Document) -> Result<()> {
        Ok(())
    }

    /// Whether a command that is told of no language should take this one.
    fn recognises(&self, _origin: &Origin) -> bool {
        false
    }

    /// Lists what could become a subject, for `joust subjects pick`.
    fn survey(&self, _bench: &Workbench, _origin: &Origin) -> Result<Survey> {
        Err(self.lacks("`subjects pick`").into())
    }

    /// Compares an old version with a new one, for `joust regress`.
    fn compare(&self, _bench: &Workbench, _old_and_new: [&Origin; 2]) -> Result<Comparison> {
        Err(self.lacks("`regress`").into())
    }

    /// Whether the flags of `subjects project` or `subjects git` are those of this language.
    fn is_chosen_by(&self, _options: &BuildOptions) -> bool {
        false
    }

    /// Whether a folder has one of its build files.
    fn has_project_in(&self, _folder: &Path) -> bool {
        false
    }

    /// Runs a project's own build, copies what its subjects need into the draft, and lists what could become one. If
    /// there are `names`, it may leave out the parts of the project that have none of them.
    fn survey_project(
        &self,
        _bench: &Workbench,
        _draft: &SubjectFolderDraft,
        _folder: &Path,
        _names: &[String],
        _options: &BuildOptions,
    ) -> Result<Survey> {
        Err(self.lacks("`subjects project`").into())
    }

    /// Likewise for a commit and its parent.
    fn build_fix(
        &self,
        _bench: &Workbench,
        _draft: &SubjectFolderDraft,
        _fix: &FixCheckout,
        _options: &BuildOptions,
    ) -> Result<Vec<ChangedPart>> {
        Err(self.lacks("`subjects git`").into())
    }
}

/// The words of a language, and the files that joust brings along for it.
pub struct LanguageFacts {
    pub name: SubjectLanguage,
    /// What is under test, such as "class". It is also the key that names it in a subject file.
    pub unit: &'static str,
    /// Of a source file.
    pub extension: &'static str,
    /// Whether its parser follows a mark of UTF-8, or a declaration of another encoding, by itself.
    pub reads_any_encoding: bool,
    /// What a suite consists of, such as "JUnit sources".
    pub test_files: &'static str,
    /// For a prompt: what tests are written with, and a sentence on how their files are named.
    pub framework: &'static str,
    pub naming: &'static str,
    /// The program that makes mutants.
    pub mutator: &'static str,
    /// A regular expression for what shows a test in a model's answer.
    pub sign_of_test: &'static str,
    /// The cause and the remedy, if a suite has sources but no test.
    pub without_tests: [&'static str; 2],
    /// What an error says when tests lack a library, and what a tool's author can do about it.
    pub missing_library: (&'static [&'static str], &'static str),
    /// The flag that gives tests a library, and the key of a tool's entry at which an error about one points.
    pub library_flag: &'static str,
    pub library_key: &'static str,
    pub builtins: &'static [Builtin],
    /// The built-in tools that messages suggest.
    pub suggested_tools: &'static str,
    pub baseline: BaselineTool,
    /// A small subject for `joust check`, as `subject.yaml` with its sources, and a second unit among those.
    pub small_subject: (&'static Dir<'static>, &'static str),
    /// The name under which a bundled trigger is a test.
    pub trigger_file: &'static str,
    /// What `joust init` writes: a round file, or the files of a wrapper, by the wrapper's own language.
    pub round_file: &'static str,
    pub wrappers: &'static [(&'static str, &'static [NamedText])],
}

/// A file's name and its text.
pub type NamedText = (&'static str, &'static str);

/// The tool that shows whether a subject can be tested at all.
pub struct BaselineTool {
    pub builtin: Builtin,
    /// In seconds.
    pub budget: u64,
    /// The variables that stop it early, since one test is enough.
    pub hurried: &'static [(&'static str, &'static str)],
}

impl LanguageFacts {
    pub fn is_source(&self, file: &Path) -> bool {
        file.extension().is_some_and(|end| end == self.extension)
    }

    fn lacks(&self, what: &str) -> BadInput {
        BadInput(format!("{what} does not serve {}", self.name))
    }
}

/// A subject whose files are all known by their checksums.
pub trait FrozenSubject {
    fn language(&self) -> &'static dyn Language;

    fn id(&self) -> &Name;

    /// The name of the class or the module under test.
    fn class(&self) -> &str;

    /// The fixed version: its release, if it is one, and the checksum of its own files.
    fn origin(&self) -> (Option<&str>, &str);

    fn has_buggy_version(&self) -> bool;

    /// The same for two subjects that have the same code in both versions.
    fn code_checksum(&self) -> String;

    fn inputs(&self) -> Vec<&InputFile>;

    fn world(&self) -> &SubjectWorld;

    /// The path of its source, from the root of the packages.
    fn source_file(&self) -> String;

    /// The text of that file, with `\n` for each line end, if it is there. `input` says where an input is.
    fn source(&self, input: &dyn Fn(&InputFile) -> PathBuf) -> Result<Option<String>>;

    fn has_sources(&self) -> bool {
        true
    }

    fn runtime(&self) -> RuntimeVersion;

    /// Adds to a frozen tool what it needs for this subject, or refuses a tool that cannot run on it.
    fn equip(&self, host: &Host, settings: &ToolSettings, parts: &mut ToolParts) -> Result<()>;

    /// Without the update, as in "JDK 17". A lane takes the subjects of one release one after the other.
    fn runtime_release(&self) -> String;

    /// For the task `reveal`: a subject whose one version is this one's buggy version, with its sources. It has nothing
    /// that the fix has brought. `subject` is what this was made from.
    fn before_fix(&self, _host: &Host, _subject: &Subject) -> Result<StoredSubject> {
        Err(self.language().lacks("the task reveal").into())
    }

    /// Makes its mutants and its placebo, and refuses it if it could not be measured. It may have been frozen on
    /// another machine.
    fn ready(&self, host: &Host) -> Result<Box<dyn ReadySubject>>;
}

/// The context of a refusal where the fixed version loads, and the buggy one does not.
#[derive(Debug, thiserror::Error)]
#[error("in the buggy version")]
pub struct InBuggyVersion;

/// A subject that has been checked, and can be measured on this machine.
pub trait ReadySubject: Deref<Target = dyn FrozenSubject> + Send + Sync {
    fn stored(&self) -> StoredSubject;

    fn mutants(&self) -> Vec<&Mutant>;

    /// Shows the fixed version in a sandbox, with its runtime. `empty` is a folder that stands in for missing sources.
    fn show(&self, host: &Host, spec: &mut SandboxSpec, tool: Option<ShownTool>, empty: &Path) -> Result<SubjectView>;

    /// What runs this suite on this subject.
    fn open_suite<'a>(
        &'a self,
        bench: &'a Workbench<'a>,
        submission: &'a Submission<'a>,
    ) -> Result<Box<dyn SuiteDriver + 'a>>;

    /// Parses the sources of a suite. It runs none of them.
    fn outline(&self, _bench: &Workbench, _suite: &Path) -> Result<Vec<SourceOutline>> {
        Err(self.language().lacks("reading single tests").into())
    }

    /// The class and the name of a test's method in an outline, unless it is inherited.
    fn outline_key(&self, test: &Test) -> (String, String) {
        (test.class.clone(), test.method.clone())
    }

    /// Changes the files of the submission's suite, so that as many of its tests compile as can.
    fn salvage(&self, _bench: &Workbench, _submission: &Submission) -> Result<Vec<SalvageStep>> {
        Err(self.language().lacks("salvage").into())
    }

    /// What the nodes of a cluster should find in their cache, for these tools.
    fn cache_entries(&self, _cache: &Cache, _tools: &[&ToolParts]) -> Result<Vec<PathBuf>> {
        Ok(Vec::new())
    }

    /// An assessment in the formats of the language's usual tools, each with the name of its file.
    fn reports(
        &self,
        _bench: &Workbench,
        _name: &str,
        _mutants: &[Mutant],
        _details: &Details,
    ) -> Result<Vec<(&'static str, String)>> {
        let unit = self.language().unit;
        warn!(once = true, "JaCoCo's and PIT's formats serve only Java, so a {unit} gets only mutation-report.json");
        Ok(Vec::new())
    }

    /// The files of the tests that the project's developers wrote. `subject` is what this was made from.
    fn project_tests(&self, _bench: &Workbench, _subject: &Subject) -> Result<TestSources> {
        Ok(TestSources::new())
    }

    /// Those of them whose code may lead to the subject, and, with `changed`, also to one of those sources.
    fn reaching_tests(
        &self,
        bench: &Workbench,
        subject: &Subject,
        _changed: Option<&[PathBuf]>,
    ) -> Result<TestSources> {
        self.project_tests(bench, subject)
    }

    /// Whether a test is in a file of its suite, given by its path there.
    fn is_in_file(&self, test: &Test, file: &Path) -> bool {
        file == Path::new(&test.class)
    }

    /// For the task `extend`: those tests with their helpers, as tools are to read them.
    fn project_test_sources(&self, _bench: &Workbench, _subject: &Subject) -> Result<InputFile> {
        Err(self.language().lacks("the task extend").into())
    }

    /// What to lay over the folder of `builtin: developers`, so that it enters these tests.
    fn project_test_files(&self, _: &Workbench, _subject: &Subject, _tests: &TestSources) -> Result<Vec<InputFile>> {
        refuse!("the tool developers does not serve {}", self.language().name)
    }
}

/// A tool, for whose sandbox a subject is shown.
#[derive(Clone, Copy)]
pub struct ShownTool<'a> {
    pub parts: &'a ToolParts,
    pub folder: &'a Path,
    /// On the host, and inside.
    pub mounts: &'a [(PathBuf, String)],
}

/// The fixed version, as a program in a sandbox sees it.
pub struct SubjectView {
    /// The protocol's greeting, for one class.
    pub benchmark: Benchmark,
    pub environment: Vec<(String, String)>,
    pub runtime: RuntimeVersion,
}

/// Each file by its path from the root of the packages.
pub type TestSources = BTreeMap<PathBuf, PathBuf>;

/// What a tool's description says for one language.
pub trait ToolNeeds {
    /// Writes into a tool's folder what the language adds to it: libraries, or the program of a built-in tool.
    fn lay_out(&self, host: &Host, root: &Path) -> Result<ToolParts>;

    /// The files and folders of the host that it names, and that the tool will see.
    fn classpath(&self) -> &[PathBuf] {
        &[]
    }

    /// The places that it takes in the tool's sandbox.
    fn mount_points(&self) -> &[MountPoint] {
        &[]
    }

    /// Chooses the runtime that the tool needs, where the user has chosen none.
    fn imply_runtime(&self, _runtime: &mut RuntimeChoice) {}

    /// Refuses, without doing any work, a subject on which the tool could only fail. `round` is the round's file.
    fn check_subject(&self, _subject: &Subject, _runtime: &RuntimeChoice, _round: &Document) -> Result<()> {
        Ok(())
    }

    /// For `joust doctor`: fetches the libraries that it names, if any, and says what came.
    fn fetch_libraries(&self) -> Option<Result<String>> {
        None
    }
}

/// What a results folder keeps of a tool for one language.
pub trait FrozenParts {
    /// What the tool's tests need beside its `CLASSPATH` reply, relative to its folder.
    fn classpath(&self) -> &[String] {
        &[]
    }

    /// Beside the tool's folder.
    fn inputs(&self) -> Vec<&InputFile> {
        Vec::new()
    }

    /// What a report says that the tool's figures depend on, each with a label.
    fn provenance(&self, _tool: &Name) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Tells the user of anything that the tool in this folder gets without having asked for it.
    fn announce(&self, _tool: &Name, _folder: &Path) {}
}
