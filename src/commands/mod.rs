//! The command line.

mod init;
mod measure;
mod report;
mod round;
mod score;
mod subjects;
mod verify;

use anyhow::Result;
use clap::{Args, Parser};

use crate::assess::Engine;
use crate::console;
use crate::process::{Isolation, Limits};
use crate::site::Site;

/// Runs competitions between Java unit-test generators.
#[derive(Parser)]
#[command(
    name = "joust",
    version,
    after_help = "Exit codes: 0 done (also if tools failed), 1 a check did not pass, 2 bad input, 3 joust itself failed."
)]
pub enum Command {
    /// Generate and assess a round, then print its leaderboard. Run it again to resume
    Run(round::Run),
    /// Only run the tools of a round
    Generate(round::Generate),
    /// Only measure what a round's tools have generated, here or on another machine
    Assess(round::Assess),
    /// Measure one folder of tests against one subject
    Measure(measure::Measure),
    /// Print the leaderboard of results folders or JUGE transcripts
    Score(score::Score),
    /// Write a report as HTML, Markdown, LaTeX, CSV or SVG
    Report(report::Report),
    /// Check a results folder against its checksums and a new assessment
    Verify(verify::Verify),
    /// Look at subjects
    #[command(subcommand)]
    Subjects(subjects::Subjects),
    /// Write a short round file to start from
    Init(init::Init),
}

impl Command {
    pub fn execute(self) -> Result<()> {
        match self {
            Self::Run(command) => command.execute(),
            Self::Generate(command) => command.execute(),
            Self::Assess(command) => command.execute(),
            Self::Measure(command) => command.execute(),
            Self::Score(command) => command.execute(),
            Self::Report(command) => command.execute(),
            Self::Verify(command) => command.execute(),
            Self::Subjects(command) => command.execute(),
            Self::Init(command) => command.execute(),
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
