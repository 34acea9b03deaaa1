//! From trials to the ranking of tools.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::{Friedman, Measures, Points, Rules, Trial, friedman, points, ranks};

/// What a lost trial counts as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Missing {
    /// A score of 0.
    #[default]
    Zero,
    /// Nothing: it is left out of its mean.
    Drop,
}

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
    /// Whether the tools' ranks differ by more than chance.
    pub friedman: Friedman,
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
    /// The score at each budget, shortest first.
    pub budgets: Vec<BudgetScore>,
    /// The mean share of lines covered in its measured trials, from 0 to 1.
    pub lines: f64,
    /// Likewise for branches.
    pub branches: f64,
    /// Likewise for mutants killed.
    pub mutants_killed: f64,
    /// The trials in which it found the real fault.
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

/// A subject and a budget.
type Block<'a> = (&'a str, u64);

/// Scores and ranks the tools.
pub fn leaderboard(trials: &[Trial], rules: &Rules, missing: Missing) -> Leaderboard {
    let mut by_tool: BTreeMap<&str, BTreeMap<Block, Vec<&Trial>>> = BTreeMap::new();
    for trial in trials {
        by_tool.entry(&trial.tool).or_default().entry((&trial.subject, trial.budget)).or_default().push(trial);
    }
    let blocks: BTreeSet<Block> = by_tool.values().flat_map(BTreeMap::keys).copied().collect();

    let mut warnings = Vec::new();
    let mut scores = vec![Vec::new(); blocks.len()];
    let mut tools = Vec::new();
    for (name, cells) in &by_tool {
        let runs = |block| cells.get(block).map_or(&[][..], Vec::as_slice);
        let means: Vec<(u64, Points)> = blocks.iter().map(|b| (b.1, mean_points(runs(b), rules, missing))).collect();
        for (block, (_, mean)) in scores.iter_mut().zip(&means) {
            block.push(mean.score);
        }
        let standing = standing(name, &cells.values().flatten().copied().collect::<Vec<_>>(), &means);
        warnings.extend(lost_warning(&standing, missing));
        let counts = |trial: &&Trial| missing == Missing::Zero || trial.measures.is_some();
        let empty: Vec<&Block> = blocks.iter().filter(|block| !runs(block).iter().any(counts)).collect();
        if let Some((subject, budget)) = empty.first() {
            warnings.push(format!(
                "{name} has no result in {} of {} blocks, such as {subject} at {budget} s, and scores 0 there",
                empty.len(),
                blocks.len()
            ));
        }
        tools.push(standing);
    }

    let ranked: Vec<Vec<f64>> = scores.iter().map(|block| ranks(block)).collect();
    let totals: Vec<f64> = tools.iter().map(|tool| tool.score).collect();
    for (index, tool) in tools.iter_mut().enumerate() {
        tool.mean_rank = mean(ranked.iter().map(|block| block[index]));
        tool.place = 1 + totals.iter().filter(|&&other| other - tool.score > ranks::TIE).count();
    }
    tools.sort_by(|a, b| b.score.total_cmp(&a.score));
    Leaderboard { rules: rules.clone(), missing, blocks: blocks.len(), tools, friedman: friedman(&ranked), warnings }
}

fn mean_points(runs: &[&Trial], rules: &Rules, missing: Missing) -> Points {
    let lost = (missing == Missing::Zero).then(Points::default);
    let each: Vec<Points> =
        runs.iter().filter_map(|run| run.measures.as_ref().map(|m| points(rules, run.budget, m)).or(lost)).collect();
    let part = |pick: fn(&Points) -> f64| mean(each.iter().map(pick));
    Points {
        coverage: part(|p| p.coverage),
        time: part(|p| p.time),
        uncompilable: part(|p| p.uncompilable),
        broken: part(|p| p.broken),
        score: part(|p| p.score),
    }
}

/// A tool's figures, but for those that depend on the other tools.
fn standing(name: &str, trials: &[&Trial], means: &[(u64, Points)]) -> Standing {
    let mut budgets = BTreeMap::new();
    for (budget, mean) in means {
        *budgets.entry(*budget).or_insert(0.0) += mean.score;
    }
    let total = |pick: fn(&Points) -> f64| means.iter().map(|(_, mean)| pick(mean)).sum();
    let measured: Vec<&Measures> = trials.iter().filter_map(|trial| trial.measures.as_ref()).collect();
    let share = |pick: fn(&Measures) -> f64| mean(measured.iter().map(|m| pick(m) / 100.0));
    Standing {
        name: name.to_owned(),
        place: 0,
        score: total(|p| p.score),
        mean_rank: 0.0,
        budgets: budgets.into_iter().map(|(budget, score)| BudgetScore { budget, score }).collect(),
        lines: share(|m| m.lines.percent),
        branches: share(|m| m.branches.percent),
        mutants_killed: share(|m| m.mutants_killed.percent),
        faults_found: measured.iter().filter(|m| m.revealing_tests > 0).count(),
        penalties: Penalties {
            time: total(|p| p.time),
            uncompilable: total(|p| p.uncompilable),
            broken: total(|p| p.broken),
        },
        trials: trials.len(),
        lost_trials: trials.len() - measured.len(),
    }
}

fn lost_warning(tool: &Standing, missing: Missing) -> Option<String> {
    let treatment = match missing {
        Missing::Zero => "each counts as 0 (--missing drop leaves them out)",
        Missing::Drop => "they are left out of their means (--missing zero counts them as 0)",
    };
    (tool.lost_trials > 0).then(|| {
        format!("{} has no measurement for {} of its {} trials; {treatment}", tool.name, tool.lost_trials, tool.trials)
    })
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    match values.len() {
        0 => 0.0,
        count => values.sum::<f64>() / count as f64,
    }
}
