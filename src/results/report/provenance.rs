//! Where a report's figures come from.

use std::collections::BTreeSet;

use anyhow::Result;
use scoring::Task;
use serde::Serialize;
use serde_json::Value;

use crate::results::analysis::{Analysis, TrialSource};
use crate::results::store::{PlannedSubject, Record, Store};
use crate::results::tables::{Cell, Table};

pub fn table(analysis: &Analysis) -> Result<Table> {
    let board = &analysis.leaderboard;
    let mut facts = vec![
        ("report by".to_owned(), format!("joust {}", env!("CARGO_PKG_VERSION"))),
        ("task".into(), analysis.task.to_string()),
        ("rules".into(), words(&board.rules)?),
        ("trials".into(), analysis.pool.trials.len().to_string()),
        ("lost trials count as".into(), words(&board.missing)?),
        ("statistics".into(), words(&analysis.statistics.settings)?),
    ];
    for source in &analysis.pool.sources {
        let name = source.name();
        match source {
            TrialSource::Transcript { sha256, .. } => {
                facts.push(("transcript".into(), format!("{name}, SHA-256 {sha256}")))
            }
            TrialSource::Folder(store) => {
                facts.push(("results folder".into(), format!("{name}, digest {}", store.digest()?)));
                facts.extend(of_plan(store)?);
            }
        }
    }
    let mut seen = |label: &str, part: &dyn Fn(&Record) -> Option<String>| {
        let values: BTreeSet<String> = analysis.pool.records().filter_map(part).collect();
        facts.extend((!values.is_empty()).then(|| (label.to_owned(), Vec::from_iter(values).join("; "))));
    };
    seen("generated on", &|Record { generation: it, .. }| {
        Some(format!(
            "{} (joust {}, {}, isolation {})",
            it.host.as_ref()?,
            it.joust,
            it.runtime.as_ref()?,
            words(&it.isolation).ok()?
        ))
    });
    seen("models answered as", &|record| {
        let names = &record.generation.model.as_ref()?.answered_by;
        (!names.is_empty()).then(|| Vec::from_iter(names.iter().cloned()).join(", "))
    });
    let by_juge =
        |record: &Record| if record.assessment.is_some() { "the suites and their times" } else { "the figures" };
    seen("imported from JUGE", &|record| record.imported.as_ref().map(|_| by_juge(record).to_owned()));
    seen("assessed with", &|record| {
        let it = record.assessment.as_ref()?;
        Some(format!(
            "joust {}, {}, {} engine, isolation {}",
            it.joust,
            it.runtime,
            words(&it.engine).ok()?,
            words(&it.isolation).ok()?
        ))
    });
    let rows = facts.iter().map(|(label, value)| [Cell::text(label), Cell::text(value)]);
    Ok(Table::new("provenance", "Provenance", ["what", "value"]).note("All that these figures depend on.").rows(rows))
}

fn of_plan(store: &Store) -> Result<Vec<(String, String)>> {
    let plan = &store.plan;
    let mut facts = vec![
        ("planned by".to_owned(), format!("joust {}, format {}", plan.joust, plan.format)),
        ("limits".into(), words(&plan.limits)?),
        ("measured with".into(), plan.toolchain.keys().cloned().collect::<Vec<_>>().join(", ")),
    ];
    let publication = store.publication.as_ref();
    facts.extend(
        publication.map(|it| ("published from".into(), format!("the results with the digest {}", it.original_digest))),
    );
    for tool in &plan.tools {
        let checksum = publication.and_then(|it| it.tools.get(&tool.name)).unwrap_or(&tool.files.sha256);
        facts.push((format!("tool {}", tool.name), format!("SHA-256 {checksum}")));
    }
    for tool in &plan.tools {
        let (name, model) = (&tool.name, tool.model.as_ref().map(|model| words(&model.service)).transpose()?);
        facts.extend(model.map(|model| (format!("model of {name}"), model)));
        facts.extend(tool.agent.iter().map(|agent| (format!("agent of {name}"), agent.package.to_string())));
        facts.extend(tool.parts.provenance(name));
        for (subject, files) in &tool.subject_files {
            let checksums: Vec<&str> = files.iter().map(|file| file.sha256.as_str()).collect();
            facts.push((format!("tests of {name} for {subject}"), format!("SHA-256 {}", checksums.join(", "))));
        }
    }
    if plan.task() == Task::Reveal {
        let shown = plan.subjects.iter().filter_map(|subject| subject.frozen()?.world().task.issue()).count();
        facts.push(("issues shown".into(), format!("for {shown} of {} subjects", plan.subjects.len())));
    }
    facts.extend(plan.salvage.then(|| ("salvage".into(), "of every tool's suites".into())));
    facts.extend(plan.changes.iter().map(|change| (format!("changed {}", change.time), change.what.clone())));
    for subject in plan.subjects.iter().filter_map(PlannedSubject::frozen) {
        let (release, checksum) = subject.origin();
        let release = release.map(|release| format!(" of {release}")).unwrap_or_default();
        facts.push((format!("subject {}", subject.id()), format!("{}{release}, SHA-256 {checksum}", subject.class())));
    }
    Ok(facts)
}

fn words(value: &impl Serialize) -> Result<String> {
    let bare = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    Ok(match serde_json::to_value(value)? {
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| format!("{key} {}", bare(value))).collect::<Vec<_>>().join(", ")
        }
        other => bare(&other),
    })
}
