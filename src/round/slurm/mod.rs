//! Runs a round as job arrays. Slurm says only which tasks are alive: what is done is read from the results folder.

mod client;
mod folder;
mod options;
mod pending;
mod submit;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tracing::{info, warn};

pub use folder::SlurmFolder;
pub use options::SlurmOptions;

use super::executor::{Execution, Executor, MAX_TRIES, Phases, PreparedRound};
use super::local::LocalExecutor;
use super::models::ModelAccess;
use super::prepare::prepare_stored;
use crate::cache::Cache;
use crate::results::store::{HarnessFailure, PlannedTrial, Store, WriterRole};
use crate::sandbox::{Host, cores};
use crate::util::exit::refuse;
use crate::util::pause;
use crate::util::progress;
use client::{SlurmTask, despite_outages};
use pending::{PendingTrial, QueueState, needs_submitting};
use submit::Submitter;

/// Slurm is asked after a twentieth of the time so far, within these bounds.
const POLL: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(30)];

pub struct SlurmExecutor<'a> {
    pub round: PreparedRound<'a>,
    pub options: SlurmOptions,
    /// The folder that answers for the models, if no service does.
    pub replayed: Option<&'a Path>,
}

impl Executor for SlurmExecutor<'_> {
    fn execute(&self, trials: &[PlannedTrial], phases: Phases) -> Result<Execution> {
        let store = self.round.store;
        let (folder, states) = (SlurmFolder::of(&store.root), store.states(trials));
        let unfinished = states.iter().filter(|&&state| !phases.is_done(state)).count();
        let due = trials.iter().zip(states).filter(|(_, state)| phases.can_advance(*state));
        let mut pending: Vec<PendingTrial> =
            due.map(|(&trial, _)| PendingTrial { trial, path: trial.path(), submitted: 0 }).collect();
        let beyond_these_phases = unfinished - pending.len();
        if pending.is_empty() {
            folder.clear();
            return Ok(Execution::Ended { unfinished });
        }
        let program = folder.fill(self.round, phases)?;
        self.options.clusters().try_for_each(|name| folder.note_cluster(name))?;
        let mut submitter = Submitter::new(self.round, &self.options, phases, self.replayed, &folder, program)?;

        let bar = progress::start("on Slurm", pending.len(), pending.iter().map(|it| it.trial.budget).sum());
        let (start, mut reasons_told) = (Instant::now(), BTreeSet::new());
        loop {
            // Slurm is asked before the results are read, so a task that has just ended is seen with its results.
            let jobs = folder.jobs().context("the folder for Slurm has gone")?;
            let tasks = despite_outages(|| jobs.tasks())?;
            tell_why_tasks_wait(&tasks, &mut reasons_told);
            let queue = queue_states(&folder, &tasks);
            let state = |it: &PendingTrial| queue.get(&it.path).copied().unwrap_or(QueueState::Absent);
            let started: Vec<PlannedTrial> =
                pending.iter().filter(|it| state(it) != QueueState::Waiting).map(|it| it.trial).collect();
            let mut done = HashSet::new();
            for (trial, _) in started.iter().zip(store.states(&started)).filter(|(_, state)| phases.is_done(*state)) {
                bar.advance(trial.budget, &trial.to_string());
                done.insert(trial.path());
            }
            pending.retain(|it| !done.contains(&it.path));
            if folder.is_cancelled() {
                despite_outages(|| jobs.cancel())?;
                bail!("the round's jobs were cancelled; the same command goes on from here");
            }

            let at_limit: HashSet<String> =
                store.failures().into_iter().filter(|it| it.exceeded_limit).map(|it| it.trial).collect();
            let is_any_queued = pending.iter().any(|it| state(it) != QueueState::Absent);
            let mut due: Vec<&mut PendingTrial> = pending
                .iter_mut()
                .filter(|it| needs_submitting(state(it), it.submitted, at_limit.contains(&it.path)))
                .collect();
            if due.is_empty() && !is_any_queued {
                break;
            }
            let left = submitter.submit(&mut due, tasks.len())?;
            if self.options.detach {
                if left > 0 {
                    warn!("{left} trial(s) are not submitted yet; run the same command again later");
                }
                return Ok(Execution::Detached);
            }
            thread::sleep(pause::length((start.elapsed() / 20).clamp(POLL[0], POLL[1])));
        }
        note_lost_trials(store, &folder, &pending);
        if pending.is_empty() {
            folder.clear();
        }
        Ok(Execution::Ended { unfinished: pending.len() + beyond_these_phases })
    }
}

