//! Runs a round as job arrays. Slurm says only which tasks are alive: what is done is read from the results folder.

pub mod client;
mod depot;
mod request;
mod submit;

use std::collections::{BTreeSet, HashMap};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

pub use depot::{Array, Depot};
pub use request::Request;

use client::Jobs;
use submit::Submitter;

use crate::console::{self, Progress};
use crate::process;
use crate::round::{ATTEMPTS, Halves};
use crate::site::Site;
use crate::store::{Failure, Store, Trial};
use crate::subject::Prepared;
use crate::units::now;

/// Slurm is asked after a twentieth of the time so far, within these bounds.
const POLL: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(30)];

pub struct Follower<'a> {
    pub site: &'a Site,
    pub store: &'a Store,
    pub subjects: &'a [Prepared],
    pub request: &'a Request,
    pub halves: Halves,
}

/// A trial that is not done.
struct Open<'a> {
    trial: Trial<'a>,
    path: String,
    submitted: u32,
}

/// The folders of the trials in tasks that are alive, and for each whether its task waits.
type Covered = HashMap<String, bool>;

impl Follower<'_> {
    /// Returns how many trials are unfinished, or `None` if it has left the jobs to themselves.
    pub fn run(&self) -> Result<Option<usize>> {
        let (trials, depot) = (self.store.plan.trials(), Depot::of(&self.store.root));
        let states = self.store.states(&trials);
        let unfinished = states.iter().filter(|&&state| !self.halves.is_done(state)).count();
        let due = trials.iter().zip(states).filter(|(_, state)| self.halves.can_advance(*state));
        let mut open: Vec<Open> = due.map(|(&trial, _)| Open { trial, path: trial.path(), submitted: 0 }).collect();
        let beyond_reach = unfinished - open.len();
        if open.is_empty() {
            depot.clear();
            return Ok(Some(unfinished));
        }
        let program = depot.stock(self.site, self.store, self.subjects)?;
        self.request.clusters().try_for_each(|name| depot.note_cluster(name))?;
        let mut submitter = Submitter::new(self, &depot, program)?;

        let progress = Progress::new("on Slurm", open.len(), open.iter().map(|it| it.trial.budget).sum());
        let (start, mut told) = (Instant::now(), BTreeSet::new());
        loop {
            // In this order, a task that has just ended shows its results.
            let jobs = depot.jobs().context("the folder for Slurm has gone")?;
            let (covered, alive) = self.covered(&depot, &jobs, &mut told)?;
            self.strike_done(&mut open, &covered, &progress);
            if depot.is_cancelled() {
                client::patiently(|| jobs.cancel())?;
                bail!("the round's jobs were cancelled; the same command goes on from here");
            }
            let failures = self.store.failures().into_iter();
            let hopeless: BTreeSet<String> = failures.filter(|it| it.exceeded_limit).map(|it| it.trial).collect();
            let is_due = |it: &&mut Open| {
                !covered.contains_key(&it.path) && it.submitted < if hopeless.contains(&it.path) { 1 } else { ATTEMPTS }
            };
            let mut due: Vec<&mut Open> = open.iter_mut().filter(is_due).collect();
            let left = submitter.submit(&mut due, alive)?;
            if due.is_empty() && open.iter().all(|it| !covered.contains_key(&it.path)) {
                break;
            }
            if self.request.detach {
                if left > 0 {
                    console::warn(&format!("{left} trial(s) are not submitted yet; run the same command again later"));
                }
                return Ok(None);
            }
            thread::sleep((start.elapsed() / 20).clamp(POLL[0], POLL[1]));
        }
        self.blame_slurm(&depot, &open);
        if open.is_empty() {
            depot.clear();
        }
        Ok(Some(open.len() + beyond_reach))
    }

    /// Also returns how many tasks are alive, and tells each new reason for which some wait.
    fn covered(&self, depot: &Depot, jobs: &Jobs, told: &mut BTreeSet<String>) -> Result<(Covered, usize)> {
        let tasks = client::patiently(|| jobs.tasks())?;
        let (mut arrays, mut covered) = (HashMap::new(), Covered::new());
        for task in &tasks {
            let array = arrays.entry(&task.array).or_insert_with(|| depot.array(&task.array).ok());
            let batch = array.as_ref().and_then(|array| array.batches.get(task.index));
            covered.extend(batch.into_iter().flatten().map(|path| (path.clone(), task.waiting.is_some())));
            if let Some(reason) =
                task.waiting.as_ref().filter(|reason| *reason != "None" && told.insert((*reason).clone()))
            {
                console::note(&format!("Slurm has tasks waiting for: {reason}"));
            }
        }
        Ok((covered, tasks.len()))
    }

    fn strike_done(&self, open: &mut Vec<Open>, covered: &Covered, progress: &Progress) {
        let started: Vec<Trial> =
            open.iter().filter(|it| covered.get(&it.path) != Some(&true)).map(|it| it.trial).collect();
        let done = started.iter().zip(self.store.states(&started)).filter(|(_, state)| self.halves.is_done(*state));
        let done: BTreeSet<String> =
            done.map(|(trial, _)| (progress.advance(trial.budget, &trial.to_string()), trial.path()).1).collect();
        open.retain(|it| !done.contains(&it.path));
    }

    /// Gives a reason to the trials whose tasks could not.
    fn blame_slurm(&self, depot: &Depot, open: &[Open]) {
        let known: BTreeSet<String> = self.store.failures().into_iter().map(|failure| failure.trial).collect();
        for Open { trial, path, .. } in open.iter().filter(|it| !known.contains(&it.path)) {
            let reason = format!(
                "{ATTEMPTS} jobs ended without it; see {}, and check --time and --mem",
                depot.folder.join("logs").display()
            );
            self.store.note_failure(
                trial,
                Some(&Failure {
                    trial: path.clone(),
                    phase: "on Slurm".into(),
                    reason,
                    host: process::host(),
                    time: now(),
                    exceeded_limit: false,
                }),
            );
        }
    }
}
