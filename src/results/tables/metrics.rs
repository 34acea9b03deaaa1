//! The table of further metrics. It has no rows for a round without any.

use super::table::{Cell, Table};
use crate::results::analysis::{Analysis, MetricMean};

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
