//! Gives chosen trials of a results folder another attempt.

use anyhow::Result;

use crate::assess::MEASURING_RULES;
use crate::results::analysis::Selection;
use crate::results::store::{PlannedTrial, Store};
use crate::util::exit::refuse;

pub struct RedoOptions {
    pub selection: Selection,
    pub reason: Option<String>,
    /// Keep the suites, and only assess them again.
    pub assessment_only: bool,
    /// Likewise, and only for the trials that were measured under older rules.
    pub outdated_only: bool,
}

/// Sets the trials' attempts aside, and returns how many those are. The next run of the round does them again.
pub fn redo(store: &mut Store, options: RedoOptions) -> Result<usize> {
    let trials = store.plan.trials();
    let chosen = options.selection.choose(&trials.iter().map(|trial| trial.row(None)).collect::<Vec<_>>())?;
    let stored = trials.iter().zip(chosen).filter(|(trial, chosen)| *chosen && store.folder(trial).exists());
    let is_outdated = |trial: &PlannedTrial| {
        let version = store.record(trial).ok().flatten().and_then(|record| record.measuring_rules());
        version.is_some_and(|version| version < MEASURING_RULES)
    };
    let wanted = stored.map(|(trial, _)| trial).filter(|trial| !options.outdated_only || is_outdated(trial));
    let paths: Vec<String> = wanted.map(PlannedTrial::path).collect();
    let (count, assessment_only) = (paths.len(), options.assessment_only || options.outdated_only);
    if count == 0 && options.outdated_only {
        return Ok(0);
    }
    if count == 0 {
        refuse!("none of these trials has been generated; `joust run` does them");
    }
    if store.plan.only.is_some() && !assessment_only {
        refuse!("imported trials cannot be generated again; pass --assessment");
    }
    let reason = options.reason.unwrap_or(format!("version {MEASURING_RULES} of the measuring rules corrects theirs"));
    store.redo(paths, &reason, assessment_only)?;
    Ok(count)
}
