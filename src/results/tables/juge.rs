//! The statistics that JUGE reports, to compare with the competitions' papers.

use scoring::statistics::Pair;

use super::table::{Cell, Table};
use crate::results::analysis::Analysis;

/// There are none for one tool.
pub fn all(analysis: &Analysis) -> Vec<Table> {
    let mut tables = vec![ranks(analysis), pairs(analysis)];
    tables.retain(|table| analysis.leaderboard.tools.len() > 1 && !table.rows.is_empty());
    tables
}

fn ranks(analysis: &Analysis) -> Table {
    let rows =
        analysis.leaderboard.tools.iter().map(|tool| {
            [Cell::text(&tool.name), Cell::number(tool.mean_rank, 3), Cell::number(tool.mean_lowest_rank, 3)]
        });
    Table::new("juge-ranks", "JUGE's mean ranks", ["tool", "until 2023", "in 2024"])
        .note("Until 2023, tied tools shared the mean of their ranks. In 2024, each got the lowest.")
        .rows(rows)
}

fn pairs(analysis: &Analysis) -> Table {
    let row = |pair: &Pair| {
        let p = match pair.p_single_step {
            Some(p) if p >= 1e-4 => Cell::number(p, 4),
            other => Cell::p(other),
        };
        [Cell::text(&pair.tools[0]), Cell::text(&pair.tools[1]), p]
    };
    Table::new("juge-pairs", "JUGE's pairs of tools", ["tool", "against", "p"])
        .note("Conover's test after Kruskal-Wallis, with the single-step correction, as JUGE reports it since 2022.")
        .named_by(0..2)
        .rows(analysis.statistics.pairs.iter().map(row))
}
