//! What joust asks of Slurm.

use std::num::NonZeroUsize;

use anyhow::Result;
use tracing::warn;

use super::client::{self, PartitionLimits};
use crate::results::store::PlannedTrial;
use crate::sandbox::Limits;
use crate::util::units::Bytes;

/// By default a task gets at most this much budget, in seconds, and less if that would make fewer tasks than below.
const BATCH_BUDGET: u64 = 3600;
const TASKS: u64 = 500;
/// What the default time limit allows for starting a task, and for each assessment apart from its mutants, in seconds.
const ALLOWANCE: u64 = 600;
/// And for each mutant: enough for a suite with mocks that takes the slow way.
const MUTANT_ALLOWANCE: u64 = 5;

/// The user's choices. `None` leaves a value to joust.
#[derive(Default)]
pub struct SlurmOptions {
    /// Whether to submit what is left, and not wait for it.
    pub detach: bool,
    pub partition: Option<String>,
    pub account: Option<String>,
    /// For each task, as `sbatch` takes it.
    pub time: Option<String>,
    pub mem: Option<Bytes>,
    pub mem_per_cpu: Option<Bytes>,
    /// The number of trials in each task.
    pub batch: Option<NonZeroUsize>,
    /// How many tasks of an array may run at once.
    pub max_running: Option<NonZeroUsize>,
    /// Further options for `sbatch`.
    pub sbatch: Vec<String>,
}

impl SlurmOptions {
    /// What the partition allows.
    pub(super) fn partition_limits(&self) -> Result<PartitionLimits> {
        let partition = self.sbatch_value("--partition").or(self.partition.as_deref());
        let elsewhere = self.sbatch.iter().any(|option| option.starts_with("--cluster") || option.starts_with("-M"));
        if elsewhere {
            Ok(PartitionLimits { memory: None, minutes: None })
        } else {
            client::partition_limits(partition)
        }
    }

    /// The clusters that the user has named, to which a job may have gone.
    pub(super) fn clusters(&self) -> impl Iterator<Item = &str> {
        self.sbatch_value("--clusters").into_iter().flat_map(|names| names.split(','))
    }

    fn sbatch_value(&self, option: &str) -> Option<&str> {
        self.sbatch.iter().rev().find_map(|given| given.strip_prefix(option)?.strip_prefix('='))
    }

    /// For every job.
    pub(super) fn options(&self, limits: &Limits, largest: &PartitionLimits) -> Vec<String> {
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
                warn!(
                    "no node has the {usual} MiB that the limits call for, so tasks ask for {largest}; lower limits.memory"
                );
                largest
            }
            (None, None) => usual,
        };
        Some(format!("--mem={memory}M"))
    }

    /// For one array of so many tasks, known by `name`. Its longest task may need so many seconds.
    pub(super) fn array_options(
        &self,
        name: &str,
        tasks: usize,
        seconds: u64,
        largest: &PartitionLimits,
    ) -> Vec<String> {
        let minutes = (seconds + ALLOWANCE).div_ceil(60).min(largest.minutes.unwrap_or(u64::MAX));
        let throttle = self.max_running.map(|most| format!("%{most}")).unwrap_or_default();
        let own = [format!("--array=0-{}{throttle}", tasks - 1), format!("--comment={name}")];
        let time = format!("--time={}", self.time.clone().unwrap_or(minutes.to_string()));
        [time].into_iter().chain(self.sbatch.iter().cloned()).chain(own).collect()
    }

    /// Unless told otherwise, all tools' trials of one subject, budget and run go to one node.
    pub(super) fn batches<'a>(&self, trials: &[PlannedTrial<'a>]) -> Vec<Vec<PlannedTrial<'a>>> {
        if let Some(size) = self.batch {
            return trials.chunks(size.get()).map(<[PlannedTrial]>::to_vec).collect();
        }
        let budget = |trials: &[PlannedTrial]| trials.iter().map(|trial| trial.budget).sum::<u64>();
        let room = (budget(trials) / TASKS).min(BATCH_BUDGET);
        let mut batches: Vec<Vec<PlannedTrial>> = Vec::new();
        for group in trials.chunk_by(|a, b| a.block_and_run() == b.block_and_run()) {
            match batches.last_mut().filter(|last| budget(last) + budget(group) <= room) {
                Some(last) => last.extend(group),
                None => batches.push(group.to_vec()),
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
