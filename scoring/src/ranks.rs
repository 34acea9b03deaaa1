//! Ranks within a block, and the Friedman test over blocks.

use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF};

/// Scores this close count as equal.
pub(crate) const TIE: f64 = 1e-9;

/// The rank of each score, 1 for the highest. Ties share the mean of their ranks.
pub fn ranks(scores: &[f64]) -> Vec<f64> {
    ranks_with(scores, |tied| (tied + 1) as f64 / 2.0)
}

/// Like [`ranks`], but ties share the lowest of their ranks, as in 1, 1, 3.
pub fn lowest_ranks(scores: &[f64]) -> Vec<f64> {
    ranks_with(scores, |_| 1.0)
}

/// `shared` gives the rank of so many ties among themselves.
fn ranks_with(scores: &[f64], shared: fn(usize) -> f64) -> Vec<f64> {
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let mut ranks = vec![0.0; scores.len()];
    let mut before = 0;
    for tied in order.chunk_by(|&a, &b| scores[a] - scores[b] <= TIE) {
        for &index in tied {
            ranks[index] = before as f64 + shared(tied.len());
        }
        before += tied.len();
    }
    ranks
}

/// The outcome of the Friedman test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Friedman {
    /// The chi-squared statistic, corrected for ties.
    pub statistic: f64,
    /// The chance of a statistic this large if the tools were alike.
    pub p: f64,
}

/// Tests whether tools differ, given their [`ranks`] in each block.
///
/// With one tool, or ties throughout, nothing speaks for a difference: the statistic is 0 and p is 1.
pub fn friedman(blocks: &[Vec<f64>]) -> Friedman {
    let tools = blocks.first().map_or(0, Vec::len);
    let middle = (tools + 1) as f64 / 2.0;
    let between: f64 =
        (0..tools).map(|tool| blocks.iter().map(|block| block[tool] - middle).sum::<f64>().powi(2)).sum();
    // Dividing by the ranks' actual spread, not that of 1..k, is the correction for ties.
    let within: f64 = blocks.iter().flatten().map(|rank| (rank - middle).powi(2)).sum();
    let freedom = tools as f64 - 1.0;
    match ChiSquared::new(freedom) {
        Ok(distribution) if within > 0.0 => {
            let statistic = freedom * between / within;
            Friedman { statistic, p: distribution.sf(statistic) }
        }
        _ => Friedman { statistic: 0.0, p: 1.0 },
    }
}
