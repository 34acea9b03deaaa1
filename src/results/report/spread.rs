//! How each metric spreads over a tool's measured trials.

use std::collections::BTreeMap;

use scoring::statistics::quantile;
use scoring::{Measures, Rules, Task, points};

use crate::results::analysis::Analysis;
use crate::results::tables::{Cell, Table};

/// From the rules, the budget and the measures.
type SpreadMetric = fn(&Rules, u64, &Measures) -> f64;

const METRICS: [(&str, &str, SpreadMetric); 6] = [
    ("score", "Score of a trial", |rules, budget, measures| points(rules, budget, measures).score),
    ("lines", "Lines covered, %", |_, _, measures| measures.lines.percent),
    ("branches", "Branches covered, %", |_, _, measures| measures.branches.percent),
    ("mutants", "Mutants killed, %", |_, _, measures| measures.mutants_killed.percent),
    ("time", "Generation time, % of the budget", |_, budget, measures| {
        measures.generation_ms as f64 / 10.0 / budget as f64
    }),
    ("broken", "Broken tests, %", |_, _, measures| scoring::Share::of(measures.broken_tests, measures.tests).percent),
];

pub struct MetricSpread<'a> {
    pub id: &'static str,
    pub title: &'static str,
    /// Each tool's place in the leaderboard's list, its name, and its minimum, quartiles and maximum.
    pub tools: Vec<(usize, &'a str, [f64; 5])>,
}

pub fn all(analysis: &Analysis) -> Vec<MetricSpread<'_>> {
    let spread = |(id, title, metric): (&'static str, &'static str, SpreadMetric)| {
        let mut samples: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
        for trial in &analysis.pool.trials {
            let value =
                trial.measures.as_ref().map(|measures| metric(&analysis.leaderboard.rules, trial.budget, measures));
            samples.entry(&trial.tool).or_default().extend(value);
        }
        let tools = analysis.leaderboard.tools.iter().enumerate().filter_map(|(index, tool)| {
            let mut sample = samples.remove(tool.name.as_str()).filter(|sample| !sample.is_empty())?;
            sample.sort_by(f64::total_cmp);
            Some((
                index,
                tool.name.as_str(),
                [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| quantile(&sample, share).unwrap_or(0.0)),
            ))
        });
        let title = match (analysis.task, id) {
            (Task::Extend, "lines") => "New lines, %",
            (Task::Extend, "branches") => "New branches, %",
            (Task::Extend, "mutants") => "New kills, %",
            _ => title,
        };
        MetricSpread { id, title, tools: tools.collect() }
    };
    METRICS.map(spread).into()
}

pub fn table(spreads: &[MetricSpread]) -> Table {
    let rows = spreads.iter().flat_map(|spread| {
        spread
            .tools
            .iter()
            .map(|(_, name, figures)| [spread.title, name].map(Cell::text).into_iter().chain(figures.map(Cell::points)))
    });
    Table::new(
        "spread",
        "Spread",
        ["metric", "tool", "minimum", "first quartile", "median", "third quartile", "maximum"],
    )
    .note("Over each tool's measured trials.")
    .named_by(0..2)
    .rows(rows)
}
