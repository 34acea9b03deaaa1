//! The tables of an analysis.

use std::collections::HashMap;

use scoring::statistics::{Interval, Pair, SubjectRank};
use scoring::{Standing, Step};

use super::table::{Cell, Table};
use super::task_columns;
use crate::results::analysis::{Analysis, Completion, RankMove, WhatIf};

/// How many places get a column of their own. The JSON has them all.
const PLACES: usize = 10;

pub fn leaderboard(analysis: &Analysis, with_intervals: bool) -> Table {
    let board = &analysis.leaderboard;
    let mut header = vec!["#".to_owned(), "tool".into(), "score".into()];
    header.extend(["low", "high"].iter().filter(|_| with_intervals).map(|&name| name.into()));
    header.extend(board.tools.iter().take(1).flat_map(|tool| &tool.budgets).map(|at| format!("{} s", at.budget)));
    let (columns, penalties) = (task_columns::figures(analysis), task_columns::penalties(analysis));
    header.extend(columns.iter().chain(&penalties).map(|column| column.name.clone()));
    let row = |(index, (tool, interval)): (usize, (&Standing, &Interval))| {
        let mut row = vec![Cell::count(tool.place), Cell::text(&tool.name), Cell::points(tool.score)];
        row.extend([interval.low, interval.high].map(Cell::points).into_iter().filter(|_| with_intervals));
        row.extend(tool.budgets.iter().map(|at| Cell::points(at.score)));
        row.extend(columns.iter().chain(&penalties).map(|column| column.cells[index].clone()));
        row
    };
    let note = format!(
        "The score is the mean over runs, summed over subjects and budgets. Low and high bound its {} interval.{}",
        level(analysis),
        task_columns::note(analysis.task).map(|note| format!(" {note}")).unwrap_or_default()
    );
    let rows = board.tools.iter().zip(&analysis.statistics.intervals).enumerate().map(row);
    Table::new("leaderboard", "Leaderboard", header).note(&note).named_by(1..2).rows(rows)
}

/// The leaderboard in two tables, for a page, on which the whole is too wide.
pub fn leaderboard_in_two(analysis: &Analysis) -> [Table; 2] {
    let whole = leaderboard(analysis, true);
    let budgets = 5..5 + analysis.leaderboard.tools.first().map_or(0, |tool| tool.budgets.len());
    let penalties = whole.header.len() - task_columns::penalties(analysis).len()..whole.header.len();
    let main = whole.with_columns((2..budgets.start).chain(budgets.end..penalties.start));
    let rest = Table {
        id: "breakdown",
        title: "Score by budget, and points lost",
        ..whole.with_columns(budgets.chain(penalties))
    };
    [main, rest.note("The budgets add up to the score. The points lost are already taken off.")]
}

/// Of the intervals, as in `95%`.
pub fn level(analysis: &Analysis) -> String {
    format!("{}%", (100.0 - 100.0 * analysis.statistics.settings.alpha) as f32)
}

pub fn places(analysis: &Analysis) -> Table {
    let (intervals, settings) = (&analysis.statistics.intervals, analysis.statistics.settings);
    let places = (1..=intervals.len().min(PLACES)).map(|place| format!("place {place}"));
    let places = places.chain((intervals.len() > PLACES).then(|| format!("place {} or later", PLACES + 1)));
    let row = |(interval, rank): (&Interval, &SubjectRank)| {
        let mut row = vec![Cell::text(&interval.name), Cell::points(interval.low), Cell::points(interval.high)];
        row.extend(interval.places.iter().take(PLACES).map(|&share| Cell::percent(share)));
        row.extend((intervals.len() > PLACES).then(|| Cell::percent(interval.places[PLACES..].iter().sum())));
        row.push(Cell::points(rank.mean));
        row
    };
    let critical = analysis
        .statistics
        .critical_difference
        .map(|difference| format!(" The critical difference of the mean ranks by subject is {difference:.2}."));
    let note = format!(
        "The {} interval of each score, and how often each place is taken, in {} rounds drawn from these subjects \
         and runs (seed {}).{}",
        level(analysis),
        settings.resamples,
        settings.seed,
        critical.unwrap_or_default()
    );
    let header = ["tool", "low", "high"].map(String::from).into_iter().chain(places).chain(["rank by subject".into()]);
    Table::new("places", "Intervals and places", header)
        .note(&note)
        .rows(intervals.iter().zip(&analysis.statistics.subject_ranks).map(row))
}

