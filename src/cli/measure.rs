//! `joust measure`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use serde_json::json;
use subjects::{JdkChoice, Subject};

use super::console;
use super::progress::with_status_line;
use super::shared_args::{EngineArgs, LimitsArgs, SandboxArgs, TestLibraryArgs, check_out_folder};
use super::views::measurement;
use crate::assess::{Assessment, MEASURING_RULES, Mutant};
use crate::java::subject::{self, PreparedSubject, SubjectFinder};
use crate::java::{self, CompilerJvm, Submission};
use crate::sandbox::{Host, cores};
use crate::tasks::formats::FormatSource;
use crate::tasks::measure::LocalSuite;
use crate::util::exit::refuse;

#[derive(Args)]
pub struct MeasureArgs {
    #[command(flatten)]
    suite: SuiteArgs,
    /// Strip Markdown fences, name files after their classes and drop the methods that do not compile; then compare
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
    /// The folder of JUnit sources
    #[arg(long, short, value_name = "DIR")]
    tests: PathBuf,
    /// Where the /var/benchmarks of a JUGE list really is
    #[arg(long, value_name = "DIR")]
    benchmarks: Option<PathBuf>,
    #[command(flatten)]
    libraries: TestLibraryArgs,
    /// A folder of which the tests get a copy as their working directory
    #[arg(long, value_name = "DIR")]
    workdir: Option<PathBuf>,
    /// The JDK, by release or folder, unless the subject names one
    #[arg(long)]
    jdk: Option<JdkChoice>,
    #[command(flatten)]
    limits: LimitsArgs,
    #[command(flatten)]
    pub(super) engine: EngineArgs,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

impl SuiteArgs {
    /// Readies the subject and the tests, and does the work on one core.
    pub fn with(&self, work: impl FnOnce(&Host, &PreparedSubject, &Submission) -> Result<()>) -> Result<()> {
        let subject = self.check()?;
        let limits = self.limits.read()?;
        let lanes = cores::lanes(&limits, Some(1))?;
        let host = self.sandbox.open(limits)?;
        let libraries = self.libraries.entries(&host)?;
        let subject = subject::prepare_for_scoring(&host, &subject, self.libraries.jdk(self.jdk.clone()).as_ref())?;
        self.libraries.check_against(&host, &subject.frozen)?;
        let suite = LocalSuite::copy(&host, &self.tests, self.workdir.as_deref(), &libraries)?;
        lanes[0].enter()?;
        work(&host, &subject, &suite.submission())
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
            let (compiler, engine) = (CompilerJvm::new(host)?, self.suite.engine.engine());
            let assessment = with_status_line(|| {
                java::assess_submission(&compiler, subject, submission, Some(engine), self.salvage)
            })?;
            if let Some(folder) = &self.export {
                let mutants: Vec<Mutant> = subject.mutants.list.iter().map(|it| it.mutant.clone()).collect();
                let (name, details) = (subject.frozen.id.as_str(), &assessment.details);
                FormatSource { name, subject, mutants: &mutants, details }.write(&compiler, folder)?;
            }
            if self.json {
                console::json(&self.document(host, subject, &assessment)?)
            } else {
                console::result(&measurement(&assessment))
            }
        })
    }

    fn document(&self, host: &Host, subject: &PreparedSubject, assessment: &Assessment) -> Result<impl Serialize> {
        let mut document = serde_json::to_value(&assessment.summary)?;
        document["subject"] = json!(subject.frozen.id);
        document["engine"] = json!(self.suite.engine.engine());
        document["measuring_rules"] = json!(MEASURING_RULES);
        document["isolation"] = json!(host.isolation());
        document["jdk"] = json!(subject.frozen.jdk.version);
        if let Some(salvage) = &assessment.details.salvage {
            document["salvage"] = json!(salvage.summary());
        }
        document["details"] = json!(assessment.details);
        for (index, in_schema) in subject.mutants.list.iter().enumerate() {
            document["details"]["mutants"][index]["mutant"] = json!(in_schema.mutant);
        }
        Ok(document)
    }
}
