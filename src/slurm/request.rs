//! What joust asks of Slurm.

use std::num::NonZeroUsize;

use anyhow::Result;
use clap::Args;

use super::client::{self, Largest};
use crate::console;
use crate::process::Limits;
use crate::store::Trial;
use crate::units::Bytes;

/// By default a task gets at most this much budget, in seconds, and less if that would make fewer tasks than below.
const BATCH_BUDGET: u64 = 3600;
const TASKS: u64 = 500;
/// What the default time limit allows for starting a task, and for each assessment apart from its mutants, in seconds.
const ALLOWANCE: u64 = 600;
/// And for each mutant: enough for a suite with mocks that takes the slow way.
const MUTANT_ALLOWANCE: u64 = 5;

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

impl Request {
    /// What the partition allows.
    pub(super) fn largest(&self) -> Result<Largest> {
        let partition = self.sbatch_value("--partition").or(self.partition.as_deref());
        let elsewhere = self.sbatch.iter().any(|option| option.starts_with("--cluster") || option.starts_with("-M"));
        if elsewhere { Ok(Largest { memory: None, minutes: None }) } else { client::largest(partition) }
    }

    /// The clusters that the user has named, to which a job may have gone.
    pub(super) fn clusters(&self) -> impl Iterator<Item = &str> {
        self.sbatch_value("--clusters").into_iter().flat_map(|names| names.split(','))
    }

    fn sbatch_value(&self, option: &str) -> Option<&str> {
        self.sbatch.iter().rev().find_map(|given| given.strip_prefix(option)?.strip_prefix('='))
    }

    /// For every job.
    pub(super) fn options(&self, limits: &Limits, largest: &Largest) -> Vec<String> {
        let mut options =
            vec!["--ntasks=1".to_owned(), format!("--cpus-per-task={}", limits.cores), "--threads-per-core=1".into()];
        options.extend(self.memory_option(limits, largest.memory));
        options.extend(self.partition.iter().map(|name| format!("--partition={name}")));
        options.extend(self.account.iter().map(|name| format!("--account={name}")));
        options
    }

    /// `sbatch` refuses to be told the memory in two ways.
    fn memory_option(&self, limits: &Limits, largest: Option<u64>) -> Option<String> {
        if self.sbatch.iter().any(|option| option.starts_with("--mem-per-")) {
            return None;
        }
        if let Some(each) = self.mem_per_cpu {
            return Some(format!("--mem-per-cpu={}M", each.0 >> 20));
        }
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
        Some(format!("--mem={memory}M"))
    }

    /// For one array of so many tasks, known by `name`. Its longest task may need so many seconds.
    pub(super) fn array_options(&self, name: &str, tasks: usize, seconds: u64, largest: &Largest) -> Vec<String> {
        let minutes = (seconds + ALLOWANCE).div_ceil(60).min(largest.minutes.unwrap_or(u64::MAX));
        let throttle = self.max_running.map(|most| format!("%{most}")).unwrap_or_default();
        let own = [format!("--array=0-{}{throttle}", tasks - 1), format!("--comment={name}")];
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

/// The time to ask for a trial that has been submitted so often before. Running out of it may be why it is back.
pub(super) fn seconds_for(budget: u64, mutants: usize, submitted: u32, limits: &Limits) -> u64 {
    let assessment = (ALLOWANCE + MUTANT_ALLOWANCE * mutants as u64) * 4_u64.pow(submitted);
    2 * budget + limits.preparation.0 + assessment.min(limits.assessment.0 + ALLOWANCE)
}

#[test]
fn the_time_grows_with_the_mutants_and_with_each_try_up_to_the_limit() {
    let seconds = |mutants, submitted| seconds_for(60, mutants, submitted, &Limits::default()) - 240;
    assert_eq!([seconds(0, 0), seconds(2706, 0), seconds(2706, 1), seconds(2706, 2)], [600, 14_130, 56_520, 87_000]);
}
