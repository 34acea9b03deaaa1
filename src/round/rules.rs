//! Finds a set of rules by its name or its file.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use scoring::{Rules, Task};
use serde::de::IgnoredAny;
use serde_json::json;
use subjects::yaml::Document;

use crate::util::exit::refuse;

/// A built-in rule set, or a file relative to `base`. What a file leaves out is as in the task's own rules.
pub fn find_rules(name: &str, base: &Path, task: Task) -> Result<Rules> {
    if let Some(rules) = Rules::named(name.trim()) {
        return Ok(rules);
    }
    if !base.join(name).is_file() {
        refuse!("there are no rules {name:?}; choose {}, or name a YAML file", Rules::NAMES.join(", "));
    }
    let document = Document::read(&base.join(name))?;
    let own: Rules = document.parse()?;
    if task == Task::Regression {
        return Ok(own);
    }
    let (written, own, mut all) = (document.parse::<BTreeMap<String, IgnoredAny>>()?, json!(own), json!(task.rules()));
    for key in written.keys().map(String::as_str).chain(["name"]) {
        match (own.get(key), all.as_object_mut()) {
            (Some(value), Some(all)) => all.insert(key.to_owned(), value.clone()),
            // It has the value that is not written out.
            (_, all) => all.and_then(|all| all.remove(key)),
        };
    }
    Ok(serde_json::from_value(all)?)
}

#[test]
fn a_file_takes_what_it_leaves_out_from_the_task() {
    let folder = tempfile::tempdir().unwrap();
    let read = |text: &str, task| {
        std::fs::write(folder.path().join("r.yaml"), text).unwrap();
        find_rules("r.yaml", folder.path(), task).map(|it| (it.lines, it.mutants, it.fault_needs_clean_suite)).unwrap()
    };
    assert_eq!(read("mutants: 2", Task::Regression), (1.0, 2.0, false));
    assert_eq!(read("mutants: 2", Task::Reveal), (0.0, 2.0, true));
    assert_eq!(read("fault_needs_clean_suite: no", Task::Reveal), (0.0, 0.0, false));
}
