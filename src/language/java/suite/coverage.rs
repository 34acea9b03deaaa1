//! Runs the stable suite against instrumented classes, in a new JVM.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::Result;

use super::launch::RunnerSetup;
use super::new_jvm;
use super::observed::{JvmObservations, JvmRun};
use super::workspace::SuiteWorkspace;
use crate::assess::{Coverage, Goal, Test, tests_without};
use crate::language::java::subject::SubjectClasses;
use crate::language::java::wire::compiler::{CountCoverage, ExplainProbes};
use crate::language::java::wire::runner::Probes;

/// JaCoCo's probes for each class under test.
pub fn run_for_probes(workspace: &SuiteWorkspace, tests: &[Test]) -> Result<Vec<String>> {
    Ok(gather(workspace, SubjectClasses::Coverage, tests)?.0.coverage)
}

/// The sites of the mutant schema that the suite reaches, and whether it passed. If it did not, it may reach more.
pub fn run_for_sites(workspace: &SuiteWorkspace, tests: &[Test]) -> Result<(Probes, bool)> {
    gather(workspace, SubjectClasses::Schema, tests)
}

/// Has JaCoCo turn the probes of each class under test into lines and branches.
pub fn count(workspace: &SuiteWorkspace, mut probes: Vec<String>) -> Result<Coverage> {
    let SuiteWorkspace { compiler, subject, .. } = workspace;
    let types = &subject.mutants.types;
    for of_class_that_never_ran in probes.iter_mut().filter(|bits| !bits.contains('1')) {
        of_class_that_never_ran.clear();
    }
    let request = CountCoverage { classes: compiler.path_inside(&subject.classes), types: types.clone(), probes };
    let lines = compiler.ask(&subject.frozen.jdk, &request)?;
    let probes = types.iter().cloned().zip(request.probes).filter(|(_, bits)| !bits.is_empty()).collect();
    Ok(Coverage { lines, probes })
}

pub fn by_test(workspace: &SuiteWorkspace, tests: &[Test]) -> Result<Vec<(Range<usize>, BTreeSet<Goal>)>> {
    let SuiteWorkspace { compiler, subject, .. } = workspace;
    let run = new_jvm::run(
        workspace,
        RunnerSetup { coverage_by_test: true, ..RunnerSetup::of(SubjectClasses::Coverage) },
        tests,
    )?;
    let request =
        ExplainProbes { classes: compiler.path_inside(&subject.classes), types: subject.mutants.types.clone() };
    let meanings = compiler.ask(&subject.frozen.jdk, &request)?;
    let goals = |coverage: Vec<String>| {
        let mut goals = BTreeSet::new();
        for (probes, bits) in
            request.types.iter().zip(coverage).filter_map(|(class, bits)| Some((meanings.get(class)?, bits)))
        {
            for reached in bits.match_indices('1').filter_map(|(probe, _)| probes.get(probe)).flatten() {
                goals.insert(Goal::Line(reached.line));
                goals.extend(reached.taken.iter().map(|name| Goal::Branch(reached.line, name.clone())));
            }
        }
        goals
    };
    Ok(run.observed.coverage_by_test.into_iter().map(|(tests, coverage)| (tests, goals(coverage))).collect())
}

/// A test that fails only here keeps what it reached. One that ends the JVM is left out of a further run.
fn gather(workspace: &SuiteWorkspace, classes: SubjectClasses, tests: &[Test]) -> Result<(Probes, bool)> {
    let coverage = vec![String::new(); workspace.subject.mutants.types.len()];
    let (mut all, mut passed) = (Probes { coverage, sites: vec![None; workspace.subject.mutants.sites] }, true);
    let mut tests = tests.to_vec();
    loop {
        let JvmRun { run, observed: JvmObservations { probes, .. }, .. } =
            new_jvm::run(workspace, RunnerSetup::of(classes), &tests)?;
        passed &= run.failures.is_empty();
        all.unite(probes);
        match run.cut_short_by() {
            Some(last) => tests = tests_without(&tests, |index| last.tests.contains(&index)),
            None => return Ok((all, passed)),
        }
    }
}
