//! `joust cancel`, `joust merge`, and the command that Slurm's tasks run.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::cache::Cache;
use crate::console;
use crate::exit::refuse;
use crate::process::cores;
use crate::round::{self, Work};
use crate::site::Site;
use crate::slurm::{Depot, client};
use crate::store::{self, Role, Store};

#[derive(Args)]
pub struct Task {
    results: PathBuf,
    array: String,
    index: usize,
}

impl Task {
    pub fn execute(self) -> Result<()> {
        let (store, depot) = (Store::write(&self.results, Role::Task)?, Depot::of(&self.results));
        let array = depot.array(&self.array)?;
        let batch: HashSet<&String> =
            array.batches.get(self.index).context("the array has no such task")?.iter().collect();
        let mut trials = store.plan.trials();
        trials.retain(|trial| batch.contains(&trial.path()));

        let lanes = cores::lanes(&store.plan.limits, Some(1))?;
        let site = Site::with(Cache::on_node(depot.seed())?, array.isolation, store.plan.limits.clone())?;
        let subjects = round::resume(&site, &store, &trials)?;
        let unfinished =
            Work { site: &site, store: &store, subjects: &subjects, lanes: &lanes }.run(&trials, array.halves)?;
        ensure!(unfinished == 0, "{unfinished} trial(s) are unfinished");
        Ok(())
    }
}

#[derive(Args)]
pub struct Cancel {
    /// The results folder
    #[arg(value_name = "DIR")]
    results: PathBuf,
}

impl Cancel {
    pub fn execute(self) -> Result<()> {
        let depot = Depot::of(&Store::read(&self.results)?.root);
        let Some(jobs) = depot.jobs() else {
            refuse!("{} has had no Slurm job; a local round stops at Ctrl-C", self.results.display());
        };
        depot.mark_cancelled()?;
        let count = client::patiently(|| jobs.tasks())?.len();
        client::patiently(|| jobs.cancel())?;
        console::note(&format!("cancelled {count} task(s); finished trials are kept"));
        Ok(())
    }
}

#[derive(Args)]
pub struct Merge {
    /// Results folders of one round
    #[arg(value_name = "DIR", required = true)]
    sources: Vec<PathBuf>,
    /// A new folder, or one of the same round
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
}

impl Merge {
    pub fn execute(self) -> Result<()> {
        let (store, twice) = store::merge(&self.sources, &self.out)?;
        if twice > 0 {
            console::warn(&format!(
                "{twice} trial(s) were generated twice; the earlier attempt counts, and the other is kept aside"
            ));
        }
        let rows = store.rows();
        let done = rows.iter().filter(|(row, _)| row.measures.is_some()).count();
        console::note(&format!(
            "{} has {done} of {} trial(s) finished; next: joust status {0}",
            self.out.display(),
            rows.len()
        ));
        Ok(())
    }
}
