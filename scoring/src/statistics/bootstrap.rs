//! How totals and places vary when a round is drawn again from its own subjects and runs.

use fastrand::Rng;
use serde::Serialize;

use super::{Settings, quantile};
use crate::Grid;
use crate::ranks::TIE;

/// One tool under the bootstrap.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Interval {
    /// The tool's name.
    pub name: String,
    /// The lower end of its total's percentile interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// How often it takes the first place, the second, and so on. Tools that tie share their places.
    pub places: Vec<f64>,
}

/// Draws subjects, the same for all tools, and then the runs within each block. Those of one bug are drawn together.
/// Answers for the tools in `order`.
pub(super) fn intervals(grid: &Grid, order: &[usize], settings: Settings) -> Vec<Interval> {
    let runs = |tool, block| grid.runs(tool, block).iter().map(|run| run.score).collect::<Vec<_>>();
    // By subject, then tool, then budget: a drawn subject's scores lie together.
    let subjects: Vec<Vec<Vec<Vec<f64>>>> = (grid.units().into_iter())
        .map(|blocks| order.iter().map(|&tool| blocks.iter().map(|&block| runs(tool, block)).collect()).collect())
        .collect();
    let mut random = Rng::with_seed(settings.seed);
    // Drawing 32-bit numbers gives the same on every platform.
    let mut draw = |count: usize| random.u32(..count as u32) as usize;

    let mut totals = vec![Vec::new(); order.len()];
    let mut places = vec![vec![0.0; order.len()]; order.len()];
    for _ in 0..settings.resamples {
        let mut drawn: Vec<usize> = subjects.iter().map(|_| draw(subjects.len())).collect();
        drawn.sort_unstable();
        let mut round = vec![0.0; order.len()];
        for (tool, blocks) in drawn.iter().flat_map(|&subject| subjects[subject].iter().enumerate()) {
            for runs in blocks.iter().filter(|runs| !runs.is_empty()) {
                round[tool] += runs.iter().map(|_| runs[draw(runs.len())]).sum::<f64>() / runs.len() as f64;
            }
        }
        count_places(&round, &mut places);
        totals.iter_mut().zip(round).for_each(|(all, total)| all.push(total));
    }
    let interval = |((&tool, mut totals), places): ((&usize, Vec<f64>), Vec<f64>)| {
        totals.sort_by(f64::total_cmp);
        let [low, high] =
            [settings.alpha / 2.0, 1.0 - settings.alpha / 2.0].map(|at| quantile(&totals, at).unwrap_or(f64::NAN));
        let places = places.iter().map(|count| count / f64::from(settings.resamples)).collect();
        Interval { name: grid.tools[tool].to_owned(), low, high, places }
    };
    order.iter().zip(totals).zip(places).map(interval).collect()
}

fn count_places(totals: &[f64], places: &mut [Vec<f64>]) {
    let mut order: Vec<usize> = (0..totals.len()).collect();
    order.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
    let mut first = 0;
    for tied in order.chunk_by(|&a, &b| totals[a] - totals[b] <= TIE) {
        for &tool in tied {
            places[tool][first..first + tied.len()].iter_mut().for_each(|count| *count += 1.0 / tied.len() as f64);
        }
        first += tied.len();
    }
}
