//! The columns of a leaderboard that depend on its task.

use scoring::resolution::{Resolution, ToolResolution};
use scoring::{Standing, Task};

use super::table::Cell;
use crate::results::analysis::Analysis;

pub struct TaskColumn {
    pub name: String,
    /// One for each tool, best score first.
    pub cells: Vec<Cell>,
}

fn column<T>(name: &str, tools: &[T], cell: impl Fn(&T) -> Cell) -> TaskColumn {
    TaskColumn { name: name.to_owned(), cells: tools.iter().map(cell).collect() }
}

pub fn figures(analysis: &Analysis) -> Vec<TaskColumn> {
    let (tools, rules) = (&analysis.leaderboard.tools, &analysis.leaderboard.rules);
    let share = |name, pick: fn(&Standing) -> f64| column(name, tools, |tool| Cell::percent(pick(tool)));
    let shares = |[lines, branches, kills]: [&'static str; 3]| {
        [share(lines, |it| it.lines), share(branches, |it| it.branches), share(kills, |it| it.mutants_killed)]
    };
    let faults = || column("faults found", tools, |tool| Cell::count(tool.faults_found));
    let mut all = vec![column("mean rank", tools, |tool| Cell::points(tool.mean_rank))];
    match (analysis.task, &analysis.resolution) {
        (_, Some(resolution)) => {
            all.extend(of_resolution(resolution));
            let weighed = shares(["lines", "branches", "mutants killed"]).into_iter().zip([
                rules.lines,
                rules.branches,
                rules.mutants,
            ]);
            all.extend(weighed.filter(|(_, weight)| *weight > 0.0).map(|(column, _)| column));
        }
        (Task::Extend, _) => {
            all.extend(shares(["new lines", "new branches", "new kills"]));
            all.extend((rules.fault > 0.0).then(faults));
        }
        _ => all.extend(shares(["lines", "branches", "mutants killed"]).into_iter().chain([faults()])),
    }
    all
}

fn of_resolution(resolution @ Resolution { tools, .. }: &Resolution) -> Vec<TaskColumn> {
    let share = |name, pick: fn(&ToolResolution) -> f64| column(name, tools, |tool| Cell::percent(pick(tool)));
    let runs = resolution.common_runs();
    // pass@1 is the share that is resolved.
    let pass_at = (2..=runs).filter(|&k| k == runs || [3, 5, 10].contains(&k));
    let pass_at = pass_at.map(|k| column(&format!("pass@{k}"), tools, |tool| Cell::percent(tool.pass_at[k - 1])));
    let others = [share("false alarms", |it| it.false_alarms), share("pass to fail", |it| it.pass_to_fail)];
    [share("resolved", |it| it.resolved)].into_iter().chain(pass_at).chain(others).collect()
}

pub fn penalties(analysis: &Analysis) -> Vec<TaskColumn> {
    let lost =
        |name, pick: fn(&Standing) -> f64| column(name, &analysis.leaderboard.tools, |it| Cell::points(pick(it)));
    let mut all = vec![
        lost("lost to time", |it| it.penalties.time),
        lost("lost to compile", |it| it.penalties.uncompilable),
        lost("lost to broken", |it| it.penalties.broken),
    ];
    let rules = &analysis.leaderboard.rules;
    if analysis.task == Task::Reveal
        && rules.uncompilable_penalty + rules.nothing_compiles_penalty + rules.broken_penalty == 0.0
    {
        all.truncate(1);
    }
    all
}

/// What the columns mean, where their names do not say it.
pub fn note(task: Task) -> Option<&'static str> {
    match task {
        Task::Regression => None,
        Task::Reveal => Some(
            "A false alarm is a suite with a test that fails on both versions. Pass to fail is one with a test that passes \
             only before the fix.",
        ),
        Task::Extend => Some("New lines, branches and kills are shares of those that the project's own tests miss."),
    }
}
