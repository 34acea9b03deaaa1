//! The tables of the models' use and of salvage. Each has no rows for a round without that.

use super::table::{Cell, Table};
use crate::results::analysis::{Analysis, ModelTotals, SalvageEffect};

pub fn usage(analysis: &Analysis) -> Table {
    let unknown = || Cell::text("unknown");
    let count = |count: u64| Cell::number(count as f64, 0);
    let row = |totals: &ModelTotals| {
        [
            Cell::text(&totals.tool),
            Cell::text(&Vec::from_iter(totals.models.iter().cloned()).join(", ")),
            count(totals.trials),
            count(totals.requests),
            totals.input_tokens.map_or_else(unknown, count),
            totals.cached_tokens.map_or_else(unknown, count),
            totals.output_tokens.map_or_else(unknown, count),
            totals.cost.map_or_else(unknown, Cell::money),
            Cell::number(totals.wait_ms as f64 / 1000.0, 1),
            count(totals.at_limit),
        ]
    };
    let header = [
        "tool",
        "model",
        "trials",
        "requests",
        "tokens in",
        "of those cached",
        "tokens out",
        "cost",
        "seconds waiting",
        "at token limit",
    ];
    let note = "Summed over trials. The tokens are the service's own counts. A cost is the service's own, or needs the model's price.";
    Table::new("models", "Use of models", header).note(note).rows(analysis.models.iter().map(row))
}

pub fn salvage(analysis: &Analysis) -> Table {
    let row = |effect: &SalvageEffect| {
        let counts = effect.counts;
        let figures = [
            effect.place_before,
            effect.place_after,
            effect.changed_trials,
            counts.unfenced,
            counts.renamed,
            counts.dropped_methods,
        ];
        [Cell::text(&effect.tool), Cell::points(effect.score_before), Cell::points(effect.score_after)]
            .into_iter()
            .chain(figures.map(Cell::count))
    };
    let header = [
        "tool",
        "score before",
        "score after",
        "place before",
        "place after",
        "suites changed",
        "files unfenced",
        "files renamed",
        "methods dropped",
    ];
    let note = "Each suite was measured as its tool left it, and again if salvage changed it.";
    Table::new("salvage", "Before and after salvage", header).note(note).rows(analysis.salvage.iter().map(row))
}
