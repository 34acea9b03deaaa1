//! Tests that assume only that, if the tools were alike, their labels could be swapped.

use fastrand::Rng;

use crate::grid::mean;
use crate::ranks::TIE;

/// Up to so many differences, every choice of signs is tried.
const ENUMERATED: usize = 16;
/// Beyond that, each is rounded to a whole number of steps. They have this many together, or 16 each if that is more.
const STEPS: usize = 1 << 16;
/// With the observed one, that makes 10,000 orders.
const SHUFFLES: u32 = 9999;

/// The paired permutation test: the chance of a sum at least this far from 0, if each difference had a random sign.
///
/// It draws no random number. Rounding changes only the statistic, so the test holds its level with it too.
pub fn sign_flip_test(differences: &[f64]) -> f64 {
    let differences: Vec<f64> = differences.iter().copied().filter(|difference| difference.abs() > TIE).collect();
    if differences.len() > ENUMERATED {
        return rounded_sign_flip_test(&differences);
    }
    let mut sums = vec![0.0];
    for difference in &differences {
        sums = sums.iter().flat_map(|sum| [sum + difference, sum - difference]).collect();
    }
    let observed = sums[0].abs();
    sums.iter().filter(|sum| sum.abs() >= observed - TIE).count() as f64 / sums.len() as f64
}

fn rounded_sign_flip_test(differences: &[f64]) -> f64 {
    let step = differences.iter().map(|it| it.abs()).sum::<f64>() / STEPS.max(16 * differences.len()) as f64;
    let steps = |difference: &f64| (difference.abs() / step).round() as usize;
    let side = |sign: f64| differences.iter().filter(|it| it.signum() == sign).map(steps).sum::<usize>();
    // The chance of each sum of the differences that get the one sign, up to the smaller side's.
    let mut chances = vec![0.0; side(1.0).min(side(-1.0)) + 1];
    chances[0] = 1.0;
    for size in differences.iter().map(steps) {
        for sum in (0..chances.len()).rev() {
            chances[sum] = (chances[sum] + sum.checked_sub(size).map_or(0.0, |rest| chances[rest])) / 2.0;
        }
    }
    (2.0 * chances.iter().sum::<f64>()).min(1.0)
}

/// The chance of groups whose means lie this far apart, if the runs of each stratum were dealt out at random.
///
/// Each stratum has the runs of each group, at least one. A group's means are summed over the strata.
pub fn shuffle_test(strata: &[Vec<Vec<f64>>]) -> f64 {
    let spread = |dealt: &[Vec<f64>]| {
        let mut totals = vec![0.0; strata.first().map_or(0, Vec::len)];
        for (groups, runs) in strata.iter().zip(dealt) {
            let mut runs = runs.iter().copied();
            totals.iter_mut().zip(groups).for_each(|(total, own)| *total += mean(runs.by_ref().take(own.len())));
        }
        let middle = mean(totals.iter().copied());
        totals.iter().map(|total| (total - middle).powi(2)).sum::<f64>().sqrt()
    };
    let mut dealt: Vec<Vec<f64>> = strata.iter().map(|groups| groups.concat()).collect();
    let (observed, mut random) = (spread(&dealt), Rng::with_seed(1));
    let is_as_far = |_: &u32| {
        dealt.iter_mut().for_each(|runs| shuffle(runs, &mut random));
        spread(&dealt) >= observed - TIE
    };
    (1 + (0..SHUFFLES).filter(is_as_far).count()) as f64 / f64::from(1 + SHUFFLES)
}

/// The least difference of mean ranks that chance gives any two tools with a probability of at most `alpha`.
pub(super) fn least_rank_difference(ranks: &[Vec<f64>], alpha: f64) -> f64 {
    let (mut dealt, mut random) = (ranks.to_vec(), Rng::with_seed(1));
    let mut range = || {
        dealt.iter_mut().for_each(|row| shuffle(row, &mut random));
        let sums = (0..dealt[0].len()).map(|tool| dealt.iter().map(|row| row[tool]).sum::<f64>());
        let (low, high) = sums.fold((f64::MAX, f64::MIN), |(low, high), sum| (low.min(sum), high.max(sum)));
        high - low
    };
    let mut ranges: Vec<f64> = (0..SHUFFLES).map(|_| range()).collect();
    ranges.sort_by(|a, b| b.total_cmp(a));
    // Sums of ranks go in halves, so this is the next above the last range that is too common.
    (ranges[(alpha * f64::from(SHUFFLES)) as usize] + 0.5) / ranks.len() as f64
}

/// Drawing 32-bit numbers gives the same on every platform.
fn shuffle(values: &mut [f64], random: &mut Rng) {
    (1..values.len()).for_each(|last| values.swap(last, random.u32(..=last as u32) as usize));
}
