//! Finds a suite's tests. A file that pytest cannot collect is an uncompilable test class.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::wire::{RunnerEvent, RunnerMode};
use super::workspace::{InterpreterSetup, ModuleWorkspace};
use crate::assess::{CompiledSuite, Test, UncompilableFile};
use crate::language::python::subject::ModuleSites;
use crate::sandbox::EndCause;
use crate::sandbox::channel::{self, Channel, Received};

/// What one interpreter has found.
#[derive(Default)]
struct Collection {
    /// By file: the tests that its text declares, and whether its name is a test file's.
    declared: BTreeMap<String, (Option<u64>, bool)>,
    /// By file or folder. The empty path is the whole suite.
    errors: BTreeMap<String, String>,
    tests: Vec<Test>,
    /// The file or folder that has ended or stalled the interpreter.
    stopped_by: Option<String>,
    /// Only a new interpreter shows how it has ended.
    has_ended_unexplained: bool,
    needs_set_up: Option<String>,
}

/// Why a module cannot be imported by itself.
pub struct ImportError {
    pub message: String,
    /// Whether tests may yet import it, after they have set something up.
    pub may_need_set_up: bool,
}

/// With the time that it took, without the files that stalled.
pub fn collect(workspace: &ModuleWorkspace) -> Result<(CompiledSuite, Duration)> {
    let mut stoppers = BTreeMap::new();
    loop {
        let setup = InterpreterSetup {
            mode: RunnerMode::Collect,
            left_out: stoppers.keys().cloned().collect(),
            ..Default::default()
        };
        let start = Instant::now();
        // A warm interpreter has only imported pytest, as a new one has before it collects.
        let mut found = follow(workspace, &mut *workspace.start_warm_or_new(&setup)?, setup.mode)?;
        if found.has_ended_unexplained {
            found = follow(workspace, &mut workspace.start(&setup)?, setup.mode)?;
        }
        match found.stopped_by.take() {
            Some(path) if stoppers.contains_key(&path) || path.is_empty() => {
                found.errors.insert(String::new(), found.errors[&path].clone());
                found.tests.clear();
            }
            Some(path) => {
                stoppers.insert(path.clone(), found.errors[&path].clone());
                continue;
            }
            None => {}
        }
        found.errors.extend(stoppers);
        return Ok((found.into_suite(), start.elapsed()));
    }
}

pub fn import_error(workspace: &ModuleWorkspace, version: &ModuleSites) -> Result<Option<ImportError>> {
    let setup = InterpreterSetup { mode: RunnerMode::Import, version: Some(version), ..Default::default() };
    let Collection { errors, needs_set_up, .. } = follow(workspace, &mut workspace.start(&setup)?, setup.mode)?;
    let may_need_set_up = needs_set_up.is_some();
    Ok(needs_set_up.or(errors.into_values().next()).map(|message| ImportError { message, may_need_set_up }))
}

fn follow(workspace: &ModuleWorkspace, python: &mut Channel, mode: RunnerMode) -> Result<Collection> {
    let (limits, mut current, mut found) = (workspace.host.limits(), None, Collection::default());
    let limit = if mode == RunnerMode::Collect { limits.suite_time } else { limits.test };
    loop {
        let problem = match python.receive(if current.is_some() { limit.duration() } else { channel::STARTUP })? {
            Received::Message(event) => {
                match event {
                    RunnerEvent::Ready => current = Some(String::new()),
                    RunnerEvent::Declared { file, tests, is_candidate } => {
                        found.declared.insert(file, (tests, is_candidate));
                    }
                    RunnerEvent::Collecting(path) => current = Some(path),
                    RunnerEvent::Uncollectable { path, message } => drop(found.errors.insert(path, message)),
                    RunnerEvent::Found(test) => found.tests.push(test),
                    RunnerEvent::NeedsSetUp(error) => found.needs_set_up = Some(error),
                    _ => return Ok(found),
                }
                continue;
            }
            Received::Ended(end) if end.cause == EndCause::Unknown => {
                return Ok(Collection { has_ended_unexplained: true, ..found });
            }
            Received::Silence if current.is_none() => return Err(python.failure("pytest", None)),
            Received::Ended(end) if current.is_none() => return Err(python.failure("pytest", Some(&end))),
            Received::Silence => format!("importing it did not end within {limit}"),
            Received::Ended(end) => format!("while it was imported, the interpreter {}", end.cause),
        };
        found.errors.insert(current.clone().unwrap_or_default(), problem);
        return Ok(Collection { stopped_by: current, ..found });
    }
}

impl Collection {
    fn into_suite(self) -> CompiledSuite {
        let Self { declared, errors, mut tests, .. } = self;
        let (mut uncompilable, mut lost_tests, mut warnings) = (Vec::new(), 0, Vec::new());
        for (file, (count, is_candidate)) in declared {
            let concerns = |path: &&String| **path == file || is_candidate && Path::new(&file).starts_with(path);
            let messages: Vec<String> =
                errors.iter().filter(|(path, _)| concerns(path)).map(|(_, it)| it.clone()).collect();
            if !messages.is_empty() {
                tests.retain(|test| test.class != file);
                lost_tests += count.unwrap_or(0);
                uncompilable.push(UncompilableFile { file, test_class: count.is_some(), errors: messages });
            } else if count.is_some() && tests.iter().all(|test| is_candidate && test.class != file) {
                let cause =
                    if is_candidate { "it skips them, or pytest's rules leave them out" } else { "name it test_*.py" };
                warnings.push(format!("those in {file}: {cause}"));
            }
        }
        tests.sort();
        let classes = BTreeSet::from_iter(tests.iter().map(|test| &test.class)).len();
        CompiledSuite {
            classes: (classes + uncompilable.iter().filter(|file| file.test_class).count()) as u64,
            total: tests.len() as u64 + lost_tests,
            tests,
            uncompilable,
            test_warnings: warnings,
            ..CompiledSuite::default()
        }
    }
}

#[test]
fn a_folder_that_fails_takes_its_test_files_with_it_but_not_its_helpers() {
    let declared = [
        ("a/test_x.py", Some(2), true),
        ("a/help.py", None, false),
        ("ab/test_y.py", Some(1), true),
        ("test_cut.py", Some(0), true),
    ];
    let found = Collection {
        declared: declared.map(|(file, tests, is_candidate)| (file.to_owned(), (tests, is_candidate))).into(),
        errors: ["a", "test_cut.py"].map(|path| (path.to_owned(), String::new())).into(),
        tests: vec![Test { class: "ab/test_y.py".into(), method: "test".into() }],
        ..Collection::default()
    };
    let suite = found.into_suite();
    assert_eq!((suite.classes, suite.total), (3, 3));
    assert_eq!(
        suite.uncompilable.iter().map(|it| it.file.as_str()).collect::<Vec<_>>(),
        ["a/test_x.py", "test_cut.py"]
    );
}
