//! `joust measure`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use serde_json::json;
use subjects::yaml::Document;
use subjects::{JdkChoice, Subject};

use super::{EngineChoice, SandboxChoice};
use crate::assess::{self, Assessment, Bench, Entry, Submission};
use crate::exit::refuse;
use crate::generate::evosuite_runtime;
use crate::harvest::Listing;
use crate::process::{Limits, cores};
use crate::site::Site;
use crate::subject::{Prepared, check_paths};
use crate::{console, files, round, views};

#[derive(Args)]
pub struct Measure {
    /// A subject file or a bundled id
    #[arg(long, short, value_name = "SUBJECT")]
    subject: String,
    /// The folder of JUnit sources
    #[arg(long, short, value_name = "DIR")]
    tests: PathBuf,
    /// Jars and folders that the tests need, separated by colons
    #[arg(long, value_name = "PATHS", value_delimiter = ':')]
    classpath: Vec<PathBuf>,
    /// The tests are EvoSuite 1.0.6's: add its runtime, and use JDK 8
    #[arg(long)]
    evosuite: bool,
    /// A folder of which the tests get a copy as their working directory
    #[arg(long, value_name = "DIR")]
    workdir: Option<PathBuf>,
    /// The JDK, by release or folder, unless the subject names one
    #[arg(long)]
    jdk: Option<JdkChoice>,
    /// A YAML file with the keys of a round's `limits`
    #[arg(long, value_name = "FILE")]
    limits: Option<PathBuf>,
    /// Print JSON, with every test, line and mutant
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    engine: EngineChoice,
    #[command(flatten)]
    sandbox: SandboxChoice,
}

impl Measure {
    pub fn execute(self) -> Result<()> {
        let subject = self.check()?;
        let limits: Limits =
            self.limits.as_deref().map(|file| Document::read(file)?.parse()).transpose()?.unwrap_or_default();
        let lanes = cores::lanes(&limits, Some(1))?;
        let site = self.sandbox.open(limits)?;
        let subject = round::prepare(
            &site,
            &subject,
            self.jdk.clone().or(self.evosuite.then_some(JdkChoice::Release(8))).as_ref(),
        )?;

        let scratch = site.cache.scratch()?;
        let (suite, tool) = (scratch.path().join("suite"), scratch.path().join("tool"));
        let take = |from: &Path, to: &Path| -> Result<()> {
            Listing::of(from)?.copy(to, site.limits().disk.0)?.iter().for_each(|warning| console::warn(warning));
            Ok(())
        };
        take(&self.tests, &suite)?;
        self.workdir.iter().try_for_each(|folder| take(folder, &tool))?;
        let classpath = self.gather_classpath(&site, &tool)?;
        let submission =
            Submission { tool: "tool", suite: &suite, layers: vec![tool], deleted: &[], classpath: &classpath };

        lanes[0].enter()?;
        let assessment = assess::assess(&mut Bench::new(&site)?, &subject, &submission, self.engine.engine())?;
        if self.json {
            console::json(&self.document(&site, &subject, &assessment)?)
        } else {
            console::result(&views::measurement(&assessment))
        }
    }

    fn check(&self) -> Result<Subject> {
        let Ok([subject]) = <[Subject; 1]>::try_from(round::find_subjects(&self.subject, Path::new(""))?) else {
            refuse!("{} lists several subjects; `measure` takes a file with one", self.subject);
        };
        check_paths(&subject)?;
        for (flag, folder) in [("--tests", Some(&self.tests)), ("--workdir", self.workdir.as_ref())] {
            if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
                refuse!("{flag}: {} is not a folder; name one that exists", folder.display());
            }
        }
        if let Some(missing) = self.classpath.iter().find(|entry| !entry.exists()) {
            refuse!("--classpath: {} is not there; name jars or folders that exist", missing.display());
        }
        Ok(subject)
    }

    /// Copies the class path into the folder that stands for a tool's.
    fn gather_classpath(&self, site: &Site, tool: &Path) -> Result<Vec<Entry>> {
        let runtime = self.evosuite.then(|| evosuite_runtime(&site.cache)).transpose()?;
        fs::create_dir_all(tool)?;
        let mut entries = Vec::new();
        for (index, entry) in self.classpath.iter().chain(&runtime).enumerate() {
            let name = format!(".classpath-{index}{}", if entry.is_dir() { "" } else { ".jar" });
            if entry.is_dir() {
                files::copy_tree(entry, &tool.join(&name))?
            } else {
                fs::copy(entry, tool.join(&name)).map(drop)?
            }
            entries.push(Entry::Tool(name));
        }
        Ok(entries)
    }

    fn document(&self, site: &Site, subject: &Prepared, assessment: &Assessment) -> Result<impl Serialize> {
        let mut document = serde_json::to_value(&assessment.summary)?;
        document["subject"] = json!(subject.frozen.id);
        document["engine"] = json!(self.engine.engine());
        document["isolation"] = json!(site.sandbox.isolation());
        document["jdk"] = json!(subject.frozen.jdk.version);
        document["details"] = json!(assessment.details);
        for (index, wired) in subject.mutants.list.iter().enumerate() {
            document["details"]["mutants"][index]["mutant"] = json!(wired.mutant);
        }
        Ok(document)
    }
}
