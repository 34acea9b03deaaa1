//! Turns the results of a round, whose "buggy" version is a new one, into differences of behaviour.

mod changes;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

pub use changes::{ApiChange, Builds};

use crate::assess::{Bench, Revealing};
use crate::files;
use crate::store::{Store, Trial};
use crate::subject::Prepared;

/// What the tests of one class found.
#[derive(Serialize)]
pub struct Tested {
    pub class: String,
    /// Of the old version, by all suites.
    pub lines_covered: usize,
    pub lines: usize,
    pub differences: Vec<Difference>,
    /// The stable tests of all suites.
    pub tests: u64,
    /// How many of them cannot run on the new version, by linkage error.
    pub unlinked: BTreeMap<String, u64>,
}

impl Tested {
    /// Why its tests say nothing about the new version, if so.
    pub fn in_vain(&self) -> Option<String> {
        match self.unlinked.keys().next() {
            _ if !self.differences.is_empty() => None,
            _ if self.lines_covered == 0 => Some("no stable test reaches it; try another of --tools".into()),
            Some(error) if self.unlinked.values().sum::<u64>() == self.tests => {
                Some(format!("no test can run on the new version ({error}); --classpath may lack a jar"))
            }
            _ => None,
        }
    }
}

/// Shown by its smallest test.
#[derive(Serialize)]
pub struct Difference {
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

impl Difference {
    /// Whether a longer test, which calls the same methods and perhaps more, fails with the same exception.
    fn explains(&self, other: &Self) -> bool {
        self.message.split(':').next() == other.message.split(':').next()
            && self.methods.is_subset(&other.methods)
            && self.methods.is_empty() == other.methods.is_empty()
    }
}

pub fn gather(bench: &mut Bench, store: &Store, subject: &Prepared, builds: &Builds) -> Result<Tested> {
    let class = subject.frozen.class.clone();
    let methods = builds.methods(&class);
    let (mut lines, mut covered, mut failing) = (0, BTreeSet::new(), Vec::new());
    let (mut tests, mut unlinked) = (0, BTreeMap::new());
    for trial in store.plan.trials().iter().filter(|trial| *trial.subject.id() == subject.frozen.id) {
        let details = store.details(trial)?;
        lines = details.lines.len();
        covered.extend(details.lines.iter().filter(|line| line.covered).map(|line| line.line));
        tests += details.stable;
        details.unlinked.into_iter().for_each(|test| *unlinked.entry(test.message).or_default() += 1);
        failing.extend(failures(bench, store, subject, trial, &methods, details.revealing.unwrap_or_default())?);
    }
    failing.sort_by_key(|it| (it.source.is_empty(), it.source.len()));
    let mut differences: Vec<Difference> = Vec::new();
    for failure in failing {
        match differences.iter_mut().find(|known| known.explains(&failure)) {
            Some(known) => known.tests += 1,
            None => differences.push(failure),
        }
    }
    Ok(Tested { class, lines_covered: covered.len(), lines, differences, tests, unlinked })
}

fn failures(
    bench: &mut Bench,
    store: &Store,
    subject: &Prepared,
    trial: &Trial,
    changed_and_all: &[BTreeSet<&str>; 2],
    revealing: Vec<Revealing>,
) -> Result<Vec<Difference>> {
    let suite = store.folder(trial).join("suite");
    let outlines = if revealing.is_empty() { Vec::new() } else { bench.outline(subject, &suite)? };
    let mut failures = Vec::new();
    for failure in revealing {
        let (class, name) = failure.test.key();
        let found = outlines.iter().find_map(|file| {
            Some((file, file.methods.iter().find(|it| it.may_be_test && it.class == class && it.name == name)?))
        });
        let (mut source, mut methods) = (String::new(), BTreeSet::new());
        if let Some((file, method)) = found {
            let text = String::from_utf8_lossy(&files::read(&suite.join(&file.path))?).into_owned();
            source = String::from_utf16_lossy(
                &text.encode_utf16().take(method.span.end).skip(method.span.start).collect::<Vec<_>>(),
            );
            let mut called = changed_and_all.iter().map(|names| {
                method.uses.iter().filter(|name| names.contains(name.as_str())).cloned().collect::<BTreeSet<_>>()
            });
            methods = called.find(|names| !names.is_empty()).unwrap_or_default();
        }
        let (tool, test) = (trial.tool.name.to_string(), failure.test.to_string());
        failures.push(Difference { methods, message: failure.message, tool, test, source, tests: 1 });
    }
    Ok(failures)
}
