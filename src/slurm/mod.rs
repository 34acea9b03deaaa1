//! Runs a round as job arrays. Slurm says only which tasks are alive: what is done is read from the results folder.

pub mod client;
mod depot;
mod request;

use std::collections::{BTreeSet, HashMap};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

pub use depot::{Array, Depot};
pub use request::Request;

use crate::console::{self, Progress};
use crate::process;
use crate::round::{ATTEMPTS, Halves};
use crate::site::Site;
use crate::store::{Failure, Store, Trial};
use crate::subject::Prepared;
use crate::units::now;

/// Slurm is asked after a twentieth of the time so far, within these bounds.
const POLL: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(30)];
/// How long Slurm's controller may fail to answer.
const OUTAGE: Duration = Duration::from_secs(600);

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
        let options = self.request.options(&self.store.plan.limits)?;
        let program = depot.stock(self.site, self.store, self.subjects)?;
        let name = depot.job_name().context("the folder for Slurm has gone")?;

        let progress = Progress::new("on Slurm", open.len(), open.iter().map(|it| it.trial.budget).sum());
        let (start, mut told) = (Instant::now(), BTreeSet::new());
        loop {
            // In this order, a task that has just ended shows its results.
            let covered = self.covered(&depot, &name, &mut told)?;
            self.strike_done(&mut open, &covered, &progress);
            if depot.is_cancelled() {
                client::cancel(&name)?;
                bail!("the round's jobs were cancelled; the same command goes on from here");
            }
            let lost: Vec<&mut Open> =
                open.iter_mut().filter(|it| !covered.contains_key(&it.path) && it.submitted < ATTEMPTS).collect();
            let due: Vec<Trial> = lost.into_iter().map(|it| (it.submitted += 1, it.trial).1).collect();
            if due.is_empty() && open.iter().all(|it| !covered.contains_key(&it.path)) {
                break;
            }
            self.submit(&depot, &program, &[&options[..], &[format!("--job-name={name}")]].concat(), &due)?;
            if self.request.detach {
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

    /// Tells each new reason for which tasks wait.
    fn covered(&self, depot: &Depot, name: &str, told: &mut BTreeSet<String>) -> Result<Covered> {
        let start = Instant::now();
        let tasks = loop {
            match client::tasks(name) {
                Err(error) if start.elapsed() < OUTAGE => console::warn(&format!("{error:#}; trying again")),
                other => break other?,
            }
            thread::sleep(POLL[1]);
        };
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
        Ok(covered)
    }

    fn strike_done(&self, open: &mut Vec<Open>, covered: &Covered, progress: &Progress) {
        let started: Vec<Trial> =
            open.iter().filter(|it| covered.get(&it.path) != Some(&true)).map(|it| it.trial).collect();
        let done = started.iter().zip(self.store.states(&started)).filter(|(_, state)| self.halves.is_done(*state));
        let done: BTreeSet<String> =
            done.map(|(trial, _)| (progress.advance(trial.budget, &trial.to_string()), trial.path()).1).collect();
        open.retain(|it| !done.contains(&it.path));
    }

    fn submit(&self, depot: &Depot, program: &str, options: &[String], trials: &[Trial]) -> Result<()> {
        if trials.is_empty() {
            return Ok(());
        }
        for batches in self.request.batches(trials).chunks(client::max_array_size()?) {
            let paths = batches.iter().map(|batch| batch.iter().map(Trial::path).collect()).collect();
            let array = depot.add(
                self.store,
                &Array { halves: self.halves, isolation: self.site.sandbox.isolation(), batches: paths },
            )?;
            let options = [options, &self.request.array_options(&array, batches, &self.store.plan.limits)].concat();
            let job = client::submit(
                &depot.folder,
                &options,
                &format!("exec ./{program} task .. {array} \"$SLURM_ARRAY_TASK_ID\""),
            )?;
            let count: usize = batches.iter().map(Vec::len).sum();
            console::note(&format!("submitted job {job}: {count} trial(s) in {} task(s)", batches.len()));
        }
        Ok(())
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
                }),
            );
        }
    }
}
