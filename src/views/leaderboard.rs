//! The leaderboard as a table.

use comfy_table::{CellAlignment, Table, presets};
use scoring::{Leaderboard, Standing};

use crate::console::inline;

/// `notice` says what limits the figures' worth, if anything does.
pub fn leaderboard(board: &Leaderboard, notice: &str) -> String {
    let budgets = board.tools.first().map_or(&[][..], |tool| &tool.budgets);
    let mut header = vec!["#".to_owned(), "tool".into(), "score".into()];
    header.extend(budgets.iter().map(|at| format!("{} s", at.budget)));
    let rest = [
        "mean\nrank",
        "lines",
        "branches",
        "mutants\nkilled",
        "faults\nfound",
        "lost to\ntime",
        "lost to\ncompile",
        "lost to\nbroken",
    ];
    header.extend(rest.map(String::from));

    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_style(comfy_table::TableComponent::HeaderLines, '-');
    table.set_header(header).add_rows(board.tools.iter().map(row));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_cell_alignment(if index == 1 { CellAlignment::Left } else { CellAlignment::Right });
    }

    let mut text = format!(
        "{}\n\nRules {}, {} block(s) of subject and budget.",
        table.trim_fmt(),
        inline(&board.rules.name),
        board.blocks
    );
    if board.tools.len() > 1 {
        let p = board.friedman.p;
        let p = if p < 0.001 { format!("{p:.1e}") } else { format!("{p:.3}") };
        text += &format!(" Friedman statistic {:.2}, p = {p}.", board.friedman.statistic);
    }
    text + "\n" + notice
}

fn row(tool: &Standing) -> Vec<String> {
    // Adding zero turns the negative zero of an empty sum into a plain one.
    let points = |value: f64| format!("{:.2}", value + 0.0);
    let mut row = vec![tool.place.to_string(), inline(&tool.name), points(tool.score)];
    row.extend(tool.budgets.iter().map(|at| points(at.score)));
    row.push(points(tool.mean_rank));
    row.extend([tool.lines, tool.branches, tool.mutants_killed].map(|share| format!("{:.1}%", 100.0 * share)));
    row.push(tool.faults_found.to_string());
    row.extend([tool.penalties.time, tool.penalties.uncompilable, tool.penalties.broken].map(points));
    row
}
