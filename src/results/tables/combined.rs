//! The tables of combined tools.

use super::table::{Cell, Table};
use crate::assess::{GoalCounts, Mutant};
use crate::results::analysis::CombinedSubject;

pub fn together(subjects: &[CombinedSubject]) -> Table {
    let rows = subjects.iter().flat_map(|union| {
        let row = |name: &str, suites: Cell, own: GoalCounts, alone: Option<GoalCounts>| {
            let mut row = vec![Cell::text(&union.subject), Cell::text(name), suites];
            row.extend(cells(own));
            row.extend(alone.map_or_else(|| [""; 4].map(Cell::text), cells));
            row
        };
        let suites = union.tools.iter().map(|tool| tool.suites).sum();
        let mut rows: Vec<_> =
            union.tools.iter().map(|it| row(&it.name, Cell::count(it.suites), it.own, Some(it.alone))).collect();
        rows.push(row("(together)", Cell::count(suites), union.together, None));
        rows.push(row("(possible)", Cell::text(""), union.total, None));
        rows
    });
    let header =
        "subject, tool, suites, lines, branches, kills, fault, lines alone, branches alone, kills alone, fault alone";
    Table::new("combined", "Combined tools", header.split(", "))
        .note("What all chosen suites of a tool achieve, and what no other tool's do.")
        .named_by(0..2)
        .rows(rows)
}

fn cells(counts: GoalCounts) -> [Cell; 4] {
    [counts.lines, counts.branches, counts.mutants, counts.faults].map(Cell::count)
}

pub fn gaps(subjects: &[CombinedSubject]) -> Table {
    let rows = subjects.iter().flat_map(|union| {
        let lines = |mutants: &[Mutant]| mutants.iter().map(|mutant| mutant.line).collect();
        let branches = union.missed_branches.iter().flat_map(|it| std::iter::repeat_n(it.line, it.missed));
        let gaps: [(&str, Vec<u32>); 4] = [
            ("lines not covered", union.missed_lines.clone()),
            ("branches not taken", branches.collect()),
            ("mutants not reached", lines(&union.unreached_mutants)),
            ("mutants that survive", lines(&union.surviving_mutants)),
        ];
        gaps.into_iter().filter(|(_, lines)| !lines.is_empty()).map(|(what, lines)| {
            [Cell::text(&union.subject), Cell::text(what), Cell::count(lines.len()), Cell::text(&ranges(lines))]
        })
    });
    Table::new("gaps", "What no tool reaches", ["subject", "what", "count", "on lines"])
        .note("What no suite of any tool reaches, by line of the source.")
        .named_by(0..2)
        .rows(rows)
}

fn ranges(mut lines: Vec<u32>) -> String {
    lines.sort_unstable();
    let range = |run: &[u32]| match (run[0], run[run.len() - 1]) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    };
    lines.chunk_by(|a, b| b - a <= 1).map(range).collect::<Vec<_>>().join(", ")
}
