//! The yes-or-no results of the task `reveal`. `docs/reveal.md` gives the methods.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::grid::mean;
use crate::ranks::TIE;
use crate::statistics::{MAX_PAIRED_TOOLS, holm, index_pairs, sign_flip_test};
use crate::{Leaderboard, Missing, Trial};

/// How often each tool resolves a fault, and whether the tools differ in that.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Resolution {
    /// The number of faults. A bug with several subjects is one.
    pub faults: usize,
    /// In the order of the leaderboard.
    pub tools: Vec<ToolResolution>,
    /// Empty past [`MAX_PAIRED_TOOLS`].
    pub pairs: Vec<ResolutionPair>,
}

/// Each share is from 0 to 1: a mean over runs, then over budgets, then over faults.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ToolResolution {
    /// The tool's name.
    pub name: String,
    /// The share of faults that it resolves.
    pub resolved: f64,
    /// The lower end of Wilson's interval for that share, over the faults.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The share with a test that fails on both versions.
    pub false_alarms: f64,
    /// The share with a test that passes before the fix, and fails after it.
    pub pass_to_fail: f64,
    /// The chance that one of 1, 2, … runs resolves a fault, up to the number of runs that every fault has.
    pub pass_at: Vec<f64>,
}

/// Two tools compared, fault by fault.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ResolutionPair {
    /// In the order of the leaderboard.
    pub tools: [String; 2],
    /// For each, the faults that it resolves more often than the other does.
    pub leads: [usize; 2],
    /// The paired permutation test, with Holm's correction. With one run and one budget it is McNemar's exact test.
    pub p: f64,
    /// The one that resolves more, if `p` is below the level.
    pub better: Option<String>,
}

/// One run on a fault. Each holds if it does on any subject of the fault.
#[derive(Clone, Copy, Default)]
struct Attempt {
    resolves: bool,
    fails_on_both: bool,
    passes_then_fails: bool,
}

/// A tool's runs, by fault and then by budget.
struct Attempts(Vec<Vec<Vec<Attempt>>>);

impl Resolution {
    /// `board` is that of these trials. `alpha` is the level of significance.
    pub fn of(trials: &[Trial], board: &Leaderboard, alpha: f64) -> Self {
        let mut budgets: BTreeMap<&str, BTreeSet<u64>> = BTreeMap::new();
        let mut runs: BTreeMap<(&str, &str, u64), BTreeMap<u32, Attempt>> = BTreeMap::new();
        for trial in trials {
            budgets.entry(trial.unit()).or_default().insert(trial.budget);
            if trial.measures.is_none() && board.missing == Missing::Drop {
                continue;
            }
            let attempt =
                runs.entry((&trial.tool, trial.unit(), trial.budget)).or_default().entry(trial.run).or_default();
            if let Some(measures) = &trial.measures {
                attempt.resolves |= measures.resolves_fault();
                attempt.fails_on_both |= measures.fail_to_fail > 0;
                attempt.passes_then_fails |= measures.pass_to_fail > 0;
            }
        }
        let of_tool = |name: &str| {
            let at = |fault: &str, budget: u64| {
                runs.get(&(name, fault, budget)).into_iter().flat_map(BTreeMap::values).copied().collect()
            };
            Attempts(budgets.iter().map(|(fault, own)| own.iter().map(|&it| at(fault, it)).collect()).collect())
        };
        let all: Vec<(&str, Attempts)> = board.tools.iter().map(|it| (it.name.as_str(), of_tool(&it.name))).collect();
        Self {
            faults: budgets.len(),
            tools: all.iter().map(|(name, attempts)| attempts.summary(name, alpha)).collect(),
            pairs: if all.len() <= MAX_PAIRED_TOOLS { pairs(&all, alpha) } else { Vec::new() },
        }
    }

    /// The greatest k for which every tool has a pass@k.
    pub fn common_runs(&self) -> usize {
        self.tools.iter().map(|tool| tool.pass_at.len()).min().unwrap_or(0)
    }
}

impl Attempts {
    /// For each fault: the mean over its budgets of a figure of their runs.
    fn by_fault(&self, figure: impl Fn(&[Attempt]) -> f64) -> Vec<f64> {
        self.0.iter().map(|budgets| mean(budgets.iter().map(|runs| figure(runs)))).collect()
    }

    fn shares(&self, holds: fn(&Attempt) -> bool) -> Vec<f64> {
        self.by_fault(|runs| mean(runs.iter().map(|run| f64::from(u8::from(holds(run))))))
    }

    fn summary(&self, name: &str, alpha: f64) -> ToolResolution {
        let share = |holds| mean(self.shares(holds).into_iter());
        let fewest_runs = self.0.iter().flatten().map(Vec::len).filter(|&count| count > 0).min().unwrap_or(0);
        let pass_at = |k| {
            let chance = |runs: &[Attempt]| pass_at_k(runs.len(), runs.iter().filter(|run| run.resolves).count(), k);
            mean(self.by_fault(chance).into_iter())
        };
        let resolved = share(|run| run.resolves);
        let [low, high] = wilson_interval(resolved, self.0.len(), alpha);
        ToolResolution {
            name: name.to_owned(),
            resolved,
            low,
            high,
            false_alarms: share(|run| run.fails_on_both),
            pass_to_fail: share(|run| run.passes_then_fails),
            pass_at: (1..=fewest_runs).map(pass_at).collect(),
        }
    }
}

fn pairs(all: &[(&str, Attempts)], alpha: f64) -> Vec<ResolutionPair> {
    let shares: Vec<Vec<f64>> = all.iter().map(|(_, attempts)| attempts.shares(|run| run.resolves)).collect();
    let pairs: Vec<[usize; 2]> = index_pairs(all.len()).map(Into::into).collect();
    let leads = |[a, b]: [usize; 2]| Vec::from_iter(shares[a].iter().zip(&shares[b]).map(|(a, b)| a - b));
    let corrected = holm(&Vec::from_iter(pairs.iter().map(|&pair| sign_flip_test(&leads(pair)))));
    let compare = |(&pair, p): (&[usize; 2], f64)| {
        let (tools, leads) = (pair.map(|tool| all[tool].0.to_owned()), leads(pair));
        ResolutionPair {
            better: (p < alpha).then(|| tools[usize::from(leads.iter().sum::<f64>() < 0.0)].clone()),
            leads: [1.0, -1.0].map(|sign| leads.iter().filter(|lead| sign * **lead > TIE).count()),
            tools,
            p,
        }
    };
    pairs.iter().zip(corrected).map(compare).collect()
}

/// The chance that `k` of these runs, drawn without replacement, hold a success.
pub fn pass_at_k(runs: usize, successes: usize, k: usize) -> f64 {
    let failure = |drawn: usize| (runs - successes).saturating_sub(drawn) as f64 / (runs - drawn) as f64;
    1.0 - (0..k.min(runs)).map(failure).product::<f64>()
}

/// For a share of `count` independent units. It covers 1 − `alpha`.
pub fn wilson_interval(share: f64, count: usize, alpha: f64) -> [f64; 2] {
    let weight = Normal::standard().inverse_cdf(1.0 - alpha / 2.0).powi(2) / count as f64;
    let half = (weight * share * (1.0 - share) + weight * weight / 4.0).sqrt();
    [-half, half].map(|side| ((share + weight / 2.0 + side) / (1.0 + weight)).clamp(0.0, 1.0))
}
