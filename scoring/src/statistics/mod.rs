//! Whether the differences on a leaderboard are more than chance. `docs/statistics.md` gives the methods.

mod anova;
mod bootstrap;
mod nemenyi;
mod pairs;
mod permutation;
mod posthoc;
mod range;
mod samples;

use serde::Serialize;

pub use anova::{Anova, anova};
pub use bootstrap::Interval;
pub use nemenyi::critical_difference;
pub use pairs::{Duel, Pair};
pub use permutation::{shuffle_test, sign_flip_test};
pub(crate) use posthoc::pairs as index_pairs;
pub use posthoc::{
    KruskalWallis, conover_after_friedman, conover_after_kruskal_wallis, holm, kruskal_wallis,
    single_step_after_kruskal_wallis,
};
pub use range::studentized_range_tail;
pub use samples::{MannWhitney, mann_whitney, quantile};

use crate::grid::mean;
use crate::{Grid, ranks};

/// With more tools than this, pairs are not compared: their number grows with its square.
pub const MAX_PAIRED_TOOLS: usize = 50;
const MANY_SUBJECTS: usize = 30;

/// The choices that the statistics depend on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Settings {
    /// The level of significance. Intervals cover 1 − alpha.
    pub alpha: f64,
    /// Of the bootstrap.
    pub seed: u64,
    /// How many rounds the bootstrap draws.
    pub resamples: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { alpha: 0.05, seed: 1, resamples: 2000 }
    }
}

/// All statistics of a round. Tools come best score first.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// What they were worked out with.
    #[serde(flatten)]
    pub settings: Settings,
    /// How many independent units the round has: bugs, and subjects that share none.
    pub units: usize,
    /// The mean ranks that the critical difference is for.
    pub subject_ranks: Vec<SubjectRank>,
    /// The least significant difference of those. `None` with one tool.
    pub critical_difference: Option<f64>,
    /// JUGE's test over all block scores, unpaired.
    pub kruskal_wallis: KruskalWallis,
    /// Each tool's total and place under the bootstrap.
    pub intervals: Vec<Interval>,
    /// Each pair of tools. Empty past [`MAX_PAIRED_TOOLS`].
    pub pairs: Vec<Pair>,
}

/// A tool's rank among the totals of one subject, averaged over the subjects. Those of one bug count as one.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SubjectRank {
    /// The tool's name.
    pub name: String,
    /// 1 is best.
    pub mean: f64,
}

impl Statistics {
    /// Works them all out.
    pub fn of(grid: &Grid, settings: Settings) -> Self {
        Self::with_shared_points(grid, grid, settings)
    }

    /// For a round in which some points are given to a tool as a whole, as by one rating of all its suites. `own` has
    /// the same trials without those. They are one observation, however many subjects they are added to.
    pub fn with_shared_points(grid: &Grid, own: &Grid, settings: Settings) -> Self {
        let tools = grid.tools.len();
        let totals: Vec<f64> = (0..tools).map(|tool| grid.total(tool, 0..grid.blocks.len(), |run| run.score)).collect();
        let mut order: Vec<usize> = (0..tools).collect();
        order.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
        let in_order = |row: &Vec<f64>| order.iter().map(|&tool| row[tool]).collect::<Vec<f64>>();
        let blocks: Vec<Vec<f64>> = grid.scores().iter().map(in_order).collect();
        let ranked: Vec<Vec<f64>> = own.unit_totals().iter().map(|unit| ranks(&in_order(unit))).collect();
        let subject_rank = |(place, &tool): (usize, &usize)| SubjectRank {
            name: grid.tools[tool].to_owned(),
            mean: mean(ranked.iter().map(|subject| subject[place])),
        };
        let is_paired = tools <= MAX_PAIRED_TOOLS;
        Self {
            settings,
            units: ranked.len(),
            subject_ranks: order.iter().enumerate().map(subject_rank).collect(),
            critical_difference: critical_difference_of(&ranked, settings.alpha),
            kruskal_wallis: kruskal_wallis(&blocks),
            intervals: bootstrap::intervals(grid, &order, settings),
            pairs: if is_paired { pairs::all(grid, own, &order, &blocks, settings.alpha) } else { Vec::new() },
        }
    }
}

/// Nemenyi's is an approximation, which is too small for some rounds with few subjects.
fn critical_difference_of(ranked: &[Vec<f64>], alpha: f64) -> Option<f64> {
    let nemenyi = critical_difference(ranked.first()?.len(), ranked.len(), alpha)?;
    Some(if ranked.len() < MANY_SUBJECTS {
        nemenyi.max(permutation::least_rank_difference(ranked, alpha))
    } else {
        nemenyi
    })
}
