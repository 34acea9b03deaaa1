//! The data from which the page shows single trials.

use std::collections::BTreeMap;

use anyhow::Result;
use scoring::{Rules, Share, Trial, points};
use serde::Serialize;
use serde_json::{Value, json};

use crate::assess::{Details, MutantStatus};
use crate::model::Conversation;
use crate::results::analysis::{Analysis, Completion, StoredTrial};
use crate::results::tables::Cell;
use crate::results::tables::scores;
use crate::sandbox::{self, BoundedLog};
use crate::util::text::{escape_line, escape_lines};

const COLUMNS: [&str; 14] = [
    "tool",
    "subject",
    "budget",
    "run",
    "score",
    "lines",
    "branches",
    "mutants killed",
    "fault",
    "seconds",
    "tests",
    "broken",
    "classes",
    "uncompilable",
];

/// Logs and messages share about this many bytes among all trials, within the bounds below.
const TEXT: usize = 24 << 20;
const TEXT_EACH: [usize; 2] = [1 << 10, 64 << 10];
/// A conversation gets this many times a log's room.
const CONVERSATION_ROOM: usize = 4;

#[derive(Serialize)]
pub struct TrialData {
    columns: &'static [&'static str],
    rows: Vec<Vec<String>>,
    /// For each row, what a results folder adds.
    details: Vec<Value>,
    /// What the trials of one subject share: its source and its mutants.
    classes: BTreeMap<String, Value>,
}

pub fn gather(analysis: &Analysis) -> Result<TrialData> {
    let (pool, rules) = (&analysis.pool, &analysis.leaderboard.rules);
    let room = (TEXT / pool.records().count().max(1)).clamp(TEXT_EACH[0], TEXT_EACH[1]);
    let mut data = TrialData { columns: &COLUMNS, rows: Vec::new(), details: Vec::new(), classes: BTreeMap::new() };
    for (trial, origin) in pool.rows() {
        let stored = pool.stored(trial, origin);
        data.rows.push(row(trial, pool.status(trial, origin), rules, origin.fault_found));
        let Some(stored) = stored else {
            data.details.push(Value::Null);
            continue;
        };
        let mut detail = generation(&stored, room);
        if let Some((measures, details)) = trial.measures.as_ref().zip(stored.details()?) {
            let steps = scores::arithmetic(&scoring::explain(rules, trial.budget, measures));
            detail["arithmetic"] =
                steps.rows.iter().map(|row| row.iter().map(|cell| cell.text.as_str()).collect::<Value>()).collect();
            let mutants = stored.record.assessment.as_ref().map_or("", |it| &it.mutants_sha256);
            let key = format!("{}/{}/{mutants:.8}", origin.source, trial.subject);
            if !data.classes.contains_key(&key) {
                data.classes.insert(key.clone(), class(&stored, &details).map_err(StoredTrial::damaged)?);
            }
            detail["class"] = key.into();
            detail["found"] = found(&details, room);
        }
        data.details.push(detail);
    }
    Ok(data)
}

/// A trial without a measurement has the reason in place of its score, and no other figure.
fn row(trial: &Trial, status: Completion, rules: &Rules, found: Option<bool>) -> Vec<String> {
    let mut row =
        vec![escape_line(&trial.tool), escape_line(&trial.subject), trial.budget.to_string(), trial.run.to_string()];
    if let Some(m) = trial.measures.as_ref().filter(|_| status == Completion::Measured) {
        // Where lines were counted, a total of 0 is true.
        let percent = |share: Share| match share.total {
            0 if m.lines.total > 0 && share.percent == 0.0 => "none".to_owned(),
            _ => Cell::percent(share.percent / 100.0).text,
        };
        row.push(Cell::points(points(rules, trial.budget, m).score).text);
        row.extend([m.lines, m.branches, m.mutants_killed].map(percent));
        row.push(found.map_or("", |found| if found { "found" } else { "no" }).into());
        row.push(Cell::number(m.generation_ms as f64 / 1000.0, 1).text);
        row.extend([m.tests, m.broken_tests, m.classes, m.uncompilable_classes].map(|count| count.to_string()));
    } else {
        row.push(status.word().into());
    }
    row.resize(COLUMNS.len(), String::new());
    row
}

