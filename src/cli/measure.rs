//! `joust measure`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use scoring::Task;
use serde::Serialize;
use serde_json::json;
use subjects::Subject;

use super::console;
use super::progress::with_status_line;
use super::shared_args::{
    EngineArgs, LimitsArgs, RuntimeArgs, SandboxArgs, TestLibraryArgs, absent_tool, check_out_folder, requirements,
};
use super::views::measurement;
use crate::assess::{Assessment, ExistingReach, MEASURING_RULES, Mutant};
use crate::language::{self, LanguageFacts, ReadySubject, SubjectFinder, Submission, TaskChoice, ToolKeys, Workbench};
use crate::sandbox::{Host, cores};
use crate::tasks::formats::FormatSource;
use crate::tasks::measure::LocalSuite;
use crate::tool::assess_existing_tests;
use crate::util::exit::refuse;

#[derive(Args)]
pub struct MeasureArgs {
    #[command(flatten)]
    suite: SuiteArgs,
    /// Strip Markdown fences, rename files and drop the tests that do not compile; then compare
    #[arg(long)]
    salvage: bool,
    /// Also write jacoco.xml, PIT's mutations.xml and mutation-report.json into this folder
    #[arg(long, value_name = "DIR")]
    export: Option<PathBuf>,
    /// Print JSON, with every test, line and mutant
    #[arg(long)]
    json: bool,
}

/// A folder of tests, and how to measure it.
#[derive(Args)]
pub struct SuiteArgs {
    /// A subject file, a bundled id, or a JUGE list with #ID
    #[arg(long, short, value_name = "SUBJECT")]
    subject: String,
    /// The folder of JUnit sources, or of pytest files
    #[arg(long, short, value_name = "DIR")]
    tests: PathBuf,
    /// regression, reveal (the tests are to show the fault) or extend (only what the project's tests miss counts)
    #[arg(long, value_name = "TASK", default_value_t)]
    pub(super) task: Task,
    /// Where the /var/benchmarks of a JUGE list really is
    #[arg(long, value_name = "DIR")]
    benchmarks: Option<PathBuf>,
    #[command(flatten)]
    libraries: TestLibraryArgs,
    /// A folder of which the tests get a copy as their working directory. In Python, its settings for pytest apply
    #[arg(long, value_name = "DIR")]
    workdir: Option<PathBuf>,
    /// What the tests of a Python module need, as pip takes it, or a requirements.txt. Repeatable
    #[arg(long, value_name = "REQUIREMENT")]
    test_requirement: Vec<String>,
    #[command(flatten)]
    runtime: RuntimeArgs,
    #[command(flatten)]
    limits: LimitsArgs,
    #[command(flatten)]
    pub(super) engine: EngineArgs,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

impl SuiteArgs {
    /// Readies the subject and the tests, and does the work on one core.
    pub fn with(&self, work: impl FnOnce(&Host, &dyn ReadySubject, &Submission) -> Result<()>) -> Result<()> {
        let (subject, mut runtime) = (self.check()?, self.runtime.choice());
        let language = language::of(subject.language());
        let keys = ToolKeys {
            test_requirements: requirements("--test-requirement", &self.test_requirement)?,
            ..self.libraries.keys()
        };
        if keys.foreign_key(language.name).is_some() {
            let LanguageFacts { name, unit, library_flag, .. } = **language;
            refuse!("{} is a {name} {unit}; name what its tests need with {library_flag}", subject.id);
        }
        let tool = absent_tool(language, keys, &mut runtime)?;
        let limits = self.limits.read()?;
        let lanes = cores::lanes(&limits, Some(1))?;
        let host = self.sandbox.open(limits)?;
        let (bench, task) = (Workbench::new(&host)?, TaskChoice::new(self.task, &self.task.rules()));
        let frozen = task.pose(&bench, &subject, language::freeze(&host, &subject, &runtime)?)?;
        let subject = language::make_ready(&host, &subject, &frozen, true)?;
        drop(bench);
        let suite = LocalSuite::copy(&host, subject.as_ref(), &self.tests, self.workdir.as_deref(), &tool.settings)?;
        lanes[0].enter()?;
        let existing = assess_existing_tests(&Workbench::new(&host)?, subject.as_ref(), self.engine.engine())?;
        let existing = existing.as_ref().map(ExistingReach::of);
        work(&host, subject.as_ref(), &Submission { existing: existing.as_ref(), ..suite.submission() })
    }

    fn check(&self) -> Result<Subject> {
        let subject =
            SubjectFinder { benchmarks: self.benchmarks.clone(), ..SubjectFinder::default() }.one(&self.subject)?;
        for (flag, folder) in [("--tests", Some(&self.tests)), ("--workdir", self.workdir.as_ref())] {
            if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
                refuse!("{flag}: {} is not a folder; name one that exists", folder.display());
            }
        }
        Ok(subject)
    }
}

impl MeasureArgs {
    pub fn execute(self) -> Result<()> {
        self.export.iter().try_for_each(|folder| check_out_folder("--export", folder))?;
        self.suite.with(|host, subject, submission| {
            let (bench, engine) = (Workbench::new(host)?, self.suite.engine.engine());
            let assessment = with_status_line(|| subject.assess(&bench, submission, Some(engine), self.salvage))?;
            if let Some(folder) = &self.export {
                let mutants: Vec<Mutant> =
                    subject.mutants().into_iter().take(assessment.details.mutants.len()).cloned().collect();
                let (name, details) = (subject.id().as_str(), &assessment.details);
                FormatSource { name, subject, mutants: &mutants, details }.write(&bench, folder)?;
            }
            if self.json {
                console::json(&self.document(host, subject, &assessment)?)
            } else {
                console::result(&measurement(&assessment, &subject.mutants()))
            }
        })
    }

    fn document(&self, host: &Host, subject: &dyn ReadySubject, assessment: &Assessment) -> Result<impl Serialize> {
        let mut document = serde_json::to_value(&assessment.summary)?;
        for (key, version) in json!(subject.runtime()).as_object().into_iter().flatten() {
            document[key] = version.clone();
        }
        document["subject"] = json!(subject.id());
        document["task"] = json!(self.suite.task);
        if self.suite.task == Task::Reveal {
            document["resolved"] = json!(assessment.summary.resolves_fault());
        }
        document["engine"] = json!(self.suite.engine.engine());
        document["measuring_rules"] = json!(MEASURING_RULES);
        document["isolation"] = json!(host.isolation());
        if let Some(salvage) = &assessment.details.salvage {
            document["salvage"] = json!(salvage.summary());
        }
        document["details"] = json!(assessment.details);
        for (index, mutant) in subject.mutants().into_iter().take(assessment.details.mutants.len()).enumerate() {
            document["details"]["mutants"][index]["mutant"] = json!(mutant);
        }
        Ok(document)
    }
}
