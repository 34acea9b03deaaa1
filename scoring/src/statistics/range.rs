//! The distribution of the range of normal values, and of that range studentized. statrs has neither.

use statrs::distribution::{Continuous, ContinuousCDF, Normal};

/// The integrands are smooth and die away, so that a plain sum at steps of this size is exact to about ten digits.
const STEP: f64 = 0.125;
/// No normal value lies further out, for this purpose.
const FAR: f64 = 9.0;
const DEVIATION_STEPS: u32 = 160;

/// The chance that the range of so many standard normal values exceeds `range`.
pub(super) fn range_tail(values: f64, range: f64) -> f64 {
    let normal = Normal::standard();
    // Given the highest value, some other must be `range` below it. This form keeps the digits of a tiny chance.
    let density = |top: f64| {
        let below = normal.cdf(top);
        let some_is_far = -((values - 1.0) * (-(normal.cdf(top - range) / below).min(1.0)).ln_1p()).exp_m1();
        values * normal.pdf(top) * below.powf(values - 1.0) * some_is_far
    };
    let steps = (FAR / STEP) as i32;
    (-steps..=steps).map(|step| density(range / 2.0 + f64::from(step) * STEP) * STEP).sum()
}

/// The same chance, for the range divided by an estimate of the deviation with `freedom` degrees of freedom.
pub fn studentized_range_tail(values: usize, freedom: f64, range: f64) -> f64 {
    // Over the logarithm of that estimate. A wide range comes mostly with a small estimate, near `likeliest`.
    let likeliest = -0.5 * (range * range / (2.0 * freedom)).ln_1p();
    let width = 7.0 / freedom.sqrt();
    let density = |log: f64| (freedom * (log - (2.0 * log).exp_m1() / 2.0)).exp();
    let integral = |lowest: f64, highest: f64, of: &dyn Fn(f64) -> f64| {
        let [lowest, highest] = [lowest - width - 20.0 / freedom, highest + width.min(2.5)];
        let step = (highest - lowest) / f64::from(DEVIATION_STEPS);
        (0..=DEVIATION_STEPS).map(|index| of(lowest + f64::from(index) * step) * step).sum::<f64>()
    };
    let tail = integral(likeliest, 0.0, &|log| density(log) * range_tail(values as f64, range * log.exp()));
    (tail / integral(0.0, 0.0, &density)).min(1.0)
}
