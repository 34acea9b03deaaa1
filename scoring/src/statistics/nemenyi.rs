//! The critical difference of mean ranks.

use statrs::distribution::{Continuous, ContinuousCDF, Normal};

/// Mean ranks at least this far apart differ at the level `alpha`, by Nemenyi's test. `None` without two tools.
pub fn critical_difference(tools: usize, blocks: usize, alpha: f64) -> Option<f64> {
    let (k, n) = (tools as f64, blocks as f64);
    (tools > 1 && blocks > 0).then(|| range_quantile(k, 1.0 - alpha) * (k * (k + 1.0) / (12.0 * n)).sqrt())
}

/// Of the range of `k` standard normal values, which statrs lacks. Found by bisection.
fn range_quantile(k: f64, level: f64) -> f64 {
    const STEP: f64 = 0.05;
    let normal = Normal::standard();
    let chance = |range: f64| {
        let density = |top: f64| k * normal.pdf(top) * (normal.cdf(top) - normal.cdf(top - range)).powf(k - 1.0);
        (-180..=180).map(|step| density(f64::from(step) * STEP) * STEP).sum::<f64>()
    };
    let (mut low, mut high) = (0.0, 16.0);
    while high - low > 1e-10 {
        let middle = (low + high) / 2.0;
        *(if chance(middle) < level { &mut low } else { &mut high }) = middle;
    }
    high
}
