//! Compares each two tools.

use std::ops::Range;

use serde::Serialize;

use super::posthoc::{self, conover_after_friedman, conover_after_kruskal_wallis, holm};
use super::samples::{MannWhitney, mann_whitney};
use super::{shuffle_test, sign_flip_test};
use crate::{Grid, ranks};

/// Two tools compared.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pair {
    /// The one with the higher score, and the other.
    pub tools: [String; 2],
    /// The paired permutation test of that lead over the subjects, with Holm's correction. With one subject it is over
    /// the runs of each budget, and speaks of that subject alone.
    pub p: f64,
    /// The same without the correction.
    pub p_uncorrected: f64,
    /// The first tool, if `p` is below the level.
    pub better: Option<String>,
    /// For JUGE's statistics: Conover's test after Friedman, with Holm's correction. `None` with one block.
    pub p_after_friedman: Option<f64>,
    /// Conover's test after Kruskal-Wallis, likewise.
    pub p_after_kruskal_wallis: Option<f64>,
    /// That test with the single-step correction in place of Holm's, as JUGE has reported it since 2022.
    pub p_single_step: Option<f64>,
    /// The subjects on which the first is significantly better.
    pub wins: usize,
    /// The subjects on which neither is.
    pub ties: usize,
    /// The subjects on which the second is.
    pub losses: usize,
    /// The first against the second on each subject.
    pub subjects: Vec<Duel>,
}

/// The runs of two tools on one subject, at all budgets.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Duel {
    /// Its id.
    pub subject: String,
    /// The test and the effect size.
    #[serde(flatten)]
    pub test: MannWhitney,
}

/// `blocks` has the scores of the tools in `order`. `own` is as for [`super::Statistics::with_shared_points`].
pub(super) fn all(grid: &Grid, own: &Grid, order: &[usize], blocks: &[Vec<f64>], alpha: f64) -> Vec<Pair> {
    let ranked: Vec<Vec<f64>> = blocks.iter().map(|block| ranks(block)).collect();
    let [after_friedman, after_kruskal_wallis] =
        [conover_after_friedman(&ranked), conover_after_kruskal_wallis(blocks)].map(|all| all.map(|all| holm(&all)));
    let single_step = posthoc::single_step_after_kruskal_wallis(blocks);
    let pairs: Vec<[usize; 2]> = posthoc::pairs(order.len()).map(|(a, b)| [order[a], order[b]]).collect();
    let (subjects, units) = (grid.subjects(), units(grid, own));
    let uncorrected: Vec<f64> = pairs.iter().map(|&pair| lead_test(own, &units, pair)).collect();
    let p = holm(&uncorrected);
    let pair = |(index, &pair): (usize, &[usize; 2])| {
        let duel = |(subject, blocks): &(&str, Range<usize>)| {
            let [first, second] =
                pair.map(|tool| blocks.clone().flat_map(|block| runs(own, tool, block)).collect::<Vec<_>>());
            Duel { subject: (*subject).to_owned(), test: mann_whitney(&first, &second) }
        };
        let duels: Vec<Duel> = subjects.iter().map(duel).collect();
        let decided =
            |won: bool| duels.iter().filter(|duel| duel.test.p < alpha && (duel.test.a12 > 0.5) == won).count();
        let tools = pair.map(|tool| grid.tools[tool].to_owned());
        Pair {
            p: p[index],
            p_uncorrected: uncorrected[index],
            better: (p[index] < alpha).then(|| tools[0].clone()),
            tools,
            p_after_friedman: after_friedman.as_ref().map(|all| all[index]),
            p_after_kruskal_wallis: after_kruskal_wallis.as_ref().map(|all| all[index]),
            p_single_step: single_step.as_ref().map(|all| all[index]),
            wins: decided(true),
            ties: duels.len() - decided(true) - decided(false),
            losses: decided(false),
            subjects: duels,
        }
    };
    pairs.iter().enumerate().map(pair).collect()
}

/// The independent parts of the scores: each tool's total on each subject or bug, and last the points that its subjects share.
fn units(grid: &Grid, own: &Grid) -> Vec<Vec<f64>> {
    let total = |of: &Grid, tool| of.total(tool, 0..of.blocks.len(), |run| run.score);
    let shared = (0..grid.tools.len()).map(|tool| total(grid, tool) - total(own, tool)).collect();
    own.unit_totals().into_iter().chain([shared]).collect()
}

/// Uncorrected. The first tool has the higher score.
fn lead_test(own: &Grid, units: &[Vec<f64>], [first, second]: [usize; 2]) -> f64 {
    let leads: Vec<f64> = units.iter().map(|unit| unit[first] - unit[second]).collect();
    match leads[..] {
        // The runs of the one subject cannot bear out a lead that lies only in the shared points.
        [of_subject, _] if of_subject <= 0.0 => 1.0,
        [_, _] => {
            let budget = |block| [first, second].map(|tool| runs(own, tool, block)).into();
            shuffle_test(&Vec::from_iter((0..own.blocks.len()).map(budget)))
        }
        _ => sign_flip_test(&leads),
    }
}

/// As on the leaderboard, a block without a run is a score of 0.
fn runs(grid: &Grid, tool: usize, block: usize) -> Vec<f64> {
    let runs = grid.runs(tool, block);
    runs.iter().map(|run| run.score).chain(runs.is_empty().then_some(0.0)).collect()
}
