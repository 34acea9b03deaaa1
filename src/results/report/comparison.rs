//! The data from which the page compares two tools. Their scores are in its table of subjects.

use serde::Serialize;

use crate::results::analysis::Analysis;
use crate::results::tables::Cell;
use crate::util::text::escape_line;

#[derive(Serialize)]
pub struct ComparisonData {
    alpha: f64,
    subjects: Vec<String>,
    pairs: Vec<ComparedPair>,
}

#[derive(Serialize)]
struct ComparedPair {
    tools: [String; 2],
    /// The subjects on which each is significantly better, as the table of pairs has them.
    wins: [usize; 2],
    /// For each subject: A12, Mann-Whitney's p, and whether that is significant.
    duels: Vec<(f32, String, bool)>,
}

pub fn gather(analysis: &Analysis) -> ComparisonData {
    let (pairs, alpha) = (&analysis.statistics.pairs, analysis.statistics.settings.alpha);
    let subjects =
        pairs.iter().take(1).flat_map(|pair| &pair.subjects).map(|duel| escape_line(&duel.subject)).collect();
    let compared = pairs.iter().map(|pair| ComparedPair {
        tools: pair.tools.each_ref().map(|name| escape_line(name)),
        wins: [pair.wins, pair.losses],
        duels: pair
            .subjects
            .iter()
            .map(|it| (it.test.a12 as f32, Cell::p(Some(it.test.p)).text, it.test.p < alpha))
            .collect(),
    });
    ComparisonData { alpha, subjects, pairs: compared.collect() }
}
