//! The means of the trials' figures. A figure that a trial lacks stays out of its mean.

use std::collections::BTreeMap;

use scoring::Missing;

use super::figures::{Figure, SCORE, TrialFigures};
use crate::results::analysis::Analysis;

/// Over the runs of one tool on one subject at one budget.
pub struct SubjectMeans<'a> {
    pub tool: &'a str,
    pub subject: &'a str,
    pub budget: u64,
    pub trials: usize,
    pub measured: usize,
    pub figures: Vec<Figure>,
}

/// Over the subjects of one tool at one budget. Each subject counts once.
pub struct ToolMeans<'a> {
    pub tool: &'a str,
    pub budget: u64,
    pub subjects: usize,
    pub figures: Vec<Figure>,
}

pub fn by_subject<'a>(analysis: &Analysis, trials: &[TrialFigures<'a>]) -> Vec<SubjectMeans<'a>> {
    let mut groups: BTreeMap<(&str, &str, u64), Vec<&[Figure]>> = BTreeMap::new();
    for TrialFigures { trial, figures, .. } in trials {
        groups.entry((&trial.tool, &trial.subject, trial.budget)).or_default().push(figures);
    }
    let of_group = |((tool, subject, budget), runs): ((&'a str, &'a str, u64), Vec<&[Figure]>)| {
        let scores: Vec<f64> = runs.iter().filter_map(|run| run[SCORE]).collect();
        let mut figures = means(&runs);
        // As on the leaderboard, so that these scores add up to it.
        if analysis.leaderboard.missing == Missing::Zero {
            figures[SCORE] = Some(scores.iter().sum::<f64>() / runs.len() as f64);
        }
        SubjectMeans { tool, subject, budget, trials: runs.len(), measured: scores.len(), figures }
    };
    groups.into_iter().map(of_group).collect()
}

pub fn by_tool<'a>(subjects: &[SubjectMeans<'a>]) -> Vec<ToolMeans<'a>> {
    let mut groups: BTreeMap<(&str, u64), Vec<&[Figure]>> = BTreeMap::new();
    for SubjectMeans { tool, budget, figures, .. } in subjects {
        groups.entry((tool, *budget)).or_default().push(figures);
    }
    let of_group = |((tool, budget), rows): ((&'a str, u64), Vec<&[Figure]>)| ToolMeans {
        tool,
        budget,
        subjects: rows.len(),
        figures: means(&rows),
    };
    groups.into_iter().map(of_group).collect()
}

/// Of each column. There is at least one row.
fn means(rows: &[&[Figure]]) -> Vec<Figure> {
    let mean = |column: usize| {
        let values: Vec<f64> = rows.iter().filter_map(|row| row[column]).collect();
        (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
    };
    (0..rows[0].len()).map(mean).collect()
}

#[test]
fn what_is_missing_stays_out_of_a_mean() {
    assert_eq!(means(&[&[Some(1.0), Some(0.5), None], &[Some(0.0), None, None]]), [Some(0.5), Some(0.5), None]);
}
