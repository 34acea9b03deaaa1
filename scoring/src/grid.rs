//! The points of every run, by tool and block.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::Serialize;

use crate::{Points, Rules, Trial, points};

/// What a lost trial counts as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Missing {
    /// A score of 0.
    #[default]
    Zero,
    /// Nothing: it is left out of its mean.
    Drop,
}

/// A subject and a budget.
pub type Block<'a> = (&'a str, u64);

/// The points of a round. Nothing in it depends on the order of the trials.
pub struct Grid<'a> {
    /// By name.
    pub tools: Vec<&'a str>,
    /// By subject, then budget.
    pub blocks: Vec<Block<'a>>,
    /// By tool, then block.
    runs: Vec<Vec<Vec<Points>>>,
    /// By subject, for those that have one.
    bugs: BTreeMap<&'a str, &'a str>,
}

impl<'a> Grid<'a> {
    /// Scores each trial.
    pub fn new(trials: &'a [Trial], rules: &Rules, missing: Missing) -> Self {
        let lost = (missing == Missing::Zero).then(Points::default);
        let mut cells: BTreeMap<&str, BTreeMap<Block, Vec<Points>>> = BTreeMap::new();
        for trial in trials {
            let cell = cells.entry(&trial.tool).or_default().entry((&trial.subject, trial.budget)).or_default();
            cell.extend(trial.measures.as_ref().map(|measures| points(rules, trial.budget, measures)).or(lost));
        }
        let blocks: BTreeSet<Block> = cells.values().flat_map(BTreeMap::keys).copied().collect();
        let tools = cells.keys().copied().collect();
        let row = |mut cells: BTreeMap<Block<'a>, Vec<Points>>| {
            cells.values_mut().for_each(|runs| runs.sort_by(|a, b| a.score.total_cmp(&b.score)));
            blocks.iter().map(|block| cells.remove(block).unwrap_or_default()).collect()
        };
        let runs = cells.into_values().map(row).collect();
        let bugs = trials.iter().filter_map(|trial| Some((trial.subject.as_str(), trial.bug.as_deref()?))).collect();
        Self { tools, blocks: blocks.into_iter().collect(), runs, bugs }
    }

    /// The runs that count, lowest score first.
    pub fn runs(&self, tool: usize, block: usize) -> &[Points] {
        &self.runs[tool][block]
    }

    /// The mean of a part of the points over a block's runs. It is 0 where there is none.
    pub fn mean(&self, tool: usize, block: usize, part: fn(&Points) -> f64) -> f64 {
        mean(self.runs(tool, block).iter().map(part))
    }

    /// Those means, summed over some blocks.
    pub fn total(&self, tool: usize, blocks: Range<usize>, part: fn(&Points) -> f64) -> f64 {
        // An empty sum of floats is a negative zero.
        blocks.map(|block| self.mean(tool, block, part)).sum::<f64>() + 0.0
    }

    /// Each subject with its blocks.
    pub fn subjects(&self) -> Vec<(&'a str, Range<usize>)> {
        let mut end = 0;
        let span = |blocks: &[Block<'a>]| {
            end += blocks.len();
            (blocks[0].0, end - blocks.len()..end)
        };
        self.blocks.chunk_by(|a, b| a.0 == b.0).map(span).collect()
    }

    /// The blocks of each independent unit: of a subject, or of all subjects that share a bug.
    pub fn units(&self) -> Vec<Vec<usize>> {
        let mut units: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (block, (subject, _)) in self.blocks.iter().enumerate() {
            units.entry(self.bugs.get(subject).unwrap_or(subject)).or_default().push(block);
        }
        units.into_values().collect()
    }

    /// For each of the [units](Self::units), each tool's score there.
    pub fn unit_totals(&self) -> Vec<Vec<f64>> {
        let total = |tool, blocks: &[usize]| blocks.iter().map(|&it| self.mean(tool, it, |run| run.score)).sum();
        self.units().iter().map(|blocks| (0..self.tools.len()).map(|tool| total(tool, blocks)).collect()).collect()
    }

    /// For each block, each tool's mean score.
    pub fn scores(&self) -> Vec<Vec<f64>> {
        let row = |block| (0..self.tools.len()).map(|tool| self.mean(tool, block, |run| run.score)).collect();
        (0..self.blocks.len()).map(row).collect()
    }
}

pub(crate) fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    match values.len() {
        0 => 0.0,
        count => values.sum::<f64>() / count as f64,
    }
}
