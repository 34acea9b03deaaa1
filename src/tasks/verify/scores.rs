//! Checks the transcript, and the scores that it gives, against the records.

use std::collections::HashMap;
use std::fs;

use scoring::transcript::{self, COLUMNS, TASK_COLUMNS};
use scoring::{Missing, Trial};

use super::discrepancy::Discrepancy;
use crate::results::store::Store;
use crate::results::store::layout::TRANSCRIPT;

/// `rows` are the plan's trials, as their records have them.
pub fn check(store: &Store, rows: &[Trial]) -> Vec<Discrepancy> {
    let read =
        fs::read(store.transcript()).map_err(anyhow::Error::from).and_then(|bytes| Ok(transcript::read(&bytes)?));
    let published = match read {
        Ok(published) => published,
        Err(error) => return vec![Discrepancy::at(TRANSCRIPT, format!("cannot be read: {error}"))],
    };
    let mut problems = Vec::new();
    let mut recorded: HashMap<String, &Trial> = rows.iter().map(|trial| (trial.to_string(), trial)).collect();
    for row in &published {
        match recorded.remove(&row.to_string()) {
            None => problems.push(format!("has a row too many for {row}")),
            Some(trial) if trial.measures.is_none() && row.measures.is_some() => {
                problems.push(format!("has figures for {row}, but no record does"));
            }
            Some(trial) if trial.measures.is_some() && row.measures.is_none() => {
                problems.push(format!("has no figures for {row}, but its record does; `joust assess` writes it anew"));
            }
            Some(trial) => problems.extend(COLUMNS.into_iter().chain(TASK_COLUMNS).filter_map(|column| {
                let [here, there] = [row, trial].map(|trial| transcript::cell(trial, column));
                (here != there).then(|| format!("has {column} {here} for {row}, but its record gives {there}"))
            })),
        }
    }
    problems.extend(
        rows.iter().filter(|trial| recorded.contains_key(&trial.to_string())).map(|trial| format!("lacks {trial}")),
    );

    let [theirs, ours] =
        [&published[..], rows].map(|trials| scoring::leaderboard(trials, &store.plan.rules, Missing::Zero));
    for tool in &ours.tools {
        let other = theirs.tools.iter().find(|other| other.name == tool.name).map_or(0.0, |other| other.score);
        if (other - tool.score).abs() > 1e-9 {
            problems.push(format!("gives {} a score of {other:.4}, but the records give {:.4}", tool.name, tool.score));
        }
    }
    problems.into_iter().map(|problem| Discrepancy::at(TRANSCRIPT, problem)).collect()
}
