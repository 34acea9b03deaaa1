//! Assesses stored suites anew.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Difference, unequal};
use crate::assess::{Assessment, Bench, Details, Engine, Status, Summary, Topic, corrected_since};
use crate::console::Progress;
use crate::round::{self, Work};
use crate::store::{Record, Store, Trial};
use crate::subject::Mutant;

/// They depend on the machine, and do not score.
const UNSTEADY: [&str; 3] = ["execution_ms", "tests.flaky", "mutants.timed_out"];

pub fn assess_again(work: &Work, trials: &[(Trial, Record)], engine: Engine) -> Result<Vec<Difference>> {
    let progress = Progress::new("assessing again", trials.len(), trials.len() as u64);
    let one = |bench: &mut Bench, (trial, record): &(Trial, Record)| -> Result<Vec<Difference>> {
        let again = work.measure(bench, trial, record, engine).map_err(|error| error.context(trial.to_string()))?;
        let stored = record.assessment.iter().flat_map(|stored| figures(&stored.summary, &again.summary));
        let problems: Vec<(Topic, String)> = stored.chain(facts(work.store, trial, &again)).collect();
        progress.advance(1, &format!("{trial}: {} difference(s)", problems.len()));
        let difference = |(topic, problem)| Difference {
            corrected_rule: record.measuring_rules().and_then(|version| corrected_since(version, topic)),
            ..Difference::at(trial.path(), problem)
        };
        Ok(problems.into_iter().map(difference).collect())
    };
    let found = round::in_lanes(work.lanes, trials, || Bench::new(work.site), one)?;
    Ok(found.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn figures(stored: &Summary, again: &Summary) -> impl Iterator<Item = (Topic, String)> + use<> {
    let differing = unequal(stored, again).into_iter().filter(|(field, ..)| !UNSTEADY.contains(&field.as_str()));
    differing.map(|(field, stored, again)| {
        (topic(&field), format!("has {field} {stored}, but a new assessment gives {again}"))
    })
}

/// Of a field of the summary.
fn topic(field: &str) -> Topic {
    match field {
        "tests.broken" => Topic::BrokenTests,
        "lines.covered" | "branches.covered" | "lines.total" | "branches.total" => Topic::Coverage,
        "mutants.covered" | "mutants.killed" | "mutants.total" => Topic::Mutants,
        "fault_found" | "revealing_tests" => Topic::Fault,
        _ => Topic::Counting,
    }
}

/// Each test, line and mutant that fares otherwise. Files that cannot be read have been reported already.
fn facts(store: &Store, trial: &Trial, Assessment { details: again, .. }: &Assessment) -> Vec<(Topic, String)> {
    let (Ok(stored), Ok(mutants)) = (store.details(trial), store.mutants(trial.subject.id())) else {
        return Vec::new();
    };
    let broken = |details: &Details| details.broken.iter().map(|it| it.test.to_string()).collect::<BTreeSet<_>>();
    let (before, now) = (broken(&stored), broken(again));
    let mended = before.difference(&now).map(|test| format!("has {test} broken, but now it is stable"));
    let broke = now.difference(&before).map(|test| format!("has {test} stable, but now it is broken"));
    let mut problems: Vec<_> = mended.chain(broke).map(|problem| (Topic::BrokenTests, problem)).collect();
    for (line, _) in stored.lines.iter().zip(&again.lines).filter(|(before, now)| before != now) {
        problems.push((Topic::Coverage, format!("has other coverage of line {} than a new assessment", line.line)));
    }
    let word = |status| match status {
        Status::NotCovered => "not covered",
        Status::Survived => "surviving",
        Status::Killed | Status::TimedOut => "killed",
    };
    for (mutant, (before, now)) in mutants.iter().zip(stored.mutants.iter().zip(&again.mutants)) {
        let (before, now) = (word(before.status), word(now.status));
        if before != now {
            let Mutant { description, line, .. } = mutant;
            let problem = format!("has the mutant \"{description}\" of line {line} {before}, but now it is {now}");
            problems.push((Topic::Mutants, problem));
        }
    }
    problems
}
