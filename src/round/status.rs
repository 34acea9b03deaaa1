//! How far a round has come. It only reads, and may do so while the round runs.

use std::collections::{BTreeMap, HashSet};

use scoring::{Missing, Standing, Trial};
use serde::Serialize;

use super::slurm::SlurmFolder;
use crate::model::{Amount, Spending};
use crate::results::store::{Activity, HarnessFailure, Record, Store, layout};
use crate::tool::generation::GenerationOutcome;

/// In seconds, as in the benchmark of `docs/speed.md`.
const USUAL_ASSESSMENT: f64 = 12.0;

#[derive(Serialize)]
pub struct RoundStatus {
    pub trials: usize,
    pub done: usize,
    /// Awaiting assessment.
    pub generated: usize,
    /// Not begun.
    pub waiting: usize,
    pub running: Vec<Activity>,
    /// Given up by the harness. Running the round again tries them again.
    pub failed: Vec<HarnessFailure>,
    pub complete: bool,
    /// At the present number of lanes, or with one if nothing runs.
    pub seconds_left: u64,
    pub slurm: Option<SlurmQueue>,
    /// What the models' services have answered, in all attempts. `None` if that is nothing.
    pub spending: Option<Spending>,
    pub max_cost: Option<Amount>,
    /// For each tool, how often its generation did not end in `READY`. These are results.
    pub tool_failures: BTreeMap<String, BTreeMap<GenerationOutcome, usize>>,
    /// Over the runs that all tools have finished.
    pub standings: Vec<Standing>,
    pub standings_trials: usize,
}

#[derive(Serialize)]
pub struct SlurmQueue {
    pub running: usize,
    pub waiting: usize,
}

impl RoundStatus {
    pub fn of(store: &Store) -> Self {
        let (mut running, mut failed) = (store.activities(), store.failures());
        let rows = store.rows();
        let is_done = |(row, record): &(Trial, Option<Record>)| {
            row.measures.is_some() || record.is_some() && !store.plan.can_be_assessed()
        };
        let path = |row: &Trial| layout::trial_path(&row.tool, &row.subject, row.budget, row.run);
        let mut open: BTreeMap<String, bool> =
            rows.iter().filter(|row| !is_done(row)).map(|(row, record)| (path(row), record.is_some())).collect();
        let done = rows.len() - open.len();
        running.sort_by(|a, b| a.trial.cmp(&b.trial));
        failed.sort_by(|a, b| a.trial.cmp(&b.trial));
        // Each open trial is counted once: as running, or else as failed, or else by its state.
        running.dedup_by(|a, b| a.trial == b.trial);
        running.retain(|activity| open.contains_key(&activity.trial));
        for activity in &running {
            open.remove(&activity.trial);
        }
        failed.retain(|failure| open.contains_key(&failure.trial));
        for failure in &failed {
            open.remove(&failure.trial);
        }

        let mut tool_failures: BTreeMap<String, BTreeMap<GenerationOutcome, usize>> = BTreeMap::new();
        for record in rows
            .iter()
            .flat_map(|(_, record)| record)
            .filter(|record| record.generation.outcome != GenerationOutcome::Ready)
        {
            *tool_failures.entry(record.tool.clone()).or_default().entry(record.generation.outcome).or_default() += 1;
        }
        let slurm =
            SlurmFolder::of(&store.root).jobs().filter(|_| done < rows.len()).and_then(|jobs| jobs.tasks().ok()).map(
                |tasks| {
                    let waiting = tasks.iter().filter(|task| task.waiting.is_some()).count();
                    SlurmQueue { running: tasks.len() - waiting, waiting }
                },
            );
        let seconds_left = (work_left(&rows, is_done) / running.len().max(1) as f64).ceil() as u64;

        let block_and_run = |row: &Trial| (row.subject.clone(), row.budget, row.run);
        let unfinished: HashSet<_> =
            rows.iter().filter(|row| !is_done(row)).map(|(row, _)| block_and_run(row)).collect();
        let trials = rows.len();
        let fair: Vec<Trial> =
            rows.into_iter().map(|(row, _)| row).filter(|row| !unfinished.contains(&block_and_run(row))).collect();
        let generated = open.values().filter(|generated| **generated).count();
        Self {
            trials,
            done,
            generated,
            waiting: open.len() - generated,
            running,
            failed,
            complete: done == trials,
            seconds_left,
            slurm,
            spending: store.spending().ok().filter(|spent| spent.answers > 0),
            max_cost: store.plan.max_cost,
            tool_failures,
            standings: scoring::leaderboard(&fair, &store.plan.rules, Missing::Zero).tools,
            standings_trials: fair.len(),
        }
    }
}

/// In seconds on one lane, if each tool goes on as it has so far. One that has not run yet is taken to use its budget,
/// and to write a usual suite.
fn work_left(rows: &[(Trial, Option<Record>)], is_done: impl Fn(&(Trial, Option<Record>)) -> bool) -> f64 {
    let of_tool = |rows: &[(Trial, Option<Record>)]| {
        let records = || rows.iter().flat_map(|(_, record)| record);
        let share = |part: f64, whole: f64, otherwise: f64| if whole > 0.0 { part / 1000.0 / whole } else { otherwise };
        let used = records().map(|it| (it.generation.preparation_ms + it.generation.generation_ms) as f64).sum();
        let pace = share(used, records().map(|it| it.budget as f64).sum(), 1.0);
        let assessed = || records().flat_map(|it| &it.assessment);
        let assessing = share(assessed().map(|it| it.ms as f64).sum(), assessed().count() as f64, USUAL_ASSESSMENT);
        let left = |(row, record): &(Trial, Option<Record>)| {
            assessing + if record.is_some() { 0.0 } else { pace * row.budget as f64 }
        };
        rows.iter().filter(|row| !is_done(row)).map(left).sum::<f64>()
    };
    rows.chunk_by(|a, b| a.0.tool == b.0.tool).map(of_tool).sum()
}