fn generation(StoredTrial { store, planned: trial, record }: &StoredTrial, room: usize) -> Value {
    let problems: Vec<String> =
        record.generation.problem.iter().chain(&record.generation.warnings).map(|line| escape_line(line)).collect();
    let note = |error: anyhow::Error| format!("[joust: {error:#}]").into_bytes();
    let log = store.log(&trial.row(None)).unwrap_or_else(note);
    let conversation = |used| -> anyhow::Result<Vec<u8>> {
        let (mut conversation, mut text) =
            (Conversation::default(), BoundedLog::new((CONVERSATION_ROOM * room) as u64));
        for exchange in store.exchanges(trial, used)? {
            text.append(conversation.tell(&exchange?).as_bytes());
        }
        Ok(text.bytes())
    };
    let shown = |bytes: &[u8]| escape_lines(&String::from_utf8_lossy(bytes));
    json!({
        "folder": trial.path(),
        "outcome": record.generation.outcome,
        "problems": problems,
        "log": shown(&sandbox::shortened(&log, room as u64)),
        "conversation": record.generation.model.as_ref().map(|used| shown(&conversation(used).unwrap_or_else(note))),
    })
}

fn found(details: &Details, room: usize) -> Value {
    let how_often = |always| if always { "always" } else { "sometimes" };
    let broken = details
        .broken
        .iter()
        .map(|it| vec![it.test.to_string(), format!("{}, {}", it.why, how_often(it.always)), it.message.clone()]);
    let flaky = details.flaky.iter().map(|it| vec![it.test.to_string(), it.check.to_string(), it.message.clone()]);
    let uncompilable = details.uncompilable.iter().map(|it| vec![it.file.clone(), it.errors.join("\n")]);
    let code_bound = details.code_bound.iter().flatten().map(|it| vec![it.test.to_string(), it.message.clone()]);
    let revealing = details.revealing.iter().flatten().map(|it| vec![it.test.to_string(), it.message.clone()]);
    let steps = details.salvage.iter().flat_map(|salvage| &salvage.steps);
    let salvage = steps.map(|step| vec![step.file.clone(), step.describe(), step.reason.clone()]);
    let letter = |status| match status {
        MutantStatus::NotCovered => 'n',
        MutantStatus::Survived => 's',
        MutantStatus::Killed | MutantStatus::TimedOut => 'k',
    };
    json!({
        "broken": list(broken, room),
        "flaky": list(flaky, room),
        "code_bound": list(code_bound, room),
        "uncompilable": list(uncompilable, room),
        "salvage": list(salvage, room),
        "revealing": list(revealing, room),
        // For each line with code: -1 if it is missed, or else its covered branches.
        "lines": details.lines.iter().map(|line| if line.covered { line.branches_covered as i64 } else { -1 }).collect::<Value>(),
        "mutants": details.mutants.iter().map(|verdict| letter(verdict.status)).collect::<String>(),
    })
}

/// As many rows as there is room for, and at least one.
fn list(rows: impl Iterator<Item = Vec<String>>, room: usize) -> Value {
    let (mut shown, mut used, mut total) = (Vec::new(), 0, 0);
    for row in rows {
        if used < room {
            used += row.iter().map(String::len).sum::<usize>();
            shown.push(row.iter().map(|text| escape_lines(text).trim_end().to_owned()).collect::<Value>());
        }
        total += 1;
    }
    json!({"rows": shown, "total": total})
}

fn class(stored @ StoredTrial { store, planned: trial, .. }: &StoredTrial, details: &Details) -> Result<Value> {
    let mutants = store.mutants(trial.subject.id(), stored.record)?;
    Ok(json!({
        "name": trial.subject.class(),
        "source": trial.subject.frozen().map(|frozen| store.source(frozen)).transpose()?.flatten().map(|text| escape_lines(&text)),
        "lines": details.lines.iter().map(|line| json!([line.line, line.branches])).collect::<Value>(),
        "mutants": mutants.iter().map(|mutant| json!([mutant.line, escape_line(&mutant.description)])).collect::<Value>(),
    }))
}