pub fn pairs(analysis: &Analysis) -> Table {
    let row = |pair: &Pair| {
        let mut row = pair.tools.each_ref().map(|name| Cell::text(name)).to_vec();
        row.extend([Cell::p(Some(pair.p)), Cell::text(pair.better.as_deref().unwrap_or("undecided"))]);
        row.extend([pair.wins, pair.ties, pair.losses].map(Cell::count));
        row
    };
    let units = match (analysis.statistics.units, analysis.subject_count()) {
        (1, 1) => "runs of the one subject",
        (1, _) => "runs of the one bug",
        (units, subjects) if units < subjects => "bugs",
        _ => "subjects",
    };
    let note = format!(
        "A permutation test of the lead over the {units}, with Holm's correction. Wins and losses only describe: \
         they are the subjects on which Mann-Whitney's uncorrected p is below {}.",
        analysis.statistics.settings.alpha
    );
    let header = ["tool", "against", "p", "better", "wins", "ties", "losses"];
    Table::new("pairs", "Pairs of tools", header)
        .note(&note)
        .named_by(0..2)
        .rows(analysis.statistics.pairs.iter().map(row))
}

pub fn duels(analysis: &Analysis) -> Table {
    let rows = analysis.statistics.pairs.iter().flat_map(|pair| {
        pair.subjects.iter().map(|duel| {
            let names = [&pair.tools[0], &pair.tools[1], &duel.subject].map(|name| Cell::text(name));
            names.into_iter().chain([
                Cell::number(duel.test.u, 1),
                Cell::p(Some(duel.test.p)),
                Cell::number(duel.test.a12, 3),
            ])
        })
    });
    Table::new("duels", "Pairs on each subject", ["tool", "against", "subject", "U", "p", "A12"])
        .note("Mann-Whitney's test on the runs of all budgets. A12 is the chance that a run of the first tool beats one of the second.")
        .rows(rows)
}

pub fn subjects(analysis: &Analysis) -> Table {
    let grid = analysis.grid();
    let order = analysis.order(&grid);
    let mut furthest: HashMap<(&str, &str), Completion> = HashMap::new();
    for (trial, origin) in analysis.pool.rows() {
        let entry = furthest.entry((&trial.tool, &trial.subject)).or_insert(Completion::Lost);
        *entry = analysis.pool.status(trial, origin).max(*entry);
    }
    let mut subjects = grid.subjects();
    subjects.sort_by(|a, b| alphanumeric_sort::compare_str(a.0, b.0));
    let rows = subjects.into_iter().map(|(subject, blocks)| {
        let score = |&tool: &usize| match furthest.get(&(grid.tools[tool], subject)) {
            Some(Completion::Measured) => Cell::points(grid.total(tool, blocks.clone(), |run| run.score)),
            Some(other) => Cell::missing(other.word()),
            None => Cell::missing("not run"),
        };
        [Cell::text(subject)].into_iter().chain(order.iter().map(score)).collect::<Vec<_>>()
    });
    Table::new(
        "subjects",
        "Score on each subject",
        ["subject"].into_iter().chain(order.iter().map(|&tool| grid.tools[tool])),
    )
    .note("Summed over budgets. Where a tool has no measured trial, the cell says why, and the leaderboard counts 0.")
    .rows(rows)
}

pub fn moves(what_if: &WhatIf) -> Table {
    let row = |RankMove { name, before, after }: &RankMove| {
        let step = match before.place as i64 - after.place as i64 {
            0 => String::new(),
            up @ 1.. => format!("up {up}"),
            down => format!("down {}", -down),
        };
        let mut row = vec![Cell::text(name), Cell::count(after.place), Cell::count(before.place), Cell::text(&step)];
        row.extend([after.score, before.score, after.score - before.score].map(Cell::points));
        row.extend([after.mean_rank, before.mean_rank].map(Cell::points));
        row
    };
    let header =
        ["tool", "place", "place before", "move", "score", "score before", "change", "mean rank", "rank before"];
    Table::new("moves", "What moves", header)
        .note(&format!("Before: all trials, under the rules {}.", what_if.against.name))
        .rows(what_if.moves.iter().map(row))
}

/// One trial's sum, down to its score.
pub fn arithmetic(steps: &[Step]) -> Table {
    let mut sum = 0.0;
    let row = |step: &Step| {
        sum += step.points;
        [Cell::text(step.name), Cell::text(&step.working), Cell::number(step.points, 4), Cell::number(sum, 4)]
    };
    Table::new("arithmetic", "Arithmetic", ["step", "working", "points", "so far"]).rows(steps.iter().map(row))
}
