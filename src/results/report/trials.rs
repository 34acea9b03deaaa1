//! The data from which the page shows single trials.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use scoring::{Rules, Share, Task, Trial, points};
use serde::Serialize;
use serde_json::{Value, json};
use similar::TextDiff;

use super::findings;
use super::test_code::TestCode;
use crate::assess::{Details, Mutant};
use crate::model::Conversation;
use crate::results::analysis::{Analysis, Completion, StoredTrial};
use crate::results::store::Publication;
use crate::results::tables::Cell;
use crate::results::tables::scores;
use crate::sandbox::{self, BoundedLog};
use crate::util::text::{escape_line, escape_lines};

/// Those before the score name a trial.
fn columns(task: Task) -> Vec<&'static str> {
    let of_task = match task {
        Task::Regression => ["lines", "branches", "mutants killed", "fault"],
        Task::Reveal => ["fail to pass", "fail to fail", "pass to fail", "fault"],
        Task::Extend => ["new lines", "new branches", "new kills", "fault"],
    };
    let all = [
        &["tool", "subject", "budget", "run", "score"][..],
        &of_task,
        &["seconds", "tests", "broken", "classes", "uncompilable"],
    ];
    all.concat()
}

/// Logs and messages share about this many bytes among all trials, within the bounds below.
const TEXT: usize = 24 << 20;
const TEXT_EACH: [usize; 2] = [1 << 10, 64 << 10];
/// A conversation gets this many times a log's room.
const CONVERSATION_ROOM: usize = 4;
/// Likewise for the code of tests. A trial whose share is below the lower bound gets none.
const CODE: usize = 12 << 20;
const CODE_EACH: [usize; 2] = [1 << 10, 256 << 10];

#[derive(Serialize)]
pub struct TrialData {
    columns: Vec<&'static str>,
    /// What the page says of its limits, if it has cut anything to keep to them.
    cut: Option<String>,
    rows: Vec<Vec<String>>,
    /// For each row, what a results folder adds.
    details: Vec<Value>,
    /// What the trials of one subject share: its source and its mutants.
    classes: BTreeMap<String, Value>,
}

pub fn gather(analysis: &Analysis) -> Result<TrialData> {
    let (pool, rules) = (&analysis.pool, &analysis.leaderboard.rules);
    let count = pool.records().count().max(1);
    let room = (TEXT / count).clamp(TEXT_EACH[0], TEXT_EACH[1]);
    let code_room = Some((CODE / count).min(CODE_EACH[1])).filter(|room| *room >= CODE_EACH[0]).unwrap_or(0);
    let cut = (code_room < CODE_EACH[1]).then(|| {
        format!(
            "So that this report opens quickly, a trial's page has at most {} kB of its tests' code, and {} kB of its log \
             and of each list. A report of fewer trials, as with --tools or --subjects, has more.",
            code_room >> 10,
            room >> 10
        )
    });
    let columns = columns(analysis.task);
    let mut data = TrialData { columns, cut, rows: Vec::new(), details: Vec::new(), classes: BTreeMap::new() };
    let mut mutants_of_class = BTreeMap::new();
    for (trial, origin) in pool.rows() {
        let stored = pool.stored(trial, origin);
        let mut row = row(trial, pool.status(trial, origin), rules, origin.fault_found);
        row.resize(data.columns.len(), String::new());
        data.rows.push(row);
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
                let list = stored.mutants()?;
                data.classes.insert(key.clone(), class(&stored, &details, &list).map_err(StoredTrial::damaged)?);
                mutants_of_class.insert(key.clone(), list);
            }
            detail["found"] = findings::found(&details, &mutants_of_class[&key], room);
            detail["code"] = json!(test_code(&stored, &details, code_room));
            detail["class"] = key.into();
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
            0 if (m.lines.total > 0 || m.task == Task::Extend) && share.percent == 0.0 => "none".to_owned(),
            _ => Cell::percent(share.percent / 100.0).text,
        };
        row.push(Cell::points(points(rules, trial.budget, m).score).text);
        let fault = if m.task == Task::Reveal {
            row.extend([m.revealing_tests, m.fail_to_fail, m.pass_to_fail].map(|count| count.to_string()));
            if m.resolves_fault() { "resolved" } else { "no" }
        } else {
            row.extend([m.lines, m.branches, m.mutants_killed].map(percent));
            found.map_or("", |_| if m.revealing_tests > 0 { "found" } else { "no" })
        };
        row.push(fault.into());
        row.push(Cell::number(m.generation_ms as f64 / 1000.0, 1).text);
        row.extend([m.tests, m.broken_tests, m.classes, m.uncompilable_classes].map(|count| count.to_string()));
    } else {
        row.push(status.word().into());
    }
    row
}

fn generation(StoredTrial { store, planned: trial, record }: &StoredTrial, room: usize) -> Value {
    let problems: Vec<String> =
        record.generation.problem.iter().chain(&record.generation.warnings).map(|line| escape_line(line)).collect();
    let note = |error: anyhow::Error| format!("[joust: {error:#}]").into_bytes();
    let withheld = || b"[joust: this package does not have it]".to_vec();
    let has = |part: fn(&Publication) -> bool| store.publication.as_ref().is_none_or(part);
    let log = if has(|it| it.has_logs) { store.log(&trial.row(None)).unwrap_or_else(note) } else { withheld() };
    let conversation = |used| -> anyhow::Result<Vec<u8>> {
        if !has(|it| it.has_prompts) {
            return Ok(withheld());
        }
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
        "model": record.generation.model.as_ref().map(|used| escape_line(&used.model)),
        "log": shown(&sandbox::shortened(&log, room as u64)),
        "conversation": record.generation.model.as_ref().map(|used| shown(&conversation(used).unwrap_or_else(note))),
    })
}

fn test_code(StoredTrial { store, planned: trial, record }: &StoredTrial, details: &Details, room: usize) -> TestCode {
    let is_salvaged = record.assessment.as_ref().is_some_and(|it| it.salvage.is_some());
    let is_answer = |file: &Path| file.extension().is_some_and(|end| end == "md" || end == "txt");
    let is_shown = |file: &Path| trial.subject.language().is_source(file) || is_salvaged && is_answer(file);
    TestCode::of(&store.output(trial).suite, is_shown, &findings::mentions(details), room)
}

fn class(
    StoredTrial { store, planned: trial, .. }: &StoredTrial,
    details: &Details,
    mutants: &[Mutant],
) -> Result<Value> {
    let frozen = trial.subject.frozen();
    let around_fix = frozen.map(|it| it.sources_around_fix(&|input| store.input(input))).transpose()?.flatten();
    Ok(json!({
        "name": trial.subject.class(),
        "source": frozen.map(|frozen| store.source(frozen)).transpose()?.flatten().map(|text| escape_lines(&text)),
        "lines": details.lines.iter().map(|line| json!([line.line, line.branches])).collect::<Value>(),
        "mutants": mutants.iter().map(|mutant| json!([mutant.line, escape_line(&mutant.description)])).collect::<Value>(),
        "issue": frozen.and_then(|it| it.world().task.issue()).map(escape_lines),
        "fix": around_fix.map(|[old, new]| escape_lines(&TextDiff::from_lines(&old, &new).unified_diff().to_string())),
    }))
}
