//! The command line. It reads arguments, calls the layers below, and prints. No other layer does any of that.

mod cache;
mod check;
mod cluster;
mod console;
mod doctor;
mod export;
mod import;
mod init;
mod llm_tool;
mod logging;
mod manual;
mod measure;
mod metrics;
mod minimize;
mod progress;
mod publish;
mod redo;
mod regress;
mod report;
mod round;
mod score;
mod shared_args;
mod status;
mod studies;
mod subjects;
mod test_command;
mod tool_args;
mod verify;
mod views;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::sandbox;
pub use crate::util::carried::Carried;
use crate::util::exit::Exit;
use crate::util::{carried, interrupt};

/// Runs joust with the arguments of this process.
pub fn main(carried: &'static Carried) -> ExitCode {
    carried::set(carried);
    let arguments: Vec<_> = std::env::args_os().collect();
    let outcome = match &arguments[..] {
        [_, first, home] if first == sandbox::init::ARGUMENT => sandbox::init::run(home.as_ref()).map_err(Into::into),
        [_, first, message, folders @ ..] if first == interrupt::ARGUMENT => {
            console::note(&message.to_string_lossy());
            interrupt::clear_up(folders);
            return ExitCode::from(Exit::Interrupted as u8);
        }
        _ => interrupt::watch().map_err(Into::into).and_then(|()| Cli::parse_from(arguments).execute()),
    };
    let exit = outcome.inspect_err(console::error).map_or_else(|error| Exit::of(&error), |()| Exit::Success);
    ExitCode::from(exit as u8)
}

/// Runs competitions between unit-test generators for Java and Python.
#[derive(Parser)]
#[command(
    name = "joust",
    version,
    after_help = "Exit codes: 0 done (also if tools failed), 1 a check found a problem, 2 bad input, 3 joust itself failed, 130 interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Show each command line that joust runs, and each message to or from a sandbox
    #[arg(long, short, global = true, display_order = 1000)]
    verbose: bool,
}

impl Cli {
    fn execute(self) -> Result<()> {
        logging::start(self.verbose);
        crate::util::progress::show_on(&progress::TerminalProgress);
        self.command.execute()
    }
}

#[derive(Subcommand)]
enum Command {
    /// Generate and assess a round, then print its leaderboard. Run it again to resume
    Run(round::RunArgs),
    /// Only run the tools of a round
    Generate(round::GenerateArgs),
    /// Only measure what a round's tools have generated, here or on another machine
    Assess(round::AssessArgs),
    /// Show how far a round has come, also while it runs
    Status(status::StatusArgs),
    /// Give chosen trials another attempt, and record that
    Redo(redo::RedoArgs),
    /// Cancel a round's Slurm jobs
    Cancel(cluster::CancelArgs),
    /// Join the results folders of a round's shards
    Merge(cluster::MergeArgs),
    /// Do one task of a job array
    #[command(hide = true)]
    Task(cluster::TaskArgs),
    /// Be `builtin: llm`, in its sandbox
    #[command(hide = true)]
    LlmTool(llm_tool::LlmToolArgs),
    /// Be `joust-test`, in a tool's sandbox
    #[command(hide = true)]
    TryTests(test_command::TryTestsArgs),
    /// Measure one folder of tests against one subject
    Measure(measure::MeasureArgs),
    /// Write the smallest part of a suite that covers and kills as much
    Minimize(minimize::MinimizeArgs),
    /// Generate tests on an old version, and show which fail on a new one
    Regress(regress::RegressArgs),
    /// Print the leaderboard of results folders or JUGE transcripts
    Score(score::ScoreArgs),
    /// Write a report as HTML, Markdown, LaTeX, CSV or SVG
    Report(report::ReportArgs),
    /// Write every trial's figures as CSV, and chosen trials in the formats of JaCoCo and PIT
    Export(export::ExportArgs),
    /// Add further metrics to a results folder: what a command prints of each suite, or ratings
    #[command(subcommand)]
    Metrics(metrics::MetricsCommand),
    /// Show what the parameters of a swept tool change
    Sweep(studies::SweepArgs),
    /// Show what tools cover and kill together, and what none does
    Combine(studies::CombineArgs),
    /// Check a results folder against its checksums and a new assessment
    Verify(verify::VerifyArgs),
    /// Write a package of a results folder that is safe to publish, and still verifies
    Publish(publish::PublishArgs),
    /// Turn JUGE's result folders into a results folder
    Import(import::ImportArgs),
    /// Try a tool as a contest would, and say what to mend
    Check(Box<check::CheckArgs>),
    /// List subjects, or write subject files
    #[command(subcommand)]
    Subjects(subjects::SubjectsCommand),
    /// Write a round file, or a working wrapper, to start from
    Init(init::InitArgs),
    /// Check this machine, and say how to mend what it lacks
    Doctor(doctor::DoctorArgs),
    /// Show what the cache holds, or prune it
    Cache(cache::CacheArgs),
    /// Print the script that completes joust's arguments in a shell
    Completions(manual::CompletionsArgs),
    /// Print the man page
    Man(manual::ManArgs),
}

impl Command {
    fn execute(self) -> Result<()> {
        if matches!(self, Self::Run(_) | Self::Generate(_) | Self::Assess(_)) {
            interrupt::say_on_interrupt("interrupted; the same command goes on from here");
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
            Self::LlmTool(command) => command.execute(),
            Self::TryTests(command) => command.execute(),
            Self::Measure(command) => command.execute(),
            Self::Minimize(command) => command.execute(),
            Self::Regress(command) => command.execute(),
            Self::Score(command) => command.execute(),
            Self::Report(command) => command.execute(),
            Self::Export(command) => command.execute(),
            Self::Metrics(command) => command.execute(),
            Self::Sweep(command) => command.execute(),
            Self::Combine(command) => command.execute(),
            Self::Verify(command) => command.execute(),
            Self::Publish(command) => command.execute(),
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
