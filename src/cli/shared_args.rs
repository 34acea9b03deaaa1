//! Groups of arguments that several commands take.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use subjects::yaml::Document;
use subjects::{Coordinates, JdkChoice, PythonChoice, Requirement, Requirements, SubjectLanguage};

use super::console;
use crate::assess::Engine;
use crate::language::{KeyProblem, Language, Origin, RuntimeChoice, ToolKeys};
use crate::results::analysis::Selection;
use crate::sandbox::cores::{self, Lane};
use crate::sandbox::{Host, Isolation, Limits};
use crate::tool::{ToolDescription, ToolKind};
use crate::util::exit::{BadInput, refuse};
use crate::util::units::Seconds;

#[derive(Args)]
pub struct SandboxArgs {
    /// Run tools and tests with all your rights and without isolation. The results record it
    #[arg(long)]
    no_sandbox: bool,
}

impl SandboxArgs {
    pub fn open(&self, limits: Limits) -> Result<Host> {
        if self.no_sandbox {
            console::warn("there is no sandbox: tools and tests can read and change whatever you can");
        }
        Host::open(if self.no_sandbox { Isolation::None } else { Isolation::Bubblewrap }, limits)
    }
}

#[derive(Args)]
pub struct EngineArgs {
    /// Give every mutant a new process and the whole suite. Slow; it defines the verdicts that the default engine gives
    #[arg(long)]
    reference: bool,
}

impl EngineArgs {
    pub fn engine(&self) -> Engine {
        if self.reference { Engine::Reference } else { Engine::Default }
    }
}

#[derive(Args)]
pub struct LimitsArgs {
    /// A YAML file with the keys of a round's `limits`
    #[arg(long, value_name = "FILE")]
    limits: Option<PathBuf>,
}

impl LimitsArgs {
    pub fn read(&self) -> Result<Limits> {
        Ok(self.limits.as_deref().map(|file| Document::read(file)?.parse()).transpose()?.unwrap_or_default())
    }
}

#[derive(Args)]
pub struct RuntimeArgs {
    /// The JDK, by release or folder, for a class that names none
    #[arg(long)]
    jdk: Option<JdkChoice>,
    /// The Python, by release or path, for a module that names none
    #[arg(long)]
    python: Option<PythonChoice>,
}

impl RuntimeArgs {
    pub fn choice(&self) -> RuntimeChoice {
        RuntimeChoice { jdk: self.jdk.clone(), python: self.python.clone() }
    }
}

/// The values of a flag, each a requirement or a file of them.
pub fn requirements(flag: &str, entries: &[String]) -> Result<Vec<Requirement>> {
    let read = Requirements::from(entries.to_vec()).read(&Document::new(flag, ""), "");
    Ok(read.map_err(|error| BadInput(format!("{flag}{}", error.problem)))?)
}

#[derive(Args)]
pub struct TestLibraryArgs {
    /// Jars and folders that the tests need, separated by colons. `lib/*` stands for the jars in lib
    #[arg(long, value_name = "PATHS", value_delimiter = ':')]
    classpath: Vec<PathBuf>,
    /// A library that the tests need, with what it depends on. Repeatable
    #[arg(long, value_name = "GROUP:ARTIFACT:VERSION")]
    library: Vec<Coordinates>,
    /// The tests are EvoSuite 1.0.6's: add its runtime, and use JDK 8
    #[arg(long)]
    evosuite: bool,
}

impl TestLibraryArgs {
    pub fn keys(&self) -> ToolKeys {
        let (classpath, libraries) = (self.classpath.clone(), self.library.clone());
        ToolKeys { classpath, libraries, evosuite: self.evosuite, ..ToolKeys::default() }
    }
}

/// Stands for whatever has written tests without joust. It also chooses the runtime that those tests need.
pub fn absent_tool(language: &dyn Language, keys: ToolKeys, runtime: &mut RuntimeChoice) -> Result<ToolDescription> {
    let tool = ToolDescription::new("tool".parse().map_err(BadInput)?, ToolKind::Absent, None, language, keys)
        .map_err(at_flag)?;
    tool.settings.imply_runtime(runtime);
    Ok(tool)
}

/// For a key of a tool's entry that was given as a flag.
pub fn at_flag((key, problem): KeyProblem) -> BadInput {
    BadInput(if key == ".classpath" { format!("--classpath: {problem}") } else { problem })
}

/// What a release or a build needs that no subject file describes yet.
#[derive(Args)]
pub struct OriginArgs {
    /// java or python [default: python for NAME==VERSION, or with an option for Python, and otherwise java]
    #[arg(long)]
    language: Option<SubjectLanguage>,
    /// Jars and folders that the classes need, separated by colons
    #[arg(long, value_name = "PATHS", value_delimiter = ':')]
    classpath: Vec<PathBuf>,
    /// What the modules need, as pip takes it, or a requirements.txt. Repeatable
    #[arg(long, value_name = "REQUIREMENT", conflicts_with = "classpath")]
    requirement: Vec<String>,
    #[command(flatten)]
    runtime: RuntimeArgs,
}

impl OriginArgs {
    pub fn origin(self, from: String) -> Result<(&'static dyn Language, Origin)> {
        let (requirements, runtime) = (requirements("--requirement", &self.requirement)?, self.runtime.choice());
        let origin = Origin { from, sources: None, classpath: self.classpath, requirements, runtime };
        Ok((origin.language(self.language), origin))
    }
}

#[derive(Args)]
pub struct MachineArgs {
    /// How many trials run at once [default: as many as cores and memory allow]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    pub sandbox: SandboxArgs,
}

impl MachineArgs {
    pub fn lanes(&self, limits: &Limits) -> Result<Vec<Lane>> {
        cores::lanes(limits, self.jobs.map(NonZeroUsize::get))
    }

    pub fn open(&self, limits: &Limits) -> Result<(Host, Vec<Lane>)> {
        let lanes = self.lanes(limits)?;
        Ok((self.sandbox.open(limits.clone())?, lanes))
    }
}

#[derive(Args, Clone)]
pub struct SelectionArgs {
    /// Only these tools. `*` and `?` are wildcards
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    tools: Vec<String>,
    /// Only these subjects, as in 'Lang-*'
    #[arg(long, alias = "subject", value_name = "ID,...", value_delimiter = ',')]
    subjects: Vec<String>,
    /// Only these budgets, as in 60,2m
    #[arg(long, alias = "budget", value_name = "TIME,...", value_delimiter = ',')]
    budgets: Vec<Seconds>,
    /// Only the runs with these numbers
    #[arg(long, alias = "run", value_name = "N,...", value_delimiter = ',')]
    runs: Vec<u32>,
}

impl From<SelectionArgs> for Selection {
    fn from(SelectionArgs { tools, subjects, budgets, runs }: SelectionArgs) -> Self {
        Self { tools, subjects, budgets, runs }
    }
}

/// Refuses before long work what would fail after it.
pub fn check_out_folder(flag: &str, out: &Path) -> Result<()> {
    if let Some(file) = out.ancestors().find(|path| path.exists()).filter(|path| !path.is_dir()) {
        refuse!("{flag}: {} is not a folder; name a folder, or a new one", file.display());
    }
    Ok(())
}

/// A sample needs a folder of its own.
pub fn refuse_used_folder(out: &Path) -> Result<()> {
    if out.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        refuse!("{} holds files already; give --out a new folder, so that two samples do not mix", out.display());
    }
    Ok(())
}
