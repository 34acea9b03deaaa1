//! Score against what the models have used.

use super::axis::Axis;
use super::canvas::{Plot, Swatch, WIDTH};
use super::style::Style;
use crate::results::analysis::{Analysis, ModelTotals};

/// One plot for tokens and one for cost, each if it is known for some tool.
pub fn against_usage(analysis: &Analysis) -> Vec<Plot> {
    let note =
        "Each dot is a tool with a model, and each line one without. A tool whose figure is unknown is left out.";
    let thousands = |totals: &ModelTotals| Some(totals.tokens()? as f64 / 1000.0);
    let tokens = Plot::new("tokens", "Score against thousands of tokens for a trial", note);
    let cost = Plot::new("cost", "Score against cost for a trial", note);
    [scatter(tokens, analysis, thousands), scatter(cost, analysis, |totals| totals.cost)]
        .into_iter()
        .flatten()
        .collect()
}

fn scatter(mut plot: Plot, analysis: &Analysis, total: fn(&ModelTotals) -> Option<f64>) -> Option<Plot> {
    let mean = |totals: &ModelTotals| Some(total(totals)? / totals.trials as f64);
    analysis.models.iter().find_map(mean)?;
    let (tools, right) = (&analysis.leaderboard.tools, WIDTH - 28.0);
    let (up, left, bottom) = plot.levels(tools.iter().map(|tool| tool.score), 150.0, right);
    let across = Axis::new(analysis.models.iter().filter_map(mean), [left, right]);
    plot.ticks(across.ticks(), bottom + 18.0);
    let mut shown = Vec::new();
    for (index, tool) in tools.iter().enumerate() {
        let (y, style) = (up.at(tool.score), Style::of_tool(index));
        match analysis.models.iter().find(|totals| totals.tool == tool.name).map(mean) {
            Some(Some(value)) => {
                plot.dot(across.at(value), y, style);
                shown.push((tool.name.as_str(), Swatch::Dot(style)));
            }
            Some(None) => {}
            None => {
                plot.line([(left, y), (right, y)], style, 1.5);
                shown.push((tool.name.as_str(), Swatch::Line(style)));
            }
        }
    }
    plot.legend(shown);
    Some(plot)
}
