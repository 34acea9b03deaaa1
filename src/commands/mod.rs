//! The command line.

mod cache;
mod check;
mod cluster;
mod doctor;
mod import;
mod init;
mod manual;
mod measure;
mod minimize;
mod redo;
mod regress;
mod report;
mod round;
mod score;
mod status;
mod studies;
mod subjects;
mod verify;

use std::path::PathBuf;

use ::subjects::JdkChoice;
use ::subjects::yaml::Document;
use anyhow::Result;
use clap::{Args, Parser};

use crate::assess::Engine;
use crate::console;
use crate::exit::refuse;
use crate::process::{Isolation, Limits, interrupt};
use crate::site::Site;
use crate::tool::evosuite_runtime;

/// Runs competitions between Java unit-test generators.
#[derive(Parser)]
#[command(
    name = "joust",
    version,
    after_help = "Exit codes: 0 done (also if tools failed), 1 a check did not pass, 2 bad input, 3 joust itself failed, 130 interrupted."
)]
pub enum Command {
    /// Generate and assess a round, then print its leaderboard. Run it again to resume
    Run(round::Run),
    /// Only run the tools of a round
    Generate(round::Generate),
    /// Only measure what a round's tools have generated, here or on another machine
    Assess(round::Assess),
    /// Show how far a round has come, also while it runs
    Status(status::Status),
    /// Give chosen trials another attempt, and record that
    Redo(redo::Redo),
    /// Cancel a round's Slurm jobs
    Cancel(cluster::Cancel),
    /// Join the results folders of a round's shards
    Merge(cluster::Merge),
    /// Do one task of a job array
    #[command(hide = true)]
    Task(cluster::Task),
    /// Measure one folder of tests against one subject
    Measure(measure::Measure),
    /// Write the smallest part of a suite that covers and kills as much
    Minimize(minimize::Minimize),
    /// Generate tests on an old version, and show which fail on a new one
    Regress(regress::Regress),
    /// Print the leaderboard of results folders or JUGE transcripts
    Score(score::Score),
    /// Write a report as HTML, Markdown, LaTeX, CSV or SVG
    Report(report::Report),
    /// Show what the parameters of a swept tool change
    Sweep(studies::Sweep),
    /// Show what tools cover and kill together, and what none does
    Combine(studies::Combine),
    /// Check a results folder against its checksums and a new assessment
    Verify(verify::Verify),
    /// Turn JUGE's result folders into a results folder
    Import(import::Import),
    /// Try a tool as a contest would, and say what to mend
    Check(Box<check::Check>),
    /// List subjects, or write subject files
    #[command(subcommand)]
    Subjects(subjects::Subjects),
    /// Write a round file, or a working wrapper, to start from
    Init(init::Init),
    /// Check this machine, and say how to mend what it lacks
    Doctor(doctor::Doctor),
    /// Show what the cache holds, or prune it
    Cache(cache::Cache),
    /// Print the script that completes joust's arguments in a shell
    Completions(manual::Completions),
    /// Print the man page
    Man(manual::Man),
}

impl Command {
    pub fn execute(self) -> Result<()> {
        if matches!(self, Self::Run(_) | Self::Generate(_) | Self::Assess(_)) {
            interrupt::say_then("interrupted; the same command goes on from here");
        }
        match self {
            Self::Run(command) => command.execute(),
            Self::Generate(command) => command.execute(),
            Self::Assess(command) => command.execute(),
            Self::Status(command) => command.execute(),
            Self::Redo(command) => command.execute(),
            Self::Cancel(command) => command.execute(),
            Self::Merge(command) => command.execute(),
            Self::Task(command) => command.execute(),
            Self::Measure(command) => command.execute(),
            Self::Minimize(command) => command.execute(),
            Self::Regress(command) => command.execute(),
            Self::Score(command) => command.execute(),
            Self::Report(command) => command.execute(),
            Self::Sweep(command) => command.execute(),
            Self::Combine(command) => command.execute(),
            Self::Verify(command) => command.execute(),
            Self::Subjects(command) => command.execute(),
            Self::Import(command) => command.execute(),
            Self::Check(command) => command.execute(),
            Self::Init(command) => command.execute(),
            Self::Doctor(command) => command.execute(),
            Self::Cache(command) => command.execute(),
            Self::Completions(command) => command.execute(),
            Self::Man(command) => command.execute(),
        }
    }
}

#[derive(Args)]
struct SandboxChoice {
    /// Run tools and tests with all your rights and without isolation. The results record it
    #[arg(long)]
    no_sandbox: bool,
}

impl SandboxChoice {
    fn open(&self, limits: Limits) -> Result<Site> {
        if self.no_sandbox {
            console::warn("there is no sandbox: tools and tests can read and change whatever you can");
        }
        Site::open(if self.no_sandbox { Isolation::None } else { Isolation::Bubblewrap }, limits)
    }
}

#[derive(Args)]
struct EngineChoice {
    /// Give every mutant a new JVM and the whole suite. Slow; it defines the verdicts that the default engine gives
    #[arg(long)]
    reference: bool,
}

impl EngineChoice {
    fn engine(&self) -> Engine {
        if self.reference { Engine::Reference } else { Engine::Default }
    }
}

#[derive(Args)]
struct LimitsChoice {
    /// A YAML file with the keys of a round's `limits`
    #[arg(long, value_name = "FILE")]
    limits: Option<PathBuf>,
}

impl LimitsChoice {
    fn read(&self) -> Result<Limits> {
        Ok(self.limits.as_deref().map(|file| Document::read(file)?.parse()).transpose()?.unwrap_or_default())
    }
}

#[derive(Args)]
struct TestLibraries {
    /// Jars and folders that the tests need, separated by colons
    #[arg(long, value_name = "PATHS", value_delimiter = ':')]
    classpath: Vec<PathBuf>,
    /// The tests are EvoSuite 1.0.6's: add its runtime, and use JDK 8
    #[arg(long)]
    evosuite: bool,
}

impl TestLibraries {
    fn jdk(&self, chosen: Option<JdkChoice>) -> Option<JdkChoice> {
        chosen.or(self.evosuite.then_some(JdkChoice::Release(8)))
    }

    fn entries(&self, site: &Site) -> Result<Vec<PathBuf>> {
        if let Some(missing) = self.classpath.iter().find(|entry| !entry.exists()) {
            refuse!("--classpath: {} is not there; name jars or folders that exist", missing.display());
        }
        let runtime = self.evosuite.then(|| evosuite_runtime(&site.cache)).transpose()?;
        Ok(self.classpath.iter().cloned().chain(runtime).collect())
    }
}
