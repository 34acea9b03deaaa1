//! Brings the files of earlier releases into today's shape, as they are read. No file is rewritten, and no other code
//! knows of those shapes. `tests/cli/released.rs` opens a folder of each.

use std::path::Path;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::checksummed_json;
use super::layout::tool_output;
use crate::language::StoredSubject;
use crate::model::{Exchange, ModelUse, read_exchanges};
use crate::tool::FrozenTool;

/// Also says whether the file is as it was written. A file in today's shape is read in one go, and `migrate` is not
/// called. So each step below concerns a key without which today's shape cannot be read.
pub fn read<T: DeserializeOwned>(path: &Path, migrate: impl FnOnce(&mut Value)) -> Result<(T, bool)> {
    checksummed_json::read(path).or_else(|_| {
        let (mut file, is_intact) = checksummed_json::read(path)?;
        migrate(&mut file);
        Ok((serde_json::from_value(file).with_context(|| format!("{} is damaged", path.display()))?, is_intact))
    })
}

/// Tools and subjects did not name their language.
pub fn plan(plan: &mut Value) {
    let language = if plan.pointer("/subjects/0/module").is_some() { "python" } else { "java" };
    for subject in items(plan, "/subjects").filter(|subject| subject.get("fixed").is_some()) {
        add(subject, "", "language", || language.into());
    }
    items(plan, "/tools").for_each(|tool| add(tool, "", "language", || language.into()));
}

pub fn record(record: &mut Value, file: &Path, tools: &[FrozenTool]) {
    assessment(record);
    let name = record["tool"].as_str().unwrap_or_default();
    let service = tools.iter().find(|tool| tool.name.as_str() == name).and_then(|tool| tool.model.as_ref());
    let checksum = record["generation"]["model"]["exchanges_sha256"].as_str().unwrap_or_default().to_owned();
    // Embeddings were not counted apart. The exchanges show them, and are read if they can have a price of their own.
    add(record, "/generation/model", "embedding_tokens", || {
        if service.is_none_or(|it| it.service.embedding_price() == it.service.price.map(|price| price.input)) {
            return json!(0);
        }
        let exchanges = read_exchanges(&tool_output(file.parent().unwrap_or(file)).exchanges, &checksum);
        let tokens = |exchange: Exchange| exchange.answer.usage.map_or(0, |usage| usage.embedding_tokens);
        json!(exchanges.and_then(|all| all.map(|it| it.map(tokens)).sum::<anyhow::Result<u64>>()).ok())
    });
    for (key, nothing) in json!(ModelUse::default()).as_object().into_iter().flatten() {
        add(record, "/generation/model", key, || nothing.clone());
    }
}

pub fn details(details: &mut Value, subject: Option<&StoredSubject>) {
    assessment(details);
    ["warnings", "flaky"].into_iter().for_each(|key| add(details, "", key, || json!([])));
    let file = subject.map(|subject| subject.source_file()).unwrap_or_default();
    items(details, "/lines").for_each(|line| add(line, "", "file", || file.as_str().into()));
}

pub fn failure(failure: &mut Value) {
    add(failure, "", "exceeded_limit", || false.into());
}

fn assessment(file: &mut Value) {
    add(file, "/assessment", "measuring_rules", || 1.into());
    add(file, "/assessment/tests", "flaky", || 0.into());
    add(file, "/assessment/salvage", "decoded", || 0.into());
}

/// Gives the object at a place a key that it lacks.
fn add(file: &mut Value, place: &str, key: &str, value: impl FnOnce() -> Value) {
    if let Some(Value::Object(fields)) = file.pointer_mut(place) {
        fields.entry(key).or_insert_with(value);
    }
}

fn items<'a>(file: &'a mut Value, place: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    file.pointer_mut(place).and_then(Value::as_array_mut).into_iter().flatten()
}
