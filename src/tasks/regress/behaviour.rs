//! Turns the results of a round, whose "buggy" version is a new one, into differences of behaviour.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use crate::assess::FailingTest;
use crate::language::{Builds, ReadySubject, Workbench};
use crate::results::store::{PlannedTrial, Store};

/// What the tests of one class found.
#[derive(Serialize)]
pub struct TestedClass {
    pub class: String,
    /// Of the old version, by all suites.
    pub lines_covered: usize,
    pub lines: usize,
    pub differences: Vec<BehaviourChange>,
    /// The stable tests of all suites.
    pub tests: u64,
    /// How many of them cannot run on the new version, by what they miss there.
    pub unlinked: BTreeMap<String, u64>,
}

impl TestedClass {
    /// Why its tests say nothing about the new version, if so.
    pub fn why_inconclusive(&self) -> Option<String> {
        match self.unlinked.keys().next() {
            _ if !self.differences.is_empty() => None,
            _ if self.lines_covered == 0 => Some("no stable test reaches it; try another of --tools".into()),
            Some(error) if self.unlinked.values().sum::<u64>() == self.tests => {
                Some(format!("no test can run on the new version ({error}); it may lack a library"))
            }
            _ => None,
        }
    }
}

/// Shown by its smallest test.
#[derive(Serialize)]
pub struct BehaviourChange {
    /// The methods of the class that the test calls: the changed ones, if it calls any.
    pub methods: BTreeSet<String>,
    /// How it fails on the new version.
    pub message: String,
    pub tool: String,
    pub test: String,
    /// Empty if the test is inherited.
    pub source: String,
    /// How many tests fail alike, this one included.
    pub tests: usize,
}

impl BehaviourChange {
    /// A message begins with it, and a colon.
    fn exception_class(&self) -> &str {
        self.message.split_once(':').map_or(&self.message, |(class, _)| class)
    }

    /// Whether a longer test, which calls the same methods and perhaps more, fails with the same exception.
    fn explains(&self, other: &Self) -> bool {
        self.exception_class() == other.exception_class()
            && self.methods.is_subset(&other.methods)
            && self.methods.is_empty() == other.methods.is_empty()
    }
}

pub fn gather(bench: &Workbench, store: &Store, subject: &dyn ReadySubject, builds: &Builds) -> Result<TestedClass> {
    let class = subject.class().to_owned();
    let methods = builds.methods(&class);
    let (mut lines, mut covered, mut failing) = (0, BTreeSet::new(), Vec::new());
    let (mut tests, mut unlinked) = (0, BTreeMap::new());
    for trial in store.plan.trials().iter().filter(|trial| trial.subject.id() == subject.id()) {
        let details = store.details(trial)?;
        lines = details.lines.len();
        covered.extend(details.lines.iter().filter(|line| line.covered).map(|line| line.line));
        tests += details.stable;
        for test in details.unlinked {
            *unlinked.entry(test.message).or_default() += 1;
        }
        failing.extend(failures(bench, store, subject, trial, &methods, details.revealing.unwrap_or_default())?);
    }
    failing.sort_by_key(|it| (it.source.is_empty(), it.source.len()));
    let mut differences: Vec<BehaviourChange> = Vec::new();
    for failure in failing {
        match differences.iter_mut().find(|known| known.explains(&failure)) {
            Some(known) => known.tests += 1,
            None => differences.push(failure),
        }
    }
    Ok(TestedClass { class, lines_covered: covered.len(), lines, differences, tests, unlinked })
}

fn failures(
    bench: &Workbench,
    store: &Store,
    subject: &dyn ReadySubject,
    trial: &PlannedTrial,
    changed_and_all: &[BTreeSet<&str>; 2],
    revealing: Vec<FailingTest>,
) -> Result<Vec<BehaviourChange>> {
    let suite = store.output(trial).suite;
    let outlines = if revealing.is_empty() { Vec::new() } else { subject.outline(bench, &suite)? };
    let mut failures = Vec::new();
    for failure in revealing {
        let (class, name) = subject.outline_key(&failure.test);
        let found = outlines.iter().find_map(|file| {
            Some((file, file.methods.iter().find(|it| it.may_be_test && it.class == class && it.name == name)?))
        });
        let (mut source, mut methods) = (String::new(), BTreeSet::new());
        if let Some((file, method)) = found {
            source = file.flush_left(&method.span, file.text_of(&method.span)).trim_end().to_owned();
            let mut called = changed_and_all.iter().map(|names| {
                method.uses.iter().filter(|name| names.contains(name.as_str())).cloned().collect::<BTreeSet<_>>()
            });
            methods = called.find(|names| !names.is_empty()).unwrap_or_default();
        }
        let (tool, test) = (trial.tool.name.to_string(), failure.test.to_string());
        failures.push(BehaviourChange { methods, message: failure.message, tool, test, source, tests: 1 });
    }
    Ok(failures)
}
