//! An analysis in words.

use scoring::counted;

use super::verdict::{failure_of_replay, verdict};
use super::{metrics, models, resolution, scores, task_columns};
use crate::results::analysis::Analysis;
use crate::util::text::escape_line;

/// How many disagreements of score and rank are spelt out. The JSON has them all.
const SHOWN: usize = 5;

/// For a terminal. Without `statistics`, only the leaderboard and what follows from it.
pub fn standings(analysis: &Analysis, statistics: bool) -> String {
    let columns = Vec::from_iter(task_columns::note(analysis.task).map(String::from));
    let failure = failure_of_replay(analysis);
    let verdict = if failure.is_some() { Vec::new() } else { verdict(analysis) };
    let words = [verdict, findings(analysis), columns, notices(analysis)].concat().join("\n");
    let mut parts = Vec::from_iter(failure.into_iter().chain([scores::leaderboard(analysis, false).plain(), words]));
    let compared = [
        resolution::shares(analysis),
        resolution::pairs(analysis),
        scores::places(analysis),
        scores::pairs(analysis),
        metrics::pairs(analysis),
    ];
    let compared = compared
        .into_iter()
        .filter(|table| statistics && analysis.leaderboard.tools.len() > 1 && !table.rows.is_empty());
    let further = [metrics::means(analysis), models::usage(analysis), models::salvage(analysis)]
        .into_iter()
        .filter(|table| !table.rows.is_empty());
    parts.extend(
        further.chain(compared).chain(analysis.what_if.as_ref().map(scores::moves)).map(|table| table.titled()),
    );
    parts.join("\n\n")
}

/// What was scored, and what the tests of all pairs say.
pub fn findings(analysis: &Analysis) -> Vec<String> {
    let board = &analysis.leaderboard;
    let budgets = counted(board.tools.first().map_or(0, |tool| tool.budgets.len()), "budget", "budgets");
    let subjects = counted(analysis.subject_count(), "subject", "subjects");
    let task = task_columns::note(analysis.task).map(|_| format!("Task {}. ", analysis.task)).unwrap_or_default();
    let mut lines = vec![format!("{task}Rules {}, on {subjects} at {budgets}.", board.rules.name)];
    if let Some(what_if) = analysis.what_if.as_ref().filter(|what_if| !what_if.selection.is_empty()) {
        lines.push(format!("Only {}.", what_if.selection));
    }
    let pairs = &analysis.statistics.pairs;
    if !pairs.is_empty() && pairs.iter().all(|pair| pair.better.is_none()) {
        lines.push("These results do not show that the tools differ.".into());
    }
    for [scorer, ranker] in board.disagreements.iter().take(SHOWN) {
        lines.push(format!("Score and rank disagree: {scorer} scores more, but {ranker} has the better mean rank."));
    }
    if board.disagreements.len() > SHOWN {
        lines.push(format!(
            "They disagree on {}.",
            counted(board.disagreements.len() - SHOWN, "more pair", "more pairs")
        ));
    }
    lines.iter().map(|line| escape_line(line)).collect()
}

/// What limits the figures' worth, if anything does.
pub fn notices(analysis: &Analysis) -> Vec<String> {
    let replayed: u64 = analysis.models.iter().map(|totals| totals.replayed).sum();
    let refused = Vec::from_iter(analysis.models.iter().filter(|totals| totals.refused > 0));
    let refused_tools = escape_line(&Vec::from_iter(refused.iter().map(|totals| totals.tool.as_str())).join(", "));
    let salvaged = analysis.salvage.iter().map(|effect| effect.changed_trials).sum();
    let (label, with) = if analysis.before_salvage { ("BEFORE SALVAGE", "without") } else { ("SALVAGED", "with") };
    let notice = |label: &str, count: usize, [one, many]: [&str; 2], rest: &str| {
        (count > 0).then(|| format!("{label}: {} {rest}.", counted(count, one, many)))
    };
    let (trials, trials_are) = (["trial", "trials"], ["trial is", "trials are"]);
    let notices = [
        notice("INCOMPLETE", analysis.unfinished_trials, trials_are, "unfinished"),
        notice(
            "REFUSED",
            refused.iter().map(|totals| totals.refused as usize).sum(),
            trials,
            &format!("of {refused_tools} had every request refused by the gateway, so no model earned those scores"),
        ),
        notice("NO SANDBOX", analysis.unsandboxed_trials, trials, "ran without one"),
        notice(
            "REPLAYED",
            replayed as usize,
            trials,
            "got an earlier round's answers at once, so the times are not a model's",
        ),
        notice(label, salvaged, trials_are, &format!("scored {with} the changes that salvage made")),
    ];
    notices.into_iter().flatten().collect()
}
