//! Runs the stable suite against instrumented classes, in a new JVM.

use anyhow::Result;

use super::follower::JvmRun;
use super::launch::RunnerSetup;
use super::new_jvm;
use super::workspace::SuiteWorkspace;
use crate::assess::{Coverage, Test, tests_without};
use crate::java::subject::SubjectClasses;
use crate::java::wire::compiler::CountCoverage;
use crate::java::wire::runner::Probes;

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

/// A test that fails only here keeps what it reached. One that ends the JVM is left out of a further run.
fn gather(workspace: &SuiteWorkspace, classes: SubjectClasses, tests: &[Test]) -> Result<(Probes, bool)> {
    let coverage = vec![String::new(); workspace.subject.mutants.types.len()];
    let (mut all, mut passed) = (Probes { coverage, sites: vec![None; workspace.subject.mutants.sites] }, true);
    let mut tests = tests.to_vec();
    loop {
        let JvmRun { run, probes, .. } = new_jvm::run(workspace, RunnerSetup::of(classes), &tests)?;
        passed &= run.failures.is_empty();
        for (site, more) in all.sites.iter_mut().zip(probes.sites) {
            *site = site.or(more);
        }
        for (bits, more) in all.coverage.iter_mut().zip(&probes.coverage) {
            unite(bits, more);
        }
        match run.cut_short_by() {
            Some(last) => tests = tests_without(&tests, |index| last.tests.contains(&index)),
            None => return Ok((all, passed)),
        }
    }
}

fn unite(bits: &mut String, more: &str) {
    let set = |bits: &str, index| bits.as_bytes().get(index) == Some(&b'1');
    *bits = (0..bits.len().max(more.len()))
        .map(|index| if set(bits, index) || set(more, index) { '1' } else { '0' })
        .collect();
}
