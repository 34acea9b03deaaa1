//! An analysis in words.

use super::table::Cell;
use super::{models, scores};
use crate::results::analysis::Analysis;
use crate::util::text::escape_line;

/// How many disagreements of score and rank are spelt out. The JSON has them all.
const SHOWN: usize = 5;

/// For a terminal. Without `statistics`, only the leaderboard and what follows from it.
pub fn standings(analysis: &Analysis, statistics: bool) -> String {
    let words = [findings(analysis), notices(analysis)].concat().join("\n");
    let mut parts = vec![scores::leaderboard(analysis, false).plain(), words];
    let compared = [scores::places(analysis), scores::pairs(analysis)];
    let compared = compared
        .into_iter()
        .filter(|table| statistics && analysis.leaderboard.tools.len() > 1 && !table.rows.is_empty());
    let further =
        [models::usage(analysis), models::salvage(analysis)].into_iter().filter(|table| !table.rows.is_empty());
    for table in further.chain(compared).chain(analysis.what_if.as_ref().map(scores::moves)) {
        parts.push(format!("{}\n{}\n{}", table.title, table.plain(), table.note));
    }
    parts.join("\n\n")
}

/// What was scored, and what the tests over all tools say.
pub fn findings(analysis: &Analysis) -> Vec<String> {
    let board = &analysis.leaderboard;
    let mut lines = vec![format!("Rules {}, {} block(s) of subject and budget.", board.rules.name, board.blocks)];
    if let Some(what_if) = analysis.what_if.as_ref().filter(|what_if| !what_if.selection.is_empty()) {
        lines.push(format!("Only {}.", what_if.selection));
    }
    if let Some(difference) = analysis.statistics.critical_difference {
        let (statistic, p) = (board.friedman.statistic, Cell::p(Some(board.friedman.p)).text);
        lines.push(format!(
            "Friedman statistic {statistic:.2}, p = {p}. The critical difference of mean ranks is {difference:.2}."
        ));
        if board.friedman.p >= analysis.statistics.settings.alpha {
            lines.push("These results do not show that the tools differ.".into());
        }
    }
    for [scorer, ranker] in board.disagreements.iter().take(SHOWN) {
        lines.push(format!("Score and rank disagree: {scorer} scores more, but {ranker} has the better mean rank."));
    }
    if board.disagreements.len() > SHOWN {
        lines.push(format!("They disagree on {} more pair(s).", board.disagreements.len() - SHOWN));
    }
    lines.iter().map(|line| escape_line(line)).collect()
}

/// What limits the figures' worth, if anything does.
pub fn notices(analysis: &Analysis) -> Vec<String> {
    let replayed: u64 = analysis.models.iter().map(|totals| totals.replayed).sum();
    let salvaged = analysis.salvage.iter().map(|effect| effect.changed_trials).sum();
    let salvage = if analysis.before_salvage {
        (salvaged, "BEFORE SALVAGE", "are scored without the changes that salvage made")
    } else {
        (salvaged, "SALVAGED", "are scored with the changes that salvage made")
    };
    let notices = [
        (analysis.unfinished_trials, "INCOMPLETE", "are unfinished"),
        (analysis.unsandboxed_trials, "NO SANDBOX", "ran without one"),
        (replayed as usize, "REPLAYED", "got an earlier round's answers at once, so their times are not a model's"),
        salvage,
    ];
    let due = notices.into_iter().filter(|(count, ..)| *count > 0);
    due.map(|(count, label, what)| format!("{label}: {count} trial(s) {what}.")).collect()
}
