//! `joust metrics`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand};
use scoring::{counted, ratings};

use super::console;
use super::shared_args::{MachineArgs, SandboxArgs, SelectionArgs, check_out_folder, refuse_used_folder};
use crate::results::analysis::Analysis;
use crate::results::store::{Store, WriterRole};
use crate::results::tables;
use crate::tasks::metrics::command::{self, MetricCommand};
use crate::tasks::metrics::import::import;
use crate::tasks::metrics::sample::{self, RatingSampleOptions};
use crate::util::exit::{CheckFailed, refuse};
use crate::util::units::Seconds;

#[derive(Subcommand)]
pub enum MetricsCommand {
    /// Run a command on each suite, in the sandbox, and store the numbers that it prints
    Run(MetricRunArgs),
    /// Write a blind, seeded sample of tests, with a sheet for raters
    Sample(MetricSampleArgs),
    /// Store a sheet of ratings
    Import(MetricImportArgs),
}

impl MetricsCommand {
    pub fn execute(self) -> Result<()> {
        match self {
            Self::Run(command) => command.execute(),
            Self::Sample(command) => command.execute(),
            Self::Import(command) => command.execute(),
        }
    }
}

#[derive(Args)]
pub struct MetricRunArgs {
    /// A results folder
    #[arg(value_name = "DIR")]
    results: PathBuf,
    /// The metric's name
    #[arg(long, value_parser = name)]
    name: String,
    /// A folder with the command's files. It starts in a copy of it
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
    /// How long it may take on one suite
    #[arg(long, value_name = "TIME", default_value = "60")]
    timeout: Seconds,
    /// Drop the stored values of this name, and measure all suites again
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    machine: MachineArgs,
    /// The program and its arguments, with the placeholders {suite}, {class}, {sources} and {classpath}
    #[arg(last = true, required = true, value_name = "COMMAND")]
    words: Vec<String>,
}

impl MetricRunArgs {
    fn execute(self) -> Result<()> {
        if let Some(path) = self.path.as_ref().filter(|path| !path.is_dir()) {
            refuse!("--path: {} is not a folder; name the one that has the command's files", path.display());
        }
        let store = Store::write(&self.results, WriterRole::Exclusive)?;
        let (host, lanes) = self.machine.open(&store.plan.limits)?;
        let Self { name, words, path, timeout, replace, selection, .. } = self;
        let metric =
            MetricCommand { name, words, folder: path, time_limit: timeout, replace, selection: selection.into() };
        let failures = command::run(&host, &lanes, &store, &metric)?;
        print_means(&store)?;
        let Some(first) = failures.first() else { return Ok(()) };
        let suites = counted(failures.len(), "suite has", "suites have");
        Err(CheckFailed(format!("{suites} no value; mend the command, and run this again. First, {first}")).into())
    }
}

#[derive(Args)]
pub struct MetricSampleArgs {
    /// A results folder. It keeps the key, which says whose each test is
    #[arg(value_name = "DIR")]
    results: PathBuf,
    /// A new folder for the raters
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// How many tests of each tool
    #[arg(long, short = 'n', value_name = "N", default_value = "20")]
    tests: NonZeroUsize,
    /// Chooses the sample
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// What is to be rated. The sheet gets a column for each
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', default_value = "readability", value_parser = name)]
    metrics: Vec<String>,
    /// The least and the greatest rating
    #[arg(long, value_name = "LEAST..MOST", default_value = "1..5", value_parser = scale, allow_hyphen_values = true)]
    scale: [f64; 2],
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

impl MetricSampleArgs {
    fn execute(self) -> Result<()> {
        check_out_folder("--out", &self.out)?;
        refuse_used_folder(&self.out)?;
        let store = Store::write(&self.results, WriterRole::Exclusive)?;
        let host = self.sandbox.open(store.plan.limits.clone())?;
        let Self { tests, seed, metrics, scale, selection, out, .. } = self;
        let options = RatingSampleOptions { tests: tests.get(), seed, metrics, scale, selection: selection.into() };
        let tests = counted(sample::draw(&host, &store, &options, &out)?, "test", "tests");
        let [least, most] = scale;
        console::note(&format!(
            "wrote {tests}, to be rated from {least} to {most}; give raters only {}",
            out.display()
        ));
        console::result(&out.join("sheet.csv").display().to_string())
    }
}

#[derive(Args)]
pub struct MetricImportArgs {
    /// A results folder
    #[arg(value_name = "DIR")]
    results: PathBuf,
    /// A CSV file: a sample's sheet, or one with the column tool
    #[arg(value_name = "SHEET")]
    sheet: PathBuf,
    /// The person or model that gave the ratings, unless the sheet has the column rater
    #[arg(long, value_name = "WHO", value_parser = NonEmptyStringValueParser::new())]
    rater: Option<String>,
}

impl MetricImportArgs {
    fn execute(self) -> Result<()> {
        let store = Store::write(&self.results, WriterRole::Exclusive)?;
        import(&store, &self.sheet, self.rater.as_deref())?;
        print_means(&store)
    }
}

fn print_means(store: &Store) -> Result<()> {
    let table = tables::metrics::means(&Analysis::of(&store.root)?);
    if table.rows.is_empty() { Ok(()) } else { console::result(&table.plain()) }
}

fn name(text: &str) -> Result<String, &'static str> {
    let name = Some(ratings::metric_name(text)).filter(|name| ratings::can_be_rated(name));
    name.ok_or("give a name of its own, such as readability")
}

fn scale(text: &str) -> Result<[f64; 2], &'static str> {
    let end = |text: &str| text.trim().parse::<f64>().ok().filter(|value| value.is_finite());
    let ends =
        text.split_once("..").or_else(|| text.split_once('-')).and_then(|(least, most)| end(least).zip(end(most)));
    ends.filter(|(least, most)| least < most).map(Into::into).ok_or("give two numbers, the smaller first, as in 1..5")
}
