//! The statistics that JUGE reports, to compare with the competitions' papers.

use scoring::statistics::Pair;

use super::table::{Cell, Table};
use crate::results::analysis::Analysis;

/// There are none for one tool.
pub fn all(analysis: &Analysis) -> Vec<Table> {
    let mut tables = vec![ranks(analysis), tests(analysis), pairs(analysis)];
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

fn tests(analysis: &Analysis) -> Table {
    let (friedman, kruskal_wallis) = (analysis.leaderboard.friedman, analysis.statistics.kruskal_wallis);
    let tests =
        [("Friedman", friedman.statistic, friedman.p), ("Kruskal-Wallis", kruskal_wallis.statistic, kruskal_wallis.p)];
    Table::new("juge-tests", "JUGE's tests of all tools", ["test", "statistic", "p"])
        .note("These take each budget of a subject as independent, so their p is too small. Use them to compare with papers.")
        .rows(tests.map(|(name, statistic, p)| [Cell::text(name), Cell::points(statistic), Cell::p(Some(p))]))
}

fn pairs(analysis: &Analysis) -> Table {
    let row = |pair: &Pair| {
        let p = match pair.p_single_step {
            Some(p) if p >= 1e-4 => Cell::number(p, 4),
            other => Cell::p(other),
        };
        let [after_friedman, after_kruskal_wallis] = [pair.p_after_friedman, pair.p_after_kruskal_wallis].map(Cell::p);
        [Cell::text(&pair.tools[0]), Cell::text(&pair.tools[1]), after_friedman, after_kruskal_wallis, p]
    };
    let note = "Conover's tests over blocks. The first two have Holm's correction. The last follows Kruskal-Wallis, \
                as JUGE reports it since 2022. The verdict uses none of them.";
    Table::new(
        "juge-pairs",
        "JUGE's pairs of tools",
        ["tool", "against", "p after Friedman", "p after Kruskal-Wallis", "single-step p"],
    )
    .note(note)
    .named_by(0..2)
    .rows(analysis.statistics.pairs.iter().map(row))
}
