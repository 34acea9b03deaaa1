//! Results as files for other programs. `docs/exports.md` describes them.

mod figures;
mod means;
mod mutation_report;

use std::collections::BTreeSet;

use anyhow::Result;
use scoring::transcript::text;

pub use mutation_report::mutation_report;

use super::analysis::Analysis;
use figures::{Figure, TrialFigures};

/// File names and their contents.
pub fn tables(analysis: &Analysis) -> Result<[(&'static str, String); 3]> {
    let metrics = Vec::from_iter(BTreeSet::from_iter(analysis.metrics.iter().map(|it| it.metric.as_str())));
    let trials = TrialFigures::of_all(analysis, &metrics)?;
    let columns: Vec<String> =
        figures::names(analysis.task).chain(metrics.iter().map(|name| format!("metric_{name}"))).collect();

    let row = |TrialFigures { trial, status, figures }: &TrialFigures| {
        let (budget, run) = (trial.budget.to_string(), trial.run.to_string());
        (
            [text(&trial.tool), text(&trial.subject), text(&trial.class), budget, run, status.to_string()],
            figures.clone(),
        )
    };
    let by_subject = means::by_subject(analysis, &trials);
    let by_tool = means::by_tool(&by_subject);
    let of_subject = by_subject.into_iter().map(|it| {
        let counts = [it.budget.to_string(), it.trials.to_string(), it.measured.to_string()];
        ([text(it.tool), text(it.subject)].into_iter().chain(counts), it.figures)
    });
    let of_tool = by_tool.into_iter().map(|it| {
        let counts = [it.budget.to_string(), it.subjects.to_string()];
        ([text(it.tool)].into_iter().chain(counts), it.figures)
    });
    Ok([
        (
            "trials.csv",
            csv(&["tool", "subject", "class", "budget", "run", "status"], &columns, trials.iter().map(row))?,
        ),
        ("means.csv", csv(&["tool", "subject", "budget", "trials", "measured"], &columns, of_subject)?),
        ("tools.csv", csv(&["tool", "budget", "subjects"], &columns, of_tool)?),
    ])
}

fn csv<K: IntoIterator<Item = String>>(
    keys: &[&str],
    columns: &[String],
    rows: impl Iterator<Item = (K, Vec<Figure>)>,
) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(keys.iter().copied().chain(columns.iter().map(String::as_str)))?;
    for (key, figures) in rows {
        let cells = figures.into_iter().map(|figure| figure.map_or("NA".into(), |value| (value + 0.0).to_string()));
        writer.write_record(key.into_iter().chain(cells))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}
