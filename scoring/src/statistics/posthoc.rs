//! Tests of all pairs of tools. Each takes a row for each block, and answers in the order (0, 1), (0, 2), … (1, 2), …

use std::f64::consts::SQRT_2;

use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF, StudentsT};

use super::range::studentized_range_tail;
use crate::ranks;

/// The outcome of the Kruskal-Wallis test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct KruskalWallis {
    /// H, corrected for ties.
    pub statistic: f64,
    /// The chance of a statistic this large if the tools were alike.
    pub p: f64,
}

pub(crate) fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| (a, b)))
}

/// The analysis of variance on ranks that all these tests are.
struct Variance {
    /// Each tool's mean rank.
    means: Vec<f64>,
    blocks: f64,
    /// The sum of squares that the tools explain.
    between: f64,
    /// The rest.
    within: f64,
}

impl Variance {
    fn of(ranks: &[Vec<f64>]) -> Self {
        let (tools, blocks) = (ranks.first().map_or(0, Vec::len), ranks.len() as f64);
        let means: Vec<f64> =
            (0..tools).map(|tool| ranks.iter().map(|block| block[tool]).sum::<f64>() / blocks).collect();
        let middle = means.iter().sum::<f64>() / tools as f64;
        let between = means.iter().map(|mean| blocks * (mean - middle).powi(2)).sum();
        let within =
            ranks.iter().flat_map(|block| block.iter().zip(&means)).map(|(rank, mean)| (rank - mean).powi(2)).sum();
        Self { means, blocks, between, within }
    }

    /// Ranks all scores together, whatever their block.
    fn pooled(scores: &[Vec<f64>]) -> Self {
        let tools = scores.first().map_or(1, Vec::len).max(1);
        Self::of(&ranks(&scores.concat()).chunks(tools).map(<[f64]>::to_vec).collect::<Vec<_>>())
    }

    fn conover(&self, freedom: f64) -> Option<Vec<f64>> {
        let student = StudentsT::new(0.0, 1.0, freedom).ok()?;
        Some(self.all_pairs(freedom, |t| 2.0 * student.sf(t)))
    }

    /// `p_of` gives the p-value of Conover's statistic.
    fn all_pairs(&self, freedom: f64, p_of: impl Fn(f64) -> f64) -> Vec<f64> {
        let error = (2.0 * self.within / freedom / self.blocks).sqrt();
        let p = |(a, b): (usize, usize)| match (self.means[a] - self.means[b]).abs() {
            0.0 => 1.0,
            _ if error == 0.0 => 0.0,
            difference => p_of(difference / error),
        };
        pairs(self.means.len()).map(p).collect()
    }
}

/// Conover's test on the [`ranks`] within each block, uncorrected. `None` with one block or one tool.
pub fn conover_after_friedman(ranks: &[Vec<f64>]) -> Option<Vec<f64>> {
    let variance = Variance::of(ranks);
    variance.conover((variance.blocks - 1.0) * (variance.means.len() as f64 - 1.0))
}

/// Conover's test on scores without regard to their blocks, uncorrected. `None` with one block.
pub fn conover_after_kruskal_wallis(scores: &[Vec<f64>]) -> Option<Vec<f64>> {
    let variance = Variance::pooled(scores);
    variance.conover((variance.blocks - 1.0) * variance.means.len() as f64)
}

/// That test, corrected for the number of pairs in a single step, by the studentized range. JUGE has reported it since
/// 2022. `None` with one block.
pub fn single_step_after_kruskal_wallis(scores: &[Vec<f64>]) -> Option<Vec<f64>> {
    let variance = Variance::pooled(scores);
    let tools = variance.means.len();
    let freedom = (variance.blocks - 1.0) * tools as f64;
    (freedom > 0.0).then(|| variance.all_pairs(freedom, |t| studentized_range_tail(tools, freedom, t * SQRT_2)))
}

/// Tests whether tools differ, without regard to blocks. With one tool, or ties throughout, H is 0 and p is 1.
pub fn kruskal_wallis(scores: &[Vec<f64>]) -> KruskalWallis {
    let Variance { means, blocks, between, within } = Variance::pooled(scores);
    match ChiSquared::new(means.len() as f64 - 1.0) {
        Ok(distribution) if between > 0.0 => {
            let statistic = (blocks * means.len() as f64 - 1.0) * between / (between + within);
            KruskalWallis { statistic, p: distribution.sf(statistic) }
        }
        _ => KruskalWallis { statistic: 0.0, p: 1.0 },
    }
}

/// Holm's correction of p-values for their number. The order is kept.
pub fn holm(p: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p.len()).collect();
    order.sort_by(|&a, &b| p[a].total_cmp(&p[b]));
    let (mut corrected, mut highest) = (vec![0.0; p.len()], 0.0_f64);
    for (done, index) in order.into_iter().enumerate() {
        highest = highest.max((p[index] * (p.len() - done) as f64).min(1.0));
        corrected[index] = highest;
    }
    corrected
}
