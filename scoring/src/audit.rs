//! Looks for what has spoiled past rounds.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::{Block, Grid, Measures, MetricWeight, Missing, Rules, Share, Task, Trial, counted};

/// A transcript's percentages may be rounded to one decimal.
const ROUNDING: f64 = 0.051;

type Metric = (&'static str, fn(&Measures) -> Share);

const METRICS: [Metric; 3] = [("lines", |m| m.lines), ("branches", |m| m.branches), ("mutants", |m| m.mutants_killed)];

pub(crate) fn warnings(trials: &[Trial], grid: &Grid, rules: &Rules, missing: Missing) -> Vec<String> {
    let measured: Vec<(&Trial, &Measures)> =
        trials.iter().filter_map(|trial| Some((trial, trial.measures.as_ref()?))).collect();
    let mut warnings = gaps(trials, grid, missing);
    warnings.extend(duplicates(trials));
    warnings.extend(differing(
        "class",
        trials.iter().filter(|t| !["", "?"].contains(&t.class.as_str())).map(|t| (t, t.class.as_str())),
    ));
    for (name, share) in METRICS {
        // JUGE writes a total of 0 where it has measured nothing.
        let totals = measured.iter().map(|(trial, m)| (*trial, share(m).total)).filter(|(_, total)| *total > 0);
        // Without any total, the transcript has no columns for the counts.
        if totals.clone().next().is_some() {
            warnings.extend(differing(&format!("total of {name}"), totals));
            warnings.extend(contradictions(&measured, (name, share)));
        }
    }
    warnings.extend(without_mutants(&measured, rules));
    warnings.extend(impossible(&measured));
    warnings.extend(rules.metrics.iter().flat_map(|(name, weight)| unusable_values(&measured, name, weight)));
    warnings
}

/// What each tool lacks.
fn gaps(trials: &[Trial], grid: &Grid, missing: Missing) -> Vec<String> {
    let mut rows: BTreeMap<&str, BTreeMap<Block, usize>> = BTreeMap::new();
    let mut lost: BTreeMap<&str, usize> = BTreeMap::new();
    let mut most: BTreeMap<Block, usize> = BTreeMap::new();
    for trial in trials {
        let block = (trial.subject.as_str(), trial.budget);
        let count = rows.entry(&trial.tool).or_default().entry(block).or_default();
        *count += 1;
        most.entry(block).and_modify(|most| *most = (*most).max(*count)).or_insert(1);
        *lost.entry(&trial.tool).or_default() += usize::from(trial.measures.is_none());
    }
    let treatment = match missing {
        Missing::Zero => "each counts as 0 (--missing drop leaves them out)",
        Missing::Drop => "they are left out of their means (--missing zero counts them as 0)",
    };
    let mut warnings = Vec::new();
    for (tool, (name, own)) in rows.iter().enumerate() {
        if lost[name] > 0 {
            let all: usize = own.values().sum();
            warnings.push(format!("{name} has no measurement for {} of its {all} trials; {treatment}", lost[name]));
        }
        let empty = grid.blocks.iter().enumerate().filter(|(block, _)| grid.runs(tool, *block).is_empty());
        if let Some((count, (_, (subject, budget)))) = first_of(empty) {
            warnings.push(format!(
                "{name} has no result in {count} of {} blocks, such as {subject} at {budget} s, and scores 0 there",
                grid.blocks.len()
            ));
        }
        if let Some((count, budget)) = lacking(&most, own, |block| block.1) {
            warnings.push(format!(
                "{name} lacks {} that others have, such as {budget} s; compare on the shared ones with --budgets",
                counted(count, "budget", "budgets")
            ));
        }
        if let Some((count, subject)) = lacking(&most, own, |block| block.0) {
            warnings.push(format!(
                "{name} lacks {} that others have, such as {subject}; compare on the shared ones with --subjects",
                counted(count, "subject", "subjects")
            ));
        }
        if let Some((count, (block, runs))) = first_of(own.iter().filter(|(block, runs)| **runs < most[*block])) {
            warnings.push(format!(
                "{name} has fewer runs than another tool in {}, such as {runs} of {} for {} at {} s; its means are over those that it has",
                counted(count, "block", "blocks"),
                most[block], block.0, block.1
            ));
        }
    }
    warnings
}

fn lacking<'a, T: Ord>(
    all: &BTreeMap<Block<'a>, usize>,
    own: &BTreeMap<Block<'a>, usize>,
    part: fn(&Block<'a>) -> T,
) -> Option<(usize, T)> {
    let [all, own] = [all, own].map(|blocks| blocks.keys().map(part).collect::<BTreeSet<T>>());
    first_of(all.into_iter().filter(|value| !own.contains(value)))
}

fn duplicates(trials: &[Trial]) -> Option<String> {
    let mut seen = HashSet::new();
    let (count, first) = first_of(trials.iter().filter(|t| !seen.insert((&t.tool, &t.subject, t.budget, t.run))))?;
    Some(format!(
        "{} a trial, such as {first}; each counts as a further run",
        counted(count, "duplicate row repeats", "duplicate rows repeat")
    ))
}

/// Of something that belongs to the subject, and so should be the same in all its trials.
fn differing<'a, T: Ord + std::fmt::Display>(
    what: &str,
    values: impl Iterator<Item = (&'a Trial, T)>,
) -> Option<String> {
    let mut by_subject: BTreeMap<&str, BTreeMap<T, &str>> = BTreeMap::new();
    for (trial, value) in values {
        by_subject.entry(&trial.subject).or_default().entry(value).or_insert(&trial.tool);
    }
    let (count, (subject, seen)) = first_of(by_subject.iter().filter(|(_, seen)| seen.len() > 1))?;
    let examples: Vec<String> = seen.iter().take(2).map(|(value, tool)| format!("{value} for {tool}")).collect();
    Some(format!(
        "the {what} differs between the trials of {}, such as {subject} ({}); they were not measured on the same code",
        counted(count, "subject", "subjects"),
        examples.join(", ")
    ))
}

fn contradictions(measured: &[(&Trial, &Measures)], (name, share): Metric) -> Option<String> {
    let wrong = |share: &Share| (Share::of(share.count, share.total).percent - share.percent).abs() > ROUNDING;
    let shares = measured.iter().map(|(trial, measures)| (trial, share(measures)));
    let (count, (trial, Share { count: part, total, percent })) = first_of(shares.filter(|(_, share)| wrong(share)))?;
    Some(format!(
        "the ratio of {name} contradicts its counts in {}, such as {trial} ({percent}% for {part} of {total}); the ratio is what scores, as a percentage",
        counted(count, "trial", "trials")
    ))
}

fn without_mutants(measured: &[(&Trial, &Measures)], rules: &Rules) -> Option<String> {
    let none = |m: &Measures| m.lines.count > 0 && m.mutants_killed.total == 0 && m.mutants_killed.percent == 0.0;
    let (count, (trial, first)) = first_of(measured.iter().filter(|(_, measures)| none(measures)))?;
    let cause = match first.task {
        Task::Regression => "the mutation analysis probably failed, and earns nothing",
        Task::Reveal if rules.mutants > 0.0 => "they are run only if the round's own rules weigh them",
        Task::Reveal | Task::Extend => return None,
    };
    Some(format!("{} coverage but no mutants, such as {trial}; {cause}", counted(count, "trial has", "trials have")))
}

/// JUGE does count broken tests where it has found none, but such a trial scores 0 anyway.
fn impossible(measured: &[(&Trial, &Measures)]) -> Option<String> {
    let wrong = |m: &Measures| m.tests > 0 && (m.broken_tests > m.tests || m.uncompilable_classes > m.classes);
    let (count, (trial, _)) = first_of(measured.iter().filter(|(_, measures)| wrong(measures)))?;
    Some(format!(
        "{} more broken tests than tests, or more uncompilable classes than classes, such as {trial}",
        counted(count, "trial has", "trials have")
    ))
}

/// Of a metric that earns points.
fn unusable_values(measured: &[(&Trial, &Measures)], name: &str, weight: &MetricWeight) -> Vec<String> {
    let first_with = |is_wanted: &dyn Fn(Option<f64>) -> bool| {
        let working = measured.iter().filter(|(_, measures)| measures.has_working_tests());
        let (count, (trial, _)) = first_of(working.filter(|(_, it)| is_wanted(it.metrics.get(name).copied())))?;
        Some((counted(count, "trial", "trials"), trial))
    };
    let lacking = first_with(&|value| value.is_none()).map(|(trials, first)| {
        format!("the rules weigh {name}, but it has no value in {trials}, such as {first}, and earns nothing there; see `joust metrics`")
    });
    let beyond = first_with(&|value| value.is_some_and(|it| !(0.0..=1.0).contains(&weight.position(it))));
    let beyond = beyond.map(|(trials, first)| {
        let MetricWeight { worst, best, .. } = weight;
        format!(
            "{name} is beyond its scale of {worst} to {best} in {trials}, such as {first}, and counts as the nearer end"
        )
    });
    lacking.into_iter().chain(beyond).collect()
}

/// How many there are, and the first.
fn first_of<T>(mut items: impl Iterator<Item = T>) -> Option<(usize, T)> {
    let first = items.next()?;
    Some((1 + items.count(), first))
}
