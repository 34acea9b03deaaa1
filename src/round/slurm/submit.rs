//! Submits trials as job arrays, as far as the cluster has room for them.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use tracing::info;

use super::client::{self, PartitionLimits, Submitted};
use super::folder::{JobArray, SlurmFolder};
use super::options::{SlurmOptions, seconds_for};
use super::pending::PendingTrial;
use crate::results::store::PlannedTrial;
use crate::round::executor::{Phases, PreparedRound};

pub(super) struct Submitter<'a> {
    round: PreparedRound<'a>,
    choices: &'a SlurmOptions,
    phases: Phases,
    replayed: Option<&'a Path>,
    folder: &'a SlurmFolder,
    /// The path of joust's binary, within `folder`.
    program: String,
    largest: PartitionLimits,
    options: Vec<String>,
    /// How many of the round's tasks were alive when Slurm last had no room for another.
    full_at: Option<usize>,
}

impl<'a> Submitter<'a> {
    pub fn new(
        round: PreparedRound<'a>,
        choices: &'a SlurmOptions,
        phases: Phases,
        replayed: Option<&'a Path>,
        folder: &'a SlurmFolder,
        program: String,
    ) -> Result<Self> {
        let largest = choices.partition_limits()?;
        let options = choices.options(&round.store.plan.limits, &largest);
        Ok(Self { round, choices, phases, replayed, folder, program, largest, options, full_at: None })
    }

    /// Counts a submission for each trial that Slurm takes, and returns how many it has no room for yet.
    pub fn submit(&mut self, due: &mut [&mut PendingTrial], mut alive: usize) -> Result<usize> {
        if due.is_empty() || self.full_at.is_some_and(|full| alive >= full.max(1)) {
            return Ok(due.len());
        }
        let mutants: HashMap<_, _> =
            self.round.subjects.all(self.round.host)?.into_iter().map(|it| (it.id(), it.mutants().len())).collect();
        let seconds = |PendingTrial { trial, submitted, .. }: &PendingTrial| {
            let mutants = mutants.get(trial.subject.id()).copied().unwrap_or_default();
            seconds_for(trial.budget, mutants, *submitted, &self.round.store.plan.limits)
        };
        let seconds: HashMap<String, u64> = due.iter().map(|it| (it.path.clone(), seconds(it))).collect();
        let batches = self.choices.batches(&due.iter().map(|it| it.trial).collect::<Vec<_>>());
        let batches: Vec<Vec<String>> =
            batches.iter().map(|batch| batch.iter().map(PlannedTrial::path).collect()).collect();

        let (mut rest, mut size, mut taken) = (&batches[..], client::max_array_size()?, 0);
        while !rest.is_empty() && size > 0 {
            let (part, later) = rest.split_at(size.min(rest.len()));
            let longest = part.iter().map(|batch| batch.iter().map(|path| seconds[path]).sum()).max();
            if self.submit_array(part, longest.unwrap_or_default())? {
                (rest, alive, taken) = (later, alive + part.len(), taken + part.iter().map(Vec::len).sum::<usize>());
            } else {
                // Slurm does not say how much room there is.
                size = part.len() / 2;
            }
        }
        if !rest.is_empty() {
            if self.full_at.is_none() {
                info!("Slurm takes no more jobs of yours for now, so the rest is submitted as tasks end");
            }
            self.full_at = Some(alive);
        }
        for pending in &mut due[..taken] {
            pending.submitted += 1;
        }
        Ok(due.len() - taken)
    }

    /// Returns false if there is no room for it.
    fn submit_array(&self, batches: &[Vec<String>], seconds: u64) -> Result<bool> {
        let PreparedRound { host, store, .. } = self.round;
        let replayed = self.replayed.map(Path::to_owned);
        let array = JobArray { phases: self.phases, isolation: host.isolation(), replayed, batches: batches.to_vec() };
        let name = self.folder.add(store, &array)?;
        let jobs = self.folder.jobs().context("the folder for Slurm has gone")?;
        let own = self.choices.array_options(&name, batches.len(), seconds, &self.largest);
        let options = [&self.options[..], &own, &[format!("--job-name={}", jobs.name)]].concat();
        let command = format!("exec ./{} task .. {name} \"$SLURM_ARRAY_TASK_ID\"", self.program);
        let size = format!("{} trial(s) in {} task(s)", batches.iter().map(Vec::len).sum::<usize>(), batches.len());
        let mut unanswered = false;
        client::despite_outages(|| {
            if unanswered && jobs.tasks()?.iter().any(|task| task.array == name) {
                info!("submitted a job: {size}");
                return Ok(true);
            }
            match client::submit(&self.folder.folder, &options, &command)? {
                Submitted::Job { id, cluster } => {
                    cluster.iter().try_for_each(|name| self.folder.note_cluster(name))?;
                    info!("submitted job {id}: {size}");
                    Ok(true)
                }
                Submitted::NoRoom => Ok(false),
                Submitted::NoAnswer(error) => {
                    unanswered = true;
                    Err(error)
                }
            }
        })
    }
}
