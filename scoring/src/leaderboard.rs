//! From trials to the ranking of tools.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::grid::mean;
use crate::ranks::TIE;
use crate::{Friedman, Grid, Measures, Missing, Rules, Trial, audit, friedman, lowest_ranks, ranks};

/// The result of a round. No figure is rounded.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Leaderboard {
    /// The rules applied.
    pub rules: Rules,
    /// How lost trials were counted.
    pub missing: Missing,
    /// The number of subject × budget blocks.
    pub blocks: usize,
    /// The tools, best score first.
    pub tools: Vec<Standing>,
    /// JUGE's test of the ranks within blocks. It takes the budgets of one subject as independent.
    pub friedman: Friedman,
    /// Pairs of which the first has the higher score, but the second the better mean rank.
    pub disagreements: Vec<[String; 2]>,
    /// What a reader should know before trusting the figures.
    pub warnings: Vec<String>,
}

/// One tool's result.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// The tool's name.
    pub name: String,
    /// Its place by score, from 1. Tools with equal scores share a place.
    pub place: usize,
    /// The mean over runs, summed over subjects and budgets.
    pub score: f64,
    /// Its rank within a block, averaged over blocks.
    pub mean_rank: f64,
    /// The same, where tied tools all get the lowest of their ranks, as JUGE gave them in 2024.
    pub mean_lowest_rank: f64,
    /// The score at each budget, shortest first.
    pub budgets: Vec<BudgetScore>,
    /// The mean share of lines covered in its measured trials, from 0 to 1.
    pub lines: f64,
    /// Likewise for branches.
    pub branches: f64,
    /// Likewise for mutants killed.
    pub mutants_killed: f64,
    /// The trials in which it found the real fault. A bug with several subjects counts once for each budget and run.
    pub faults_found: usize,
    /// Points lost, on the scale of the score.
    pub penalties: Penalties,
    /// Its trials, lost ones included.
    pub trials: usize,
    /// Its trials without a measurement.
    pub lost_trials: usize,
}

/// A tool's score at one budget, summed over subjects.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct BudgetScore {
    /// In seconds.
    pub budget: u64,
    /// The score.
    pub score: f64,
}

/// Points lost to each penalty.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Penalties {
    /// By running over the budget.
    pub time: f64,
    /// To test classes that do not compile.
    pub uncompilable: f64,
    /// To broken tests.
    pub broken: f64,
}

/// Scores and ranks the tools.
pub fn leaderboard(trials: &[Trial], rules: &Rules, missing: Missing) -> Leaderboard {
    let grid = Grid::new(trials, rules, missing);
    let scores = grid.scores();
    let ranked: Vec<Vec<f64>> = scores.iter().map(|block| ranks(block)).collect();
    let lowest: Vec<Vec<f64>> = scores.iter().map(|block| lowest_ranks(block)).collect();
    let mut by_tool: BTreeMap<&str, Vec<&Trial>> = BTreeMap::new();
    trials.iter().for_each(|trial| by_tool.entry(&trial.tool).or_default().push(trial));

    let mut tools: Vec<Standing> = by_tool.values().enumerate().map(|(tool, own)| standing(&grid, tool, own)).collect();
    let totals: Vec<f64> = tools.iter().map(|tool| tool.score).collect();
    for (index, tool) in tools.iter_mut().enumerate() {
        tool.mean_rank = mean(ranked.iter().map(|block| block[index]));
        tool.mean_lowest_rank = mean(lowest.iter().map(|block| block[index]));
        tool.place = 1 + totals.iter().filter(|&&other| other - tool.score > TIE).count();
    }
    tools.sort_by(|a, b| b.score.total_cmp(&a.score));
    let pairs = tools.iter().flat_map(|a| tools.iter().map(move |b| (a, b)));
    let disagreements = pairs
        .filter(|(a, b)| a.place < b.place && a.mean_rank - b.mean_rank > TIE)
        .map(|(a, b)| [a.name.clone(), b.name.clone()])
        .collect();
    Leaderboard {
        rules: rules.clone(),
        missing,
        blocks: grid.blocks.len(),
        friedman: friedman(&ranked),
        disagreements,
        warnings: audit::warnings(trials, &grid, rules, missing),
        tools,
    }
}

/// A tool's figures, but for those that depend on the other tools.
fn standing(grid: &Grid, tool: usize, trials: &[&Trial]) -> Standing {
    let mut budgets = BTreeMap::new();
    for (block, (_, budget)) in grid.blocks.iter().enumerate() {
        *budgets.entry(*budget).or_insert(0.0) += grid.mean(tool, block, |run| run.score);
    }
    let total = |part| grid.total(tool, 0..grid.blocks.len(), part);
    let measured: Vec<&Measures> = trials.iter().filter_map(|trial| trial.measures.as_ref()).collect();
    let finding = trials.iter().filter(|trial| trial.measures.as_ref().is_some_and(|m| m.revealing_tests > 0));
    let share = |pick: fn(&Measures) -> f64| mean(measured.iter().map(|m| pick(m) / 100.0));
    Standing {
        name: grid.tools[tool].to_owned(),
        place: 0,
        score: total(|p| p.score),
        mean_rank: 0.0,
        mean_lowest_rank: 0.0,
        budgets: budgets.into_iter().map(|(budget, score)| BudgetScore { budget, score }).collect(),
        lines: share(|m| m.lines.percent),
        branches: share(|m| m.branches.percent),
        mutants_killed: share(|m| m.mutants_killed.percent),
        faults_found: BTreeSet::from_iter(finding.map(|trial| (trial.unit(), trial.budget, trial.run))).len(),
        penalties: Penalties {
            time: total(|p| p.time),
            uncompilable: total(|p| p.uncompilable),
            broken: total(|p| p.broken),
        },
        trials: trials.len(),
        lost_trials: trials.len() - measured.len(),
    }
}
