//! `joust measure`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use serde_json::json;
use subjects::{JdkChoice, Subject};

use super::{EngineChoice, LimitsChoice, SandboxChoice, TestLibraries};
use crate::assess::{self, Assessment, Bench, Entry, Submission};
use crate::console::StatusLine;
use crate::exit::refuse;
use crate::harvest::Listing;
use crate::process::cores;
use crate::site::Site;
use crate::subject::{Finder, Prepared};
use crate::tool::{gather_classpath, true_names};
use crate::{console, files, round, views};

#[derive(Args)]
pub struct Measure {
    #[command(flatten)]
    suite: SuiteChoice,
    /// Print JSON, with every test, line and mutant
    #[arg(long)]
    json: bool,
}

/// A folder of tests, and how to measure it.
#[derive(Args)]
pub struct SuiteChoice {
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
    libraries: TestLibraries,
    /// A folder of which the tests get a copy as their working directory
    #[arg(long, value_name = "DIR")]
    workdir: Option<PathBuf>,
    /// The JDK, by release or folder, unless the subject names one
    #[arg(long)]
    jdk: Option<JdkChoice>,
    #[command(flatten)]
    limits: LimitsChoice,
    #[command(flatten)]
    pub(super) engine: EngineChoice,
    #[command(flatten)]
    sandbox: SandboxChoice,
}

impl SuiteChoice {
    /// Readies the subject and the tests, and does the work on one core.
    pub fn with(&self, work: impl FnOnce(&Site, &Prepared, &Submission) -> Result<()>) -> Result<()> {
        let subject = self.check()?;
        let limits = self.limits.read()?;
        let lanes = cores::lanes(&limits, Some(1))?;
        let site = self.sandbox.open(limits)?;
        let libraries = self.libraries.entries(&site)?;
        let subject = round::prepare(&site, &subject, self.libraries.jdk(self.jdk.clone()).as_ref())?;

        let scratch = site.cache.scratch()?;
        let (suite, tool) = (scratch.path().join("suite"), scratch.path().join("tool"));
        let take = |from: &Path, to: &Path| -> Result<()> {
            Listing::of(from, site.limits())?
                .copy(to, site.limits().suite_size.0)?
                .iter()
                .for_each(|warning| console::warn(warning));
            Ok(())
        };
        take(&self.tests, &suite)?;
        let tests = files::real(&self.tests);
        if tests.ends_with("src/test/java") && tests.with_file_name("resources").is_dir() {
            take(&tests.with_file_name("resources"), &suite.join("src/test/resources"))?;
        }
        self.workdir.iter().try_for_each(|folder| take(folder, &tool))?;
        fs::create_dir_all(&tool)?;
        let gathered = gather_classpath(&libraries, &tool)?;
        let classpath: Vec<Entry> = gathered.iter().map(|(kept, _)| Entry::Tool(kept.clone())).collect();
        let submission = Submission {
            tool: "tool",
            suite,
            layers: vec![tool],
            deleted: &[],
            classpath: &classpath,
            jar_names: &true_names(&gathered),
            mounts: Vec::new(),
        };

        lanes[0].enter()?;
        work(&site, &subject, &submission)
    }

    fn check(&self) -> Result<Subject> {
        let subject = Finder { benchmarks: self.benchmarks.clone(), ..Finder::default() }.one(&self.subject)?;
        for (flag, folder) in [("--tests", Some(&self.tests)), ("--workdir", self.workdir.as_ref())] {
            if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
                refuse!("{flag}: {} is not a folder; name one that exists", folder.display());
            }
        }
        Ok(subject)
    }
}

impl Measure {
    pub fn execute(self) -> Result<()> {
        self.suite.with(|site, subject, submission| {
            let mut bench = Bench::new(site)?;
            bench.status = StatusLine::new();
            let assessment = assess::assess(&mut bench, subject, submission, self.suite.engine.engine())?;
            drop(bench);
            if self.json {
                console::json(&self.document(site, subject, &assessment)?)
            } else {
                console::result(&views::measurement(&assessment))
            }
        })
    }

    fn document(&self, site: &Site, subject: &Prepared, assessment: &Assessment) -> Result<impl Serialize> {
        let mut document = serde_json::to_value(&assessment.summary)?;
        document["subject"] = json!(subject.frozen.id);
        document["engine"] = json!(self.suite.engine.engine());
        document["measuring_rules"] = json!(assess::MEASURING_RULES);
        document["isolation"] = json!(site.sandbox.isolation());
        document["jdk"] = json!(subject.frozen.jdk.version);
        document["details"] = json!(assessment.details);
        for (index, wired) in subject.mutants.list.iter().enumerate() {
            document["details"]["mutants"][index]["mutant"] = json!(wired.mutant);
        }
        Ok(document)
    }
}
