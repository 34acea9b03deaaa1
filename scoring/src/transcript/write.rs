//! Writes a transcript.

use std::io;

use super::{BUG, COLUMNS, LOST, TASK_COLUMNS};
use crate::sheet::FORMULA;
use crate::{Task, Trial};

/// Writes the header and a row for each trial. Percentages keep every digit, so that the file scores as the trials do.
pub fn write(trials: &[Trial], output: impl io::Write) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(output);
    let has_bugs = trials.iter().any(|trial| trial.bug.is_some());
    let has_task = trials.iter().flat_map(|trial| &trial.measures).any(|it| it.task != Task::Regression);
    let columns = || COLUMNS.into_iter().chain(TASK_COLUMNS.into_iter().filter(|_| has_task));
    csv.write_record(columns().chain(has_bugs.then_some(BUG)))?;
    for trial in trials {
        let bug = has_bugs.then(|| text(trial.unit()));
        csv.write_record(columns().map(|column| cell(trial, column)).chain(bug))?;
    }
    csv.flush()
}

/// What a trial has in one of the [`COLUMNS`] or [`TASK_COLUMNS`].
///
/// # Panics
/// If there is no such column.
pub fn cell(trial: &Trial, column: &str) -> String {
    match (column, &trial.measures) {
        ("tool", _) => text(&trial.tool),
        ("benchmark", _) => text(&trial.subject),
        ("class", _) => text(&trial.class),
        ("run", _) => trial.run.to_string(),
        ("timeBudget", _) => trial.budget.to_string(),
        (_, None) => LOST.to_owned(),
        ("preparationTime", Some(m)) => m.preparation_ms.to_string(),
        ("generationTime", Some(m)) => m.generation_ms.to_string(),
        ("executionTime", Some(m)) => m.execution_ms.to_string(),
        ("testcaseNumber", Some(m)) => m.tests.to_string(),
        ("uncompilableNumber", Some(m)) => m.uncompilable_classes.to_string(),
        ("brokenTests", Some(m)) => m.broken_tests.to_string(),
        ("failTests", Some(m)) => m.revealing_tests.to_string(),
        ("linesTotal", Some(m)) => m.lines.total.to_string(),
        ("linesCovered", Some(m)) => m.lines.count.to_string(),
        ("linesCoverageRatio", Some(m)) => m.lines.percent.to_string(),
        ("conditionsTotal", Some(m)) => m.branches.total.to_string(),
        ("conditionsCovered", Some(m)) => m.branches.count.to_string(),
        ("conditionsCoverageRatio", Some(m)) => m.branches.percent.to_string(),
        ("mutantsTotal", Some(m)) => m.mutants_killed.total.to_string(),
        ("mutantsCovered", Some(m)) => m.mutants_covered.count.to_string(),
        ("mutantsCoverageRatio", Some(m)) => m.mutants_covered.percent.to_string(),
        ("mutantsKilled", Some(m)) => m.mutants_killed.count.to_string(),
        ("mutantsKillRatio", Some(m)) => m.mutants_killed.percent.to_string(),
        ("mutantsAlive", Some(m)) => m.mutants_covered.count.saturating_sub(m.mutants_killed.count).to_string(),
        ("totalTestClasses", Some(m)) => m.classes.to_string(),
        ("task", Some(m)) => m.task.to_string(),
        ("failToFail", Some(m)) => m.fail_to_fail.to_string(),
        ("passToFail", Some(m)) => m.pass_to_fail.to_string(),
        _ => unreachable!("{column} is not a column"),
    }
}

/// Keeps a spreadsheet from taking a cell for a formula.
pub fn text(value: &str) -> String {
    if value.starts_with(FORMULA) { format!("'{value}") } else { value.to_owned() }
}
