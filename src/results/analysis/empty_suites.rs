//! A tool that never leaves a test for a subject has most likely crashed, which its score of 0 does not show.

use std::collections::BTreeMap;

use regex_lite::Regex;
use scoring::{Task, Trial, counted};

use super::pool::{TrialOrigin, TrialPool};

const MAX_LINE: usize = 300;

/// One for each tool that has such subjects.
pub fn warnings(pool: &TrialPool) -> Vec<String> {
    let mut first_if_empty: BTreeMap<(&str, &str), Option<(&Trial, &TrialOrigin)>> = BTreeMap::new();
    for (trial, origin) in pool.rows() {
        let Some(assessed) = origin.record.as_ref().and_then(|record| record.assessment.as_ref()) else { continue };
        let first = first_if_empty.entry((&trial.tool, &trial.subject)).or_insert(Some((trial, origin)));
        if assessed.summary.tests.classes > 0 {
            *first = None;
        }
    }
    let empty: Vec<(&Trial, &TrialOrigin)> = first_if_empty.into_values().flatten().collect();
    let warning = |of_tool: &[(&Trial, &TrialOrigin)]| {
        let (trial, origin) = of_tool[0];
        let cause = first_error(pool, trial, origin).map(|line| format!("; its log says: {line}")).unwrap_or_default();
        format!(
            "{} left no test{} in any run on {}, such as {}{cause}",
            trial.tool,
            if pool.task == Task::Extend { " of its own" } else { "" },
            counted(of_tool.len(), "subject", "subjects"),
            trial.subject
        )
    };
    empty.chunk_by(|a, b| a.0.tool == b.0.tool).map(warning).collect()
}

/// Of the runs for which a tool of stored samples has handed in no file.
pub fn missing_samples(pool: &TrialPool) -> Option<String> {
    let is_missing = |(trial, origin): &(&Trial, &TrialOrigin)| {
        let is_empty = origin.record.as_ref().is_some_and(|record| record.generation.checksums.suite_is_empty());
        let mut tools = pool.sources[origin.source].store().into_iter().flat_map(|store| &store.plan.tools);
        is_empty && tools.any(|tool| tool.name.as_str() == trial.tool && tool.has_samples)
    };
    let mut missing = pool.rows().filter(is_missing);
    let (first, _) = missing.next()?;
    Some(format!(
        "no sample is stored for {}, such as {first}; the score there is 0",
        counted(1 + missing.count(), "trial", "trials")
    ))
}

fn first_error(pool: &TrialPool, row: &Trial, origin: &TrialOrigin) -> Option<String> {
    let log = pool.sources[origin.source].store()?.log(row).ok()?;
    let sign =
        Regex::new(r"(?i)\berror\b|\.\w*(error|exception)\b|fatal|not found|no such file|denied|cannot|killed").ok()?;
    let text = String::from_utf8_lossy(&log);
    // A JVM repeats its options, which may hold any of those words.
    let mut lines = text.lines().filter(|line| !line.starts_with("Picked up "));
    lines.find(|line| sign.is_match(line)).map(|line| line.trim().chars().take(MAX_LINE).collect())
}
