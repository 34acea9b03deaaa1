//! The tables of further metrics. They have no rows for a round without any.

use super::table::{Cell, Table};
use crate::results::analysis::{Analysis, MetricMean, MetricPair};

pub fn means(analysis: &Analysis) -> Table {
    let row = |it: &MetricMean| {
        [
            Cell::text(&it.metric),
            Cell::text(&it.tool),
            Cell::number(it.mean, 3),
            Cell::count(it.trials),
            if it.rated_tests > 0 { Cell::count(it.rated_tests) } else { Cell::text("") },
            Cell::text(&Vec::from_iter(it.given_by.iter().cloned()).join("; ")),
        ]
    };
    Table::new("metrics", "Further metrics", ["metric", "tool", "mean", "trials", "rated tests", "given by"])
        .note("The mean over the trials that have a value. A suite without a test that works has none.")
        .named_by(0..2)
        .rows(analysis.metrics.iter().map(row))
}

pub fn pairs(analysis: &Analysis) -> Table {
    let row = |it: &MetricPair| {
        let names = [&it.metric, &it.tools[0], &it.tools[1]].map(|name| Cell::text(name));
        let figures = [Cell::count(it.subjects), Cell::number(it.difference, 3), Cell::p(Some(it.p))];
        names.into_iter().chain(figures).chain([Cell::text(it.higher.as_deref().unwrap_or("undecided"))])
    };
    let header = ["metric", "tool", "against", "subjects", "difference", "p", "higher"];
    Table::new("metric-pairs", "Pairs of tools on each metric", header)
        .note("A paired permutation test over the subjects on which both tools have a value, with Holm's correction.")
        .named_by(0..2)
        .rows(analysis.metric_pairs.iter().map(row))
}
