//! Assesses stored suites anew.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use serde_json::Value;

use super::discrepancy::{Discrepancy, unequal};
use crate::assess::{
    Assessment, Details, Engine, LineCoverage, Mutant, MutantStatus, RuleTopic, Summary, corrected_since,
};
use crate::language::Workbench;
use crate::results::store::{PlannedTrial, Record, Store};
use crate::round::{PreparedRound, in_lanes};
use crate::sandbox::cores::Lane;
use crate::util::progress;

/// Fields of the summary that vary from machine to machine, and do not score.
const MACHINE_DEPENDENT: [&str; 3] = ["execution_ms", "tests.flaky", "mutants.timed_out"];

pub fn assess_again(
    round: PreparedRound,
    lanes: &[Lane],
    trials: &[(PlannedTrial, Record)],
    engine: Engine,
) -> Result<Vec<Discrepancy>> {
    let bar = progress::start("assessing again", trials.len(), trials.len() as u64);
    let one = |bench: &mut Workbench, (trial, record): &(PlannedTrial, Record)| -> Result<Vec<Discrepancy>> {
        let again = round
            .assess(bench, trial, &record.generation, Some(engine))
            .map_err(|error| error.context(trial.to_string()))?;
        let stored = record.assessment.iter().flat_map(|stored| figures(&stored.summary, &again.summary));
        let before = record.assessment.as_ref().and_then(|it| it.salvage.as_ref()).zip(again.details.salvage.as_ref());
        let before = before.into_iter().flat_map(|(stored, again)| figures(&stored.before, &again.before));
        let stored = stored.chain(before.map(|(topic, problem)| (topic, format!("before salvage {problem}"))));
        let mutants = round.subject(trial)?.mutants();
        let problems: Vec<(RuleTopic, String)> =
            stored.chain(facts(round.store, (trial, record), &again, &mutants)).collect();
        bar.advance(1, &format!("{trial}: {} difference(s)", problems.len()));
        let difference = |(topic, problem)| Discrepancy {
            corrected_rule: record.measuring_rules().and_then(|version| corrected_since(version, topic)),
            ..Discrepancy::at(trial.path(), problem)
        };
        Ok(problems.into_iter().map(difference).collect())
    };
    let found = in_lanes(lanes, trials, || Workbench::new(round.host), one)?;
    Ok(found.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn figures(stored: &Summary, again: &Summary) -> impl Iterator<Item = (RuleTopic, String)> + use<> {
    // If a count that was not measured matters, the kills or the fault differ too.
    let is_new = |field: &str, stored: &Value| field == "tests.code_bound" && stored.is_null();
    let differing = unequal(stored, again)
        .into_iter()
        .filter(move |(field, stored, _)| !MACHINE_DEPENDENT.contains(&field.as_str()) && !is_new(field, stored));
    differing.map(|(field, stored, again)| {
        (topic(&field), format!("has {field} {stored}, but a new assessment gives {again}"))
    })
}

/// Of a field of the summary.
fn topic(field: &str) -> RuleTopic {
    match field {
        "tests.broken" => RuleTopic::BrokenTests,
        "lines.covered" | "branches.covered" | "lines.total" | "branches.total" => RuleTopic::Coverage,
        "mutants.covered" | "mutants.killed" | "mutants.total" => RuleTopic::Mutants,
        "fault_found" | "revealing_tests" => RuleTopic::Fault,
        _ => RuleTopic::Counting,
    }
}

/// Each test, line and mutant that fares otherwise. Files that cannot be read have been reported already.
fn facts(
    store: &Store,
    (trial, record): (&PlannedTrial, &Record),
    Assessment { details: again, .. }: &Assessment,
    mutants_now: &[&Mutant],
) -> Vec<(RuleTopic, String)> {
    let (Ok(stored), Ok(mutants)) = (store.details(trial), store.mutants(trial.subject.id(), record)) else {
        return Vec::new();
    };
    let broken = |details: &Details| details.broken.iter().map(|it| it.test.to_string()).collect::<BTreeSet<_>>();
    let (before, now) = (broken(&stored), broken(again));
    let mended = before.difference(&now).map(|test| format!("has {test} broken, but now it is stable"));
    let broke = now.difference(&before).map(|test| format!("has {test} stable, but now it is broken"));
    let mut problems: Vec<_> = mended.chain(broke).map(|problem| (RuleTopic::BrokenTests, problem)).collect();
    for (line, _) in stored.lines.iter().zip(&again.lines).filter(|(before, now)| !has_same_coverage(before, now)) {
        problems.push((RuleTopic::Coverage, format!("has other coverage of line {} than a new assessment", line.line)));
    }
    let word = |status| match status {
        MutantStatus::NotCovered => "not covered",
        MutantStatus::Survived => "surviving",
        MutantStatus::Killed | MutantStatus::TimedOut => "killed",
    };
    let verdicts_now: HashMap<_, _> = mutants_now.iter().map(|mutant| mutant.identity()).zip(&again.mutants).collect();
    for (mutant, before) in mutants.iter().zip(&stored.mutants) {
        // Later rules may have left it out. The totals then differ.
        let Some(now) = verdicts_now.get(&mutant.identity()) else { continue };
        let (before, now) = (word(before.status), word(now.status));
        if before != now {
            let Mutant { description, line, .. } = mutant;
            let problem = format!("has the mutant \"{description}\" of line {line} {before}, but now it is {now}");
            problems.push((RuleTopic::Mutants, problem));
        }
    }
    problems
}

fn has_same_coverage(a: &LineCoverage, b: &LineCoverage) -> bool {
    let facts = |it: &LineCoverage| (it.line, it.covered, it.branches, it.branches_covered);
    facts(a) == facts(b) && a.branches_taken == b.branches_taken
}
