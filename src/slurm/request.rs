//! What joust asks of Slurm.

use std::num::NonZeroUsize;

use anyhow::Result;
use clap::Args;

use super::client;
use crate::console;
use crate::process::Limits;
use crate::store::Trial;
use crate::units::Bytes;

/// By default a task gets at most this much budget, in seconds, and less if that would make fewer tasks than below.
const BATCH_BUDGET: u64 = 3600;
const TASKS: u64 = 500;
/// What the default time limit allows for starting a task, and for assessing each trial, in seconds.
const ALLOWANCE: u64 = 600;

#[derive(Args)]
pub struct Request {
    /// Run the trials as job arrays, and follow them. Run it again to re-attach
    #[arg(long, conflicts_with_all = ["jobs", "shard"])]
    pub slurm: bool,
    /// Submit what is left, and leave
    #[arg(long, requires = "slurm")]
    pub detach: bool,
    /// The partition
    #[arg(long, value_name = "NAME", requires = "slurm")]
    partition: Option<String>,
    /// The account to charge
    #[arg(long, value_name = "NAME", requires = "slurm")]
    account: Option<String>,
    /// For each task, as sbatch takes it [default: twice its budgets, and 12 minutes for each trial]
    #[arg(long, requires = "slurm")]
    time: Option<String>,
    /// For each task, as in 12GiB [default: the memory and disk limits, and 1GiB]
    #[arg(long, alias = "memory", value_name = "SIZE", requires = "slurm")]
    mem: Option<Bytes>,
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

impl Request {
    /// For every job.
    pub(super) fn options(&self, limits: &Limits) -> Result<Vec<String>> {
        let largest = client::largest_node_memory(self.partition.as_deref())?;
        // The sandbox's files are in memory too, and so are joust and its compiler.
        let usual = ((limits.memory.0 + limits.disk.0) >> 20) + 1024;
        let memory = match (self.mem, largest.filter(|&largest| largest < usual)) {
            (Some(asked), _) => asked.0 >> 20,
            (None, Some(largest)) => {
                console::warn(&format!(
                    "no node has the {usual} MiB that the limits call for, so tasks ask for {largest}; lower limits.memory"
                ));
                largest
            }
            (None, None) => usual,
        };
        let mut options = vec![
            "--ntasks=1".to_owned(),
            format!("--cpus-per-task={}", limits.cores),
            "--threads-per-core=1".into(),
            format!("--mem={memory}M"),
        ];
        options.extend(self.partition.iter().map(|name| format!("--partition={name}")));
        options.extend(self.account.iter().map(|name| format!("--account={name}")));
        Ok(options)
    }

    /// For one array, known by `name`.
    pub(super) fn array_options(&self, name: &str, batches: &[Vec<Trial>], limits: &Limits) -> Vec<String> {
        let seconds = |batch: &Vec<Trial>| {
            batch.iter().map(|trial| 2 * trial.budget + limits.preparation.0 + ALLOWANCE).sum::<u64>()
        };
        let minutes = (batches.iter().map(seconds).max().unwrap_or(0) + ALLOWANCE).div_ceil(60);
        let throttle = self.max_running.map(|most| format!("%{most}")).unwrap_or_default();
        let own = [format!("--array=0-{}{throttle}", batches.len() - 1), format!("--comment={name}")];
        let time = format!("--time={}", self.time.clone().unwrap_or(minutes.to_string()));
        [time].into_iter().chain(self.sbatch.iter().cloned()).chain(own).collect()
    }

    /// Unless told otherwise, all tools' trials of one subject, budget and run go to one node.
    pub(super) fn batches<'a>(&self, trials: &[Trial<'a>]) -> Vec<Vec<Trial<'a>>> {
        if let Some(size) = self.batch {
            return trials.chunks(size.get()).map(<[Trial]>::to_vec).collect();
        }
        let budget = |trials: &[Trial]| trials.iter().map(|trial| trial.budget).sum::<u64>();
        let room = (budget(trials) / TASKS).min(BATCH_BUDGET);
        let mut batches: Vec<Vec<Trial>> = Vec::new();
        for heat in trials.chunk_by(|a, b| a.heat() == b.heat()) {
            match batches.last_mut().filter(|last| budget(last) + budget(heat) <= room) {
                Some(last) => last.extend(heat),
                None => batches.push(heat.to_vec()),
            }
        }
        batches
    }
}
