//! `joust run`, `joust generate` and `joust assess`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::{EngineChoice, SandboxChoice, score};
use crate::analysis::Analysis;
use crate::console;
use crate::process::Limits;
use crate::process::cores::{self, Lane};
use crate::round::{self, Round, Work};
use crate::site::Site;
use crate::store::Store;

#[derive(Args)]
pub struct Machine {
    /// How many trials run at once [default: as many as cores and memory allow]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    sandbox: SandboxChoice,
}

impl Machine {
    fn lanes(&self, limits: &Limits) -> Result<Vec<Lane>> {
        cores::lanes(limits, self.jobs.map(NonZeroUsize::get))
    }

    pub fn open(&self, limits: &Limits) -> Result<(Site, Vec<Lane>)> {
        let lanes = self.lanes(limits)?;
        Ok((self.sandbox.open(limits.clone())?, lanes))
    }
}

#[derive(Args)]
struct Judging {
    #[command(flatten)]
    engine: EngineChoice,
    /// Print the leaderboard as JSON
    #[arg(long)]
    json: bool,
}

impl Judging {
    fn assess_and_score(&self, work: &Work) -> Result<()> {
        work.assess(self.engine.engine())?;
        work.store.conclude()?;
        let board = Analysis::of(&work.store.root)?;
        score::print(&board, self.json, false)?;
        ensure!(
            board.unfinished_trials == 0,
            "{} trial(s) are unfinished; `joust run` with the same --out does what is left",
            board.unfinished_trials
        );
        Ok(())
    }
}

#[derive(Args)]
pub struct Generate {
    /// The round file
    round: PathBuf,
    /// The results folder
    #[arg(long, short, value_name = "DIR", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
    /// Check the files, print the number of trials and the hours, and stop
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    machine: Machine,
}

impl Generate {
    pub fn execute(self) -> Result<()> {
        self.then(|work, undone| {
            ensure!(undone == 0, "{undone} trial(s) could not be generated; run the same command again");
            console::note(&format!("all trials are generated; next: joust assess {}", work.store.root.display()));
            Ok(())
        })
    }

    /// Generates, and goes on with `next`, which also gets the number of trials left undone.
    fn then(self, next: impl FnOnce(&Work, usize) -> Result<()>) -> Result<()> {
        let round = Round::read(&self.round)?;
        round.check_secrets(self.out.as_deref())?;
        self.out.as_deref().map(Store::inspect).transpose()?;
        let lanes = self.machine.lanes(&round.limits)?;
        let Some(out) = self.out.filter(|_| !self.dry_run) else {
            return console::result(&estimate(&round, lanes.len()));
        };
        let site = self.machine.sandbox.open(round.limits.clone())?;
        let (store, subjects) = round::begin(&site, &round, &out)?;
        let work = Work { site: &site, store: &store, subjects: &subjects, lanes: &lanes };
        store.conclude()?;
        let undone = work.generate()?;
        store.conclude()?;
        next(&work, undone)
    }
}

fn estimate(round: &Round, lanes: usize) -> String {
    let (tools, subjects, budgets, trials) =
        (round.tools.len(), round.subjects.len(), round.budgets.len(), round.trial_count());
    let hours = (trials / budgets as u64 * round.budgets.iter().sum::<u64>()) as f64 / 3600.0;
    let here = hours / (lanes as u64).min(trials) as f64;
    format!(
        "{trials} trials: {tools} tool(s) x {subjects} subject(s) x {budgets} budget(s) x {} run(s)\n\
         {hours:.2} hours of budget: {here:.2} hours here, with {lanes} at once, or twice that if every tool overruns\n\
         Preparation and assessment come on top.",
        round.runs
    )
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    generate: Generate,
    #[command(flatten)]
    judging: Judging,
}

impl Run {
    pub fn execute(self) -> Result<()> {
        self.generate.then(|work, _| self.judging.assess_and_score(work))
    }
}

#[derive(Args)]
pub struct Assess {
    /// The results folder
    #[arg(value_name = "DIR")]
    results: PathBuf,
    #[command(flatten)]
    machine: Machine,
    #[command(flatten)]
    judging: Judging,
}

impl Assess {
    pub fn execute(self) -> Result<()> {
        let store = Store::write(&self.results)?;
        let (site, lanes) = self.machine.open(&store.plan.limits)?;
        let subjects = round::resume(&site, &store, |_| true)?;
        self.judging.assess_and_score(&Work { site: &site, store: &store, subjects: &subjects, lanes: &lanes })
    }
}
