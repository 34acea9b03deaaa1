//! The critical difference of mean ranks.

use super::range::range_tail;

/// Mean ranks at least this far apart differ at the level `alpha`, by Nemenyi's test. `None` without two tools.
pub fn critical_difference(tools: usize, blocks: usize, alpha: f64) -> Option<f64> {
    let (k, n) = (tools as f64, blocks as f64);
    (tools > 1 && blocks > 0).then(|| critical_range(k, alpha) * (k * (k + 1.0) / (12.0 * n)).sqrt())
}

/// The range that `k` standard normal values exceed with the chance `alpha`. Found by bisection.
fn critical_range(k: f64, alpha: f64) -> f64 {
    let (mut low, mut high) = (0.0, 16.0);
    while high - low > 1e-10 {
        let middle = (low + high) / 2.0;
        *(if range_tail(k, middle) > alpha { &mut low } else { &mut high }) = middle;
    }
    high
}
