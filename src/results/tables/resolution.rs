//! The tables of the task `reveal`. For another task they have no rows.

use scoring::resolution::{Resolution, ResolutionPair, ToolResolution};

use super::scores::level;
use super::table::{Cell, Table};
use crate::results::analysis::Analysis;

pub fn shares(analysis: &Analysis) -> Table {
    let (tools, faults) = analysis.resolution.as_ref().map_or((&[][..], 0), |it| (&it.tools, it.faults));
    let runs = analysis.resolution.as_ref().map_or(0, Resolution::common_runs);
    let header = ["tool", "resolved", "low", "high"]
        .map(String::from)
        .into_iter()
        .chain((1..=runs).map(|k| format!("pass@{k}")));
    let row = |tool: &ToolResolution| {
        let shares = [tool.resolved, tool.low, tool.high].into_iter().chain(tool.pass_at[..runs].iter().copied());
        Vec::from_iter([Cell::text(&tool.name)].into_iter().chain(shares.map(Cell::percent)))
    };
    let note = format!(
        "Shares of {}, with Wilson's {} interval. pass@k is the chance that one of k runs resolves a fault.",
        scoring::counted(faults, "fault", "faults"),
        level(analysis)
    );
    Table::new("resolved", "Faults resolved", header).note(&note).rows(tools.iter().map(row))
}

pub fn pairs(analysis: &Analysis) -> Table {
    let row = |ResolutionPair { tools, leads, p, better, .. }: &ResolutionPair| {
        let verdict = [Cell::p(Some(*p)), Cell::text(better.as_deref().unwrap_or("undecided"))];
        [tools.each_ref().map(|name| Cell::text(name)), leads.map(Cell::count), verdict].concat()
    };
    Table::new(
        "resolved-pairs",
        "Faults resolved, by pairs of tools",
        ["tool", "against", "more often", "less often", "p", "better"],
    )
    .note(
        "The faults that the first tool resolves more and less often than the second. p is from a paired permutation \
             test over the faults, with Holm's correction. With one run and one budget, that is McNemar's exact test.",
    )
    .named_by(0..2)
    .rows(analysis.resolution.iter().flat_map(|it| &it.pairs).map(row))
}
