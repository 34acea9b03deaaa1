//! Checks every stored file against its checksum.

use std::collections::BTreeSet;
use std::path::Path;

use super::discrepancy::{Discrepancy, unequal};
use super::scores;
use crate::assess::Summary;
use crate::results::store::layout::{self, DETAILS, GENERATION, METRICS, PLAN, RECORD, SPENDING};
use crate::results::store::{MetricsFlaw, PlannedTrial, Record, Store};
use crate::tool::generation::{FileList, OutputChecksums, ToolOutputPaths};
use crate::util::files;

pub struct StoredFilesCheck<'a> {
    pub discrepancies: Vec<Discrepancy>,
    /// The trials that have a record.
    pub generated: usize,
    /// The assessed trials whose files are fit to be assessed again.
    pub sound: Vec<(PlannedTrial<'a>, Record)>,
}

pub fn check(store: &Store) -> StoredFilesCheck<'_> {
    let mut discrepancies = Vec::new();
    if !store.plan.intact {
        discrepancies.push(Discrepancy::at(PLAN, "is not as joust wrote it"));
    }
    let mut seen = BTreeSet::new();
    for input in store.plan.inputs().filter(|input| seen.insert(&input.sha256)) {
        let problem = changed(&store.input(input), &input.sha256);
        discrepancies.extend(
            problem.map(|problem| Discrepancy::at(layout::input_path(input), format!("({}) {problem}", input.name))),
        );
    }
    let inputs_sound = discrepancies.is_empty();

    let (mut rows, mut sound, mut generated, mut lists) = (Vec::new(), Vec::new(), 0, BTreeSet::new());
    for trial in store.plan.trials() {
        let unreadable =
            |error| discrepancies.push(Discrepancy::at(format!("{}/{RECORD}", trial.path()), format!("{error:#}")));
        let record = store.record(&trial).map_err(unreadable).ok().flatten();
        rows.push(trial.row(record.as_ref()));
        let Some(record) = record else { continue };
        generated += 1;
        let output = store.output(&trial);
        let mut found = trees(&output, &record.generation.checksums);
        let fit = inputs_sound && found.is_empty();
        let misplaced = (!record.intact).then_some("is another trial's");
        found.extend(store.flaw(&trial, RECORD).or(misplaced).map(|problem| Discrepancy::at(RECORD, problem)));
        found.extend(store.flaw(&trial, GENERATION).map(|problem| Discrepancy::at(GENERATION, problem)));
        if let Ok(first) = store.first_record(&trial) {
            let fields = unequal(&record.generation, &first.generation).into_iter();
            found.extend(fields.map(|(field, now, first)| {
                Discrepancy::at(RECORD, format!("has {field} {now}, but {GENERATION} has {first}"))
            }));
        }
        found.extend(
            changed(&output.log, &record.generation.checksums.log_sha256)
                .map(|problem| Discrepancy::at(name(&output.log), problem)),
        );
        let exchanges =
            record.generation.model.as_ref().and_then(|used| changed(&output.exchanges, &used.exchanges_sha256));
        found.extend(exchanges.map(|problem| Discrepancy::at(name(&output.exchanges), problem)));
        if let Some(assessed) = &record.assessment {
            found.extend(assessment(
                store,
                &trial,
                &assessed.summary,
                record.details_sha256.as_deref().unwrap_or_default(),
            ));
            if lists.insert((trial.subject.id(), assessed.mutants_sha256.clone())) {
                let list = store.mutants_path(trial.subject.id(), &record);
                let problem = changed(&store.root.join(&list), &assessed.mutants_sha256);
                discrepancies.extend(problem.map(|problem| Discrepancy::at(list, problem)));
            }
            sound.extend(fit.then_some((trial, record)));
        }
        discrepancies
            .extend(found.into_iter().map(|it| Discrepancy::at(format!("{}/{}", trial.path(), it.place), it.problem)));
    }
    discrepancies.extend(
        store.strays().iter().map(|folder| Discrepancy::at(folder, "is no trial of the plan, and does not count")),
    );
    let flaw = store.metrics().map_or(Some(MetricsFlaw::Altered), |metrics| metrics.flaw);
    discrepancies.extend(flaw.map(|flaw| Discrepancy::at(METRICS, flaw)));
    let lacking = match store.complete_ledger(&Store::ledger(&store.root)) {
        // A package has no ledger, since its files are named after hosts.
        Ok(_) if store.publication.is_some() => Vec::new(),
        Ok(trials) => trials.iter().map(|trial| format!("lacks answers that the records of {trial} show")).collect(),
        Err(error) => vec![format!("{error:#}")],
    };
    discrepancies.extend(lacking.iter().map(|problem| Discrepancy::at(SPENDING, problem)));
    discrepancies.extend(scores::check(store, &rows));
    StoredFilesCheck { discrepancies, generated, sound }
}

fn name(file: &Path) -> String {
    file.file_name().unwrap_or_default().display().to_string()
}

fn changed(file: &Path, expected: &str) -> Option<&'static str> {
    match files::checksum(file) {
        Ok(found) => (found != expected).then_some("has changed"),
        Err(_) => Some("is missing"),
    }
}

/// Of the suite, and of what else the tool left.
fn trees(output: &ToolOutputPaths, checksums: &OutputChecksums) -> Vec<Discrepancy> {
    let list: FileList = files::read_json(&output.file_list).unwrap_or_default();
    let mut discrepancies = Vec::new();
    // A shape that is lost is put back for an assessment, so only its record must be intact.
    if checksums.shape(output).is_err() {
        discrepancies.push(Discrepancy::at(name(&output.file_list), "is not as joust wrote it"));
    }
    for ((folder, listed), expected) in
        output.trees().into_iter().zip([list.suite, list.left]).zip(checksums.of_trees())
    {
        let tree = name(folder);
        let problem = match files::checksums(folder) {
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
                    discrepancies.push(Discrepancy::at(format!("{tree}/{file}"), problem));
                }
                continue;
            }
        };
        discrepancies.push(Discrepancy::at(tree, problem));
    }
    discrepancies
}

/// The record's figures must follow from the details.
fn assessment(store: &Store, trial: &PlannedTrial, summary: &Summary, details_sha256: &str) -> Vec<Discrepancy> {
    let file =
        changed(&store.folder(trial).join(DETAILS), details_sha256).map(|problem| Discrepancy::at(DETAILS, problem));
    let derived = store
        .details(trial)
        .map(|details| Summary::of(&details, summary.tests.classes, summary.tests.total, summary.execution_ms));
    let figures = derived.iter().flat_map(|derived| unequal(summary, derived));
    let figures = figures.map(|(field, stored, derived)| {
        Discrepancy::at(RECORD, format!("has {field} {stored}, but {DETAILS} gives {derived}"))
    });
    file.into_iter().chain(figures).collect()
}
