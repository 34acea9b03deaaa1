//! Checks every stored file against its checksum.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Difference, scores, unequal};
use crate::assess::Summary;
use crate::files;
use crate::generate::{CHECKSUMS, Checksums, LOG};
use crate::store::{DETAILS, GENERATION, PLAN, RECORD, Record, Store, Trial};

pub struct Checked<'a> {
    pub differences: Vec<Difference>,
    /// The trials that have a record.
    pub generated: usize,
    /// The assessed trials whose files are fit to be assessed again.
    pub sound: Vec<(Trial<'a>, Record)>,
}

pub fn check(store: &Store) -> Checked<'_> {
    let mut differences = Vec::new();
    if !store.plan.intact {
        differences.push(Difference::at(PLAN, "is not as joust wrote it"));
    }
    let mut seen = BTreeSet::new();
    for input in store.plan.inputs().filter(|input| seen.insert(&input.sha256)) {
        let problem = changed(&store.input(input), &input.sha256);
        differences.extend(problem.map(|problem| {
            Difference::at(format!("inputs/{}", input.file_name()), format!("({}) {problem}", input.name))
        }));
    }
    let inputs_sound = differences.is_empty();

    let (mut rows, mut sound, mut generated, mut lists) = (Vec::new(), Vec::new(), 0, BTreeSet::new());
    for trial in store.plan.trials() {
        let unreadable =
            |error| differences.push(Difference::at(format!("{}/{RECORD}", trial.path()), format!("{error:#}")));
        let record = store.record(&trial).map_err(unreadable).ok().flatten();
        rows.push(trial.row(record.as_ref()));
        let Some(record) = record else { continue };
        generated += 1;
        let folder = store.folder(&trial);
        let mut found = trees(&folder, &record);
        let fit = inputs_sound && found.is_empty();
        let misplaced = (!record.intact).then_some("is another trial's");
        found.extend(store.flaw(&trial, RECORD).or(misplaced).map(|problem| Difference::at(RECORD, problem)));
        found.extend(store.flaw(&trial, GENERATION).map(|problem| Difference::at(GENERATION, problem)));
        if let Ok(first) = files::read_json::<Record>(&folder.join(GENERATION)) {
            let fields = unequal(&record.generation, &first.generation).into_iter();
            found.extend(fields.map(|(field, now, first)| {
                Difference::at(RECORD, format!("has {field} {now}, but {GENERATION} has {first}"))
            }));
        }
        found.extend(
            changed(&folder.join(LOG), &record.generation.taken.log_sha256).map(|problem| Difference::at(LOG, problem)),
        );
        if let Some(assessed) = &record.assessment {
            found.extend(assessment(
                store,
                &trial,
                &assessed.summary,
                record.details_sha256.as_deref().unwrap_or_default(),
            ));
            if lists.insert((trial.subject.id(), assessed.mutants_sha256.clone())) {
                let problem = changed(&store.mutants_file(trial.subject.id()), &assessed.mutants_sha256);
                differences.extend(
                    problem.map(|problem| Difference::at(format!("mutants/{}.json", trial.subject.id()), problem)),
                );
            }
            sound.extend(fit.then_some((trial, record)));
        }
        differences
            .extend(found.into_iter().map(|it| Difference::at(format!("{}/{}", trial.path(), it.place), it.problem)));
    }
    differences.extend(
        store.strays().iter().map(|folder| Difference::at(folder, "is no trial of the plan, and does not count")),
    );
    differences.extend(scores::check(store, &rows));
    Checked { differences, generated, sound }
}

fn changed(file: &Path, expected: &str) -> Option<&'static str> {
    match files::checksum(file) {
        Ok(found) => (found != expected).then_some("has changed"),
        Err(_) => Some("is missing"),
    }
}

/// Of the suite, and of what else the tool left.
fn trees(folder: &Path, record: &Record) -> Vec<Difference> {
    let listed: Checksums = files::read_json(&folder.join(CHECKSUMS)).unwrap_or_default();
    let generation = &record.generation;
    let mut differences = Vec::new();
    // A shape that is lost is put back for an assessment, so only its record must be whole.
    if generation.taken.shape(folder).is_err() {
        differences.push(Difference::at(CHECKSUMS, "is not as joust wrote it"));
    }
    for (tree, listed, expected) in
        [("suite", listed.suite, &generation.taken.suite_sha256), ("left", listed.left, &generation.taken.left_sha256)]
    {
        let problem = match files::checksums(&folder.join(tree)) {
            Err(error) => format!("{error:#}"),
            Ok(found) if files::fingerprint(&found) == *expected => continue,
            // The list only serves to name the files.
            Ok(_) if files::fingerprint(&listed) != *expected => "is not as the tool left it".to_owned(),
            Ok(found) => {
                for file in listed.keys().chain(found.keys()).collect::<BTreeSet<_>>() {
                    let problem = match (listed.get(file), found.get(file)) {
                        (before, now) if before == now => continue,
                        (None, _) => "was added",
                        (_, None) => "is missing",
                        _ => "has changed",
                    };
                    differences.push(Difference::at(format!("{tree}/{file}"), problem));
                }
                continue;
            }
        };
        differences.push(Difference::at(tree, problem));
    }
    differences
}

/// The record's figures must follow from the details.
fn assessment(store: &Store, trial: &Trial, summary: &Summary, details_sha256: &str) -> Vec<Difference> {
    let file =
        changed(&store.folder(trial).join(DETAILS), details_sha256).map(|problem| Difference::at(DETAILS, problem));
    let derived = store
        .details(trial)
        .map(|details| Summary::of(&details, summary.tests.classes, summary.tests.total, summary.execution_ms));
    let figures = derived.iter().flat_map(|derived| unequal(summary, derived));
    let figures = figures.map(|(field, stored, derived)| {
        Difference::at(RECORD, format!("has {field} {stored}, but {DETAILS} gives {derived}"))
    });
    file.into_iter().chain(figures).collect()
}
