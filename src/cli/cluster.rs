//! `joust cancel`, `joust merge`, the command that Slurm's tasks run, and the arguments for Slurm.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::console;
use crate::results::store::{self, Store};
use crate::round::slurm::{self, SlurmOptions};
use crate::util::units::Bytes;

#[derive(Args)]
pub struct TaskArgs {
    results: PathBuf,
    array: String,
    index: usize,
}

impl TaskArgs {
    pub fn execute(self) -> Result<()> {
        slurm::run_task(&self.results, &self.array, self.index)
    }
}

#[derive(Args)]
pub struct CancelArgs {
    /// The results folder
    #[arg(value_name = "DIR")]
    results: PathBuf,
}

impl CancelArgs {
    pub fn execute(self) -> Result<()> {
        let count = slurm::cancel(&Store::read(&self.results)?)?;
        console::note(&format!("cancelled {count} task(s); finished trials are kept"));
        Ok(())
    }
}

#[derive(Args)]
pub struct MergeArgs {
    /// Results folders of one round
    #[arg(value_name = "DIR", required = true)]
    sources: Vec<PathBuf>,
    /// A new folder, or one of the same round
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
}

impl MergeArgs {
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

#[derive(Args, Clone)]
pub struct SlurmArgs {
    /// Run the trials as job arrays, and follow them. Run it again to re-attach
    #[arg(long, conflicts_with_all = ["jobs", "shard"])]
    pub slurm: bool,
    /// Submit what is left, and leave
    #[arg(long, requires = "slurm")]
    detach: bool,
    /// The partition
    #[arg(long, value_name = "NAME", requires = "slurm")]
    partition: Option<String>,
    /// The account to charge
    #[arg(long, value_name = "NAME", requires = "slurm")]
    account: Option<String>,
    /// For each task, as sbatch takes it [default: twice its budgets, and for each trial 12 minutes and 5 s a mutant]
    #[arg(long, requires = "slurm")]
    time: Option<String>,
    /// For each task, as in 12GiB [default: the memory and disk limits, and 1GiB]
    #[arg(long, alias = "memory", value_name = "SIZE", requires = "slurm")]
    mem: Option<Bytes>,
    /// In place of --mem, for a cluster that gives out memory by the core
    #[arg(long, value_name = "SIZE", requires = "slurm", conflicts_with = "mem")]
    mem_per_cpu: Option<Bytes>,
    /// Trials in each task [default: up to an hour of budget]
    #[arg(long, value_name = "N", requires = "slurm")]
    batch: Option<NonZeroUsize>,
    /// At most this many tasks of an array at once
    #[arg(long, value_name = "N", requires = "slurm")]
    max_running: Option<NonZeroUsize>,
    /// A further option for sbatch, as in --sbatch=--constraint=epyc
    #[arg(long, value_name = "OPTION", requires = "slurm", allow_hyphen_values = true)]
    sbatch: Vec<String>,
}

impl SlurmArgs {
    pub fn options(&self) -> SlurmOptions {
        let Self { detach, partition, account, time, mem, mem_per_cpu, batch, max_running, sbatch, slurm: _ } =
            self.clone();
        SlurmOptions { detach, partition, account, time, mem, mem_per_cpu, batch, max_running, sbatch }
    }
}
