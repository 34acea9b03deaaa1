//! Assesses stored suites anew.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Difference, unequal};
use crate::assess::{Assessment, Bench, Details, Engine, Status, Summary};
use crate::console::Progress;
use crate::round::{self, Work};
use crate::store::{Record, Store, Trial};

/// They depend on the machine, and do not score.
const UNSTEADY: [&str; 2] = ["execution_ms", "mutants.timed_out"];

pub fn assess_again(work: &Work, trials: &[(Trial, Record)], engine: Engine) -> Result<Vec<Difference>> {
    let progress = Progress::new("assessing again", trials.len(), trials.len() as u64);
    let one = |bench: &mut Bench, (trial, record): &(Trial, Record)| -> Result<Vec<Difference>> {
        let again = work.measure(bench, trial, record, engine).map_err(|error| error.context(trial.to_string()))?;
        let stored = record.assessment.iter().flat_map(|stored| figures(&stored.summary, &again.summary));
        let problems: Vec<String> = stored.chain(facts(work.store, trial, &again)).collect();
        progress.advance(1, &format!("{trial}: {} difference(s)", problems.len()));
        Ok(problems.into_iter().map(|problem| Difference::at(trial.path(), problem)).collect())
    };
    let found = round::in_lanes(work.lanes, trials, || Bench::new(work.site), one)?;
    Ok(found.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn figures(stored: &Summary, again: &Summary) -> impl Iterator<Item = String> + use<> {
    let differing = unequal(stored, again).into_iter().filter(|(field, ..)| !UNSTEADY.contains(&field.as_str()));
    differing.map(|(field, stored, again)| format!("has {field} {stored}, but a new assessment gives {again}"))
}

/// Each test, line and mutant that fares otherwise. Files that cannot be read have been reported already.
fn facts(store: &Store, trial: &Trial, Assessment { details: again, .. }: &Assessment) -> Vec<String> {
    let (Ok(stored), Ok(mutants)) = (store.details(trial), store.mutants(trial.subject.id())) else {
        return Vec::new();
    };
    let broken = |details: &Details| details.broken.iter().map(|it| it.test.to_string()).collect::<BTreeSet<_>>();
    let (before, now) = (broken(&stored), broken(again));
    let mut problems: Vec<String> =
        before.difference(&now).map(|test| format!("has {test} broken, but now it is stable")).collect();
    problems.extend(now.difference(&before).map(|test| format!("has {test} stable, but now it is broken")));
    let lines = stored.lines.iter().zip(&again.lines).filter(|(before, now)| before != now);
    problems.extend(lines.map(|(line, _)| format!("has other coverage of line {} than a new assessment", line.line)));
    let word = |status| match status {
        Status::NotCovered => "not covered",
        Status::Survived => "surviving",
        Status::Killed | Status::TimedOut => "killed",
    };
    for (mutant, (before, now)) in mutants.iter().zip(stored.mutants.iter().zip(&again.mutants)) {
        let (before, now) = (word(before.status), word(now.status));
        if before != now {
            problems.push(format!(
                "has the mutant \"{}\" of line {} {before}, but now it is {now}",
                mutant.description, mutant.line
            ));
        }
    }
    problems
}
