//! Mutants and their verdicts, in the JSON of mutation-testing-elements.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use subjects::SubjectLanguage;

use crate::assess::{Mutant, MutantStatus, MutantVerdict};

/// `file` is the path of the source. Without its text, the report has blank lines.
pub fn mutation_report(
    language: SubjectLanguage,
    file: &str,
    source: Option<&str>,
    mutants: &[Mutant],
    verdicts: &[MutantVerdict],
) -> Value {
    let mut lines: Vec<&str> = source.unwrap_or_default().split('\n').collect();
    let last_mutated = mutants.iter().map(|mutant| mutant.line as usize).max().unwrap_or(0);
    lines.resize(lines.len().max(last_mutated), "");
    let describe = |(index, (mutant, verdict)): (usize, (&Mutant, &MutantVerdict))| {
        json!({
            "id": index.to_string(),
            "mutatorName": mutant.operator,
            "description": mutant.description,
            "location": whole_line(&lines, (mutant.line as usize).max(1)),
            "status": status(verdict.status),
            "killedBy": Vec::from_iter(&verdict.killer),
        })
    };
    json!({
        "schemaVersion": "2",
        "thresholds": {"high": 80, "low": 60},
        "framework": {"name": "joust", "version": env!("CARGO_PKG_VERSION")},
        "files": {file: {
            "language": language.to_string().to_lowercase(),
            "source": lines.join("\n"),
            "mutants": mutants.iter().zip(verdicts).enumerate().map(describe).collect::<Value>(),
        }},
        "testFiles": killers(verdicts),
    })
}

/// A mutant of bytecode has no column. Columns count UTF-16 units, from 1.
fn whole_line(lines: &[&str], line: usize) -> Value {
    let text = lines[line - 1].trim_end();
    let [end, without_indent] = [text, text.trim_start()].map(|it| it.encode_utf16().count());
    json!({"start": {"line": line, "column": end - without_indent + 1}, "end": {"line": line, "column": end + 1}})
}

fn status(status: MutantStatus) -> &'static str {
    match status {
        MutantStatus::NotCovered => "NoCoverage",
        MutantStatus::Survived => "Survived",
        MutantStatus::Killed => "Killed",
        MutantStatus::TimedOut => "Timeout",
    }
}

/// The tests that `killedBy` names, by class.
fn killers(verdicts: &[MutantVerdict]) -> BTreeMap<&str, Value> {
    let mut classes: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for killer in verdicts.iter().filter_map(|verdict| verdict.killer.as_deref()) {
        classes.entry(killer.split('#').next().unwrap_or_default()).or_default().insert(killer);
    }
    let file = |tests: BTreeSet<&str>| json!({"tests": Value::from_iter(tests.iter().map(|it| json!({"id": it, "name": it})))});
    classes.into_iter().map(|(class, tests)| (class, file(tests))).collect()
}

#[test]
fn a_mutant_spans_the_code_of_its_line() {
    let span = whole_line(&["", "\t a𝄞; "], 2);
    assert_eq!([&span["start"]["column"], &span["end"]["column"]], [3, 7]);
}
