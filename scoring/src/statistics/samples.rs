//! Describes one sample, and compares two.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::ranks;

/// Up to this size of the smaller sample, and without ties, p is exact. SciPy draws the same line.
const EXACT: usize = 8;

/// The Mann-Whitney U test, with its effect size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MannWhitney {
    /// In how many pairs of values the first sample's is higher. A tie counts half.
    pub u: f64,
    /// Two-sided.
    pub p: f64,
    /// Vargha and Delaney's A12: U as a share of all pairs.
    pub a12: f64,
}

/// Compares two samples. With an empty one, or ties throughout, p is 1 and A12 is a half.
pub fn mann_whitney(first: &[f64], second: &[f64]) -> MannWhitney {
    let (m, n) = (first.len() as f64, second.len() as f64);
    let ranks = ranks(&[first, second].concat());
    // Rank 1 is the highest value.
    let u = ranks[first.len()..].iter().sum::<f64>() - n * (n + 1.0) / 2.0;
    let spread: f64 = ranks.iter().map(|rank| (rank - (m + n + 1.0) / 2.0).powi(2)).sum();
    if m * n * spread == 0.0 {
        return MannWhitney { u, p: 1.0, a12: 0.5 };
    }
    let lower = u.min(m * n - u);
    let untied = spread == ((m + n).powi(3) - (m + n)) / 12.0;
    let (small, large) = (first.len().min(second.len()), first.len().max(second.len()));
    let tail = if untied && small <= EXACT {
        exact_tail(small, large, lower as usize)
    } else {
        let deviation = (m * n * spread / ((m + n) * (m + n - 1.0))).sqrt();
        Normal::standard().sf((m * n / 2.0 - lower - 0.5) / deviation)
    };
    MannWhitney { u, p: (2.0 * tail).min(1.0), a12: u / (m * n) }
}

/// The chance that U is at most `u`. Its distribution is the coefficients of a Gaussian binomial.
fn exact_tail(small: usize, large: usize, u: usize) -> f64 {
    let mut chances = vec![0.0; u + 1];
    chances[0] = 1.0;
    for i in 1..=small {
        (large + i..=u).rev().for_each(|value| chances[value] -= chances[value - large - i]);
        (i..=u).for_each(|value| chances[value] += chances[value - i]);
        chances.iter_mut().for_each(|chance| *chance *= i as f64 / (large + i) as f64);
    }
    chances.iter().sum()
}

/// The value below which `share` of an ascending sample lies, interpolated as R and NumPy do. `None` if it is empty.
pub fn quantile(sorted: &[f64], share: f64) -> Option<f64> {
    let position = share.clamp(0.0, 1.0) * sorted.len().checked_sub(1)? as f64;
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    Some(below + (above - below) * position.fract())
}
