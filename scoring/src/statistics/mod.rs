//! Whether the differences on a leaderboard are more than chance. `docs/statistics.md` gives the methods.

mod anova;
mod bootstrap;
mod nemenyi;
mod posthoc;
mod range;
mod samples;

use serde::Serialize;

pub use anova::{Anova, anova};
pub use bootstrap::Interval;
pub use nemenyi::critical_difference;
pub use posthoc::{
    KruskalWallis, conover_after_friedman, conover_after_kruskal_wallis, holm, kruskal_wallis,
    single_step_after_kruskal_wallis,
};
pub use range::studentized_range_tail;
pub use samples::{MannWhitney, mann_whitney, quantile};

use crate::{Grid, friedman, ranks};

/// With more tools than this, pairs are not compared: their number grows with its square.
pub const MAX_PAIRED_TOOLS: usize = 50;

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
    /// Nemenyi's least significant difference of mean ranks. `None` with one tool.
    pub critical_difference: Option<f64>,
    /// The test over all block scores, unpaired.
    pub kruskal_wallis: KruskalWallis,
    /// Each tool's total and place under the bootstrap.
    pub intervals: Vec<Interval>,
    /// Each pair of tools. Empty past [`MAX_PAIRED_TOOLS`].
    pub pairs: Vec<Pair>,
}

/// Two tools compared.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pair {
    /// The one with the higher score, and the other.
    pub tools: [String; 2],
    /// Conover's test after Friedman, with Holm's correction. `None` with one block.
    pub p_after_friedman: Option<f64>,
    /// Conover's test after Kruskal-Wallis, likewise.
    pub p_after_kruskal_wallis: Option<f64>,
    /// That test with the single-step correction in place of Holm's, as JUGE has reported it since 2022.
    pub p_single_step: Option<f64>,
    /// The tool with the better mean rank, if both the Friedman test and the test after it are significant.
    pub better: Option<String>,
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

impl Statistics {
    /// Works them all out.
    pub fn of(grid: &Grid, settings: Settings) -> Self {
        let (scores, tools) = (grid.scores(), grid.tools.len());
        let totals: Vec<f64> = (0..tools).map(|tool| grid.total(tool, 0..scores.len(), |run| run.score)).collect();
        let mut order: Vec<usize> = (0..tools).collect();
        order.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
        let scores: Vec<Vec<f64>> =
            scores.iter().map(|block| order.iter().map(|&tool| block[tool]).collect()).collect();
        Self {
            settings,
            critical_difference: critical_difference(tools, scores.len(), settings.alpha),
            kruskal_wallis: kruskal_wallis(&scores),
            intervals: bootstrap::intervals(grid, &order, settings),
            pairs: if tools <= MAX_PAIRED_TOOLS { pairs(grid, &order, &scores, settings.alpha) } else { Vec::new() },
        }
    }
}

/// `scores` has the tools in `order`.
fn pairs(grid: &Grid, order: &[usize], scores: &[Vec<f64>], alpha: f64) -> Vec<Pair> {
    let ranked: Vec<Vec<f64>> = scores.iter().map(|block| ranks(block)).collect();
    let tools_differ = friedman(&ranked).p < alpha;
    let [after_friedman, after_kruskal_wallis] =
        [conover_after_friedman(&ranked), conover_after_kruskal_wallis(scores)].map(|all| all.map(|all| holm(&all)));
    let single_step = single_step_after_kruskal_wallis(scores);
    let subjects = grid.subjects();
    // As on the leaderboard, a block without a run is a score of 0.
    let runs = |tool, block| {
        let runs = grid.runs(tool, block);
        runs.iter().map(|run| run.score).chain(runs.is_empty().then_some(0.0))
    };
    let pair = |(index, (a, b)): (usize, (usize, usize))| {
        let duel = |(subject, blocks): &(&str, std::ops::Range<usize>)| {
            let [first, second] =
                [a, b].map(|tool| blocks.clone().flat_map(|block| runs(order[tool], block)).collect::<Vec<_>>());
            Duel { subject: (*subject).to_owned(), test: mann_whitney(&first, &second) }
        };
        let duels: Vec<Duel> = subjects.iter().map(duel).collect();
        let decided =
            |won: bool| duels.iter().filter(|duel| duel.test.p < alpha && (duel.test.a12 > 0.5) == won).count();
        let tools = [a, b].map(|tool| grid.tools[order[tool]].to_owned());
        let p_after_friedman = after_friedman.as_ref().map(|all| all[index]);
        let second_leads = ranked.iter().map(|block| block[a] - block[b]).sum::<f64>() > 0.0;
        Pair {
            better: p_after_friedman
                .filter(|&p| tools_differ && p < alpha)
                .map(|_| tools[usize::from(second_leads)].clone()),
            tools,
            p_after_friedman,
            p_after_kruskal_wallis: after_kruskal_wallis.as_ref().map(|all| all[index]),
            p_single_step: single_step.as_ref().map(|all| all[index]),
            wins: decided(true),
            ties: duels.len() - decided(true) - decided(false),
            losses: decided(false),
            subjects: duels,
        }
    };
    posthoc::pairs(order.len()).enumerate().map(pair).collect()
}
