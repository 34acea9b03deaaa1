//! The report's plots. A tool has the same style in each.

mod axis;
mod canvas;
mod heat;
mod label;
mod models;
mod ranks;
mod style;
mod sweeps;

pub use canvas::Plot;
pub use heat::{Heat, heat_map};
pub use models::against_usage;
pub use ranks::critical_difference;
pub use sweeps::sweep;

use super::spread::MetricSpread;
use crate::results::analysis::Analysis;
use crate::results::tables::scores::level;
use canvas::{GAP, INK, Swatch, WIDTH};
use style::Style;

fn names(analysis: &Analysis) -> Vec<&str> {
    analysis.leaderboard.tools.iter().map(|tool| tool.name.as_str()).collect()
}

pub fn scores(analysis: &Analysis) -> Plot {
    let note = "All tools meet the same subjects, so two whose intervals overlap can still differ.";
    let mut plot = Plot::new("scores", &format!("Score, with its {} interval", level(analysis)), note);
    let tools = || analysis.leaderboard.tools.iter().zip(&analysis.statistics.intervals);
    let (axis, rows) = plot.rows(&names(analysis), tools().flat_map(|(tool, it)| [tool.score, it.low, it.high]));
    for (index, ((tool, interval), y)) in tools().zip(rows).enumerate() {
        let [low, high] = [interval.low, interval.high].map(|end| axis.at(end));
        plot.bar([axis.at(0.0), axis.at(tool.score)], y, 16.0, Style::of_tool(index).colour, 0.85);
        plot.line([(low, y - 4.0), (low, y + 4.0), (low, y), (high, y), (high, y - 4.0), (high, y + 4.0)], INK, 1.5);
    }
    plot
}

pub fn budgets(analysis: &Analysis) -> Plot {
    let tools = &analysis.leaderboard.tools;
    let mut plot = Plot::new("budgets", "Score against budget", "The budgets are in seconds, on a logarithmic scale.");
    let (right, scores) = (WIDTH - GAP, tools.iter().flat_map(|tool| &tool.budgets).map(|at| at.score));
    // Many lines need more height to stay apart.
    let (axis, left, bottom) = plot.levels(scores, (20.0 * tools.len() as f64).clamp(150.0, 300.0), right);
    let budgets: Vec<u64> = tools.iter().take(1).flat_map(|tool| &tool.budgets).map(|at| at.budget).collect();
    let [least, most] = [budgets.first(), budgets.last()].map(|end| (end.copied().unwrap_or(1) as f64).ln());
    let share = |budget: u64| if most > least { ((budget as f64).ln() - least) / (most - least) } else { 0.5 };
    let x = |budget: u64| left + 16.0 + share(budget) * (right - left - 32.0);
    plot.ticks(budgets.iter().map(|&budget| (x(budget), budget.to_string())), bottom + 18.0);
    for (index, tool) in tools.iter().enumerate() {
        let points: Vec<(f64, f64)> = tool.budgets.iter().map(|at| (x(at.budget), axis.at(at.score))).collect();
        points.iter().for_each(|&(x, y)| plot.dot(x, y, Style::of_tool(index)));
        plot.line(points, Style::of_tool(index), 2.0);
    }
    plot.legend(names(analysis).into_iter().zip((0..).map(Style::of_tool).map(Swatch::LineAndDot)));
    plot
}

pub fn penalties(analysis: &Analysis) -> Plot {
    const KINDS: [(&str, &str); 3] =
        [("over the budget", "#8c6bb1"), ("uncompilable", "#b2182b"), ("broken tests", "#a6a6a6")];
    let mut plot = Plot::new("penalties", "Points lost to each penalty", "On the scale of the score.");
    let lost: Vec<[f64; 3]> = analysis
        .leaderboard
        .tools
        .iter()
        .map(|tool| tool.penalties)
        .map(|it| [it.time, it.uncompilable, it.broken])
        .collect();
    let (axis, rows) = plot.rows(&names(analysis), lost.iter().map(|parts| parts.iter().sum()));
    for (parts, y) in lost.iter().zip(rows) {
        let mut sum = 0.0;
        for (part, (_, colour)) in parts.iter().zip(KINDS) {
            plot.bar([axis.at(sum), axis.at(sum + part)], y, 16.0, colour, 1.0);
            sum += part;
        }
    }
    plot.legend(KINDS.map(|(name, colour)| (name, Swatch::Box(colour))));
    plot
}

pub fn spread(spread: &MetricSpread) -> Plot {
    let note = if spread.id == "score" {
        "Each box holds the quartiles and the median, and its line the whole range."
    } else {
        ""
    };
    let mut plot = Plot::new(&format!("spread-{}", spread.id), spread.title, note);
    let names: Vec<&str> = spread.tools.iter().map(|(_, name, _)| *name).collect();
    let (axis, rows) = plot.rows(&names, spread.tools.iter().flat_map(|(.., figures)| *figures));
    for ((index, _, figures), y) in spread.tools.iter().zip(rows) {
        let [least, first, median, third, most] = figures.map(|value| axis.at(value));
        let colour = Style::of_tool(*index).colour;
        plot.line([(least, y), (most, y)], Style::plain(colour), 1.5);
        plot.bar([first, third], y, 14.0, colour, 0.85);
        plot.line([(median, y - 9.0), (median, y + 9.0)], INK, 2.0);
    }
    plot
}