/// Each reason is told once.
fn tell_why_tasks_wait(tasks: &[SlurmTask], told: &mut BTreeSet<String>) {
    for reason in tasks.iter().filter_map(|task| task.waiting.as_ref()) {
        if reason != "None" && !told.contains(reason) {
            info!("Slurm has tasks waiting for: {reason}");
            told.insert(reason.clone());
        }
    }
}

/// Of the trials that these tasks have, by their folders.
fn queue_states(folder: &SlurmFolder, tasks: &[SlurmTask]) -> HashMap<String, QueueState> {
    let (mut arrays, mut states) = (HashMap::new(), HashMap::new());
    for task in tasks {
        let array = arrays.entry(&task.array).or_insert_with(|| folder.array(&task.array).ok());
        let batch = array.as_ref().and_then(|array| array.batches.get(task.index));
        let state = if task.waiting.is_some() { QueueState::Waiting } else { QueueState::Running };
        states.extend(batch.into_iter().flatten().map(|path| (path.clone(), state)));
    }
    states
}

/// Records a failure for each trial whose tasks ended without recording one.
fn note_lost_trials(store: &Store, folder: &SlurmFolder, pending: &[PendingTrial]) {
    let known: BTreeSet<String> = store.failures().into_iter().map(|failure| failure.trial).collect();
    for PendingTrial { trial, .. } in pending.iter().filter(|it| !known.contains(&it.path)) {
        let reason =
            format!("{MAX_TRIES} jobs ended without it; see {}, and check --time and --mem", folder.logs().display());
        store.note_failure(trial, Some(&HarnessFailure::new(trial, "on Slurm", reason)));
    }
}

/// What one task of a job array does on its node.
pub fn run_task(results: &Path, array: &str, index: usize) -> Result<()> {
    let (store, folder) = (Store::write(results, WriterRole::SlurmTask)?, SlurmFolder::of(results));
    let array = folder.array(array)?;
    let batch: HashSet<&String> = array.batches.get(index).context("the array has no such task")?.iter().collect();
    let mut trials = store.plan.trials();
    trials.retain(|trial| batch.contains(&trial.path()));

    let lanes = cores::lanes(&store.plan.limits, Some(1))?;
    let host = Host::with_cache(Cache::on_node(folder.seed())?, array.isolation, store.plan.limits.clone())?;
    let subjects = prepare_stored(&host, &store, &trials)?;
    let round = PreparedRound { host: &host, store: &store, subjects: &subjects };
    let executor =
        LocalExecutor { round, lanes: &lanes, models: &ModelAccess::new(results, array.replayed.as_deref())? };
    if let Execution::Ended { unfinished } = executor.execute(&trials, array.phases)? {
        ensure!(unfinished == 0, "{unfinished} trial(s) are unfinished");
    }
    Ok(())
}

/// Cancels a round's jobs, and returns how many tasks that were.
pub fn cancel(store: &Store) -> Result<usize> {
    let folder = SlurmFolder::of(&store.root);
    let Some(jobs) = folder.jobs() else {
        refuse!("{} has had no Slurm job; a local round stops at Ctrl-C", store.root.display());
    };
    folder.mark_cancelled()?;
    let count = despite_outages(|| jobs.tasks())?.len();
    despite_outages(|| jobs.cancel())?;
    Ok(count)
}
