//! Runs the stable suite against instrumented classes, in a new JVM.

use std::collections::BTreeMap;

use anyhow::Result;

use super::launch::Launch;
use super::new_jvm;
use super::outcome::Test;
use super::run::{Probes, without};
use super::stage::Stage;
use crate::subject::{Classes, Prepared};

/// JaCoCo's probes for each class under test.
pub fn probes(stage: &Stage, tests: &[Test]) -> Result<Vec<String>> {
    Ok(gather(stage, Classes::Coverage, tests)?.0.coverage)
}

/// The sites that the suite reaches. Also whether it passed, without which it may reach more.
pub fn sites(stage: &Stage, tests: &[Test]) -> Result<(Probes, bool)> {
    gather(stage, Classes::Schema, tests)
}

/// The probes of those classes that ran, by name.
pub fn by_class(subject: &Prepared, probes: Vec<String>) -> BTreeMap<String, String> {
    subject.types.iter().cloned().zip(probes).filter(|(_, bits)| bits.contains('1')).collect()
}

/// A test that fails only here keeps what it reached. One that ends the JVM is left out of a further run.
fn gather(stage: &Stage, classes: Classes, tests: &[Test]) -> Result<(Probes, bool)> {
    let coverage = vec![String::new(); stage.subject.types.len()];
    let (mut all, mut passed) = (Probes { coverage, sites: vec![None; stage.subject.mutants.sites] }, true);
    let mut tests = tests.to_vec();
    loop {
        let run = new_jvm::run(stage, Launch::of(classes), &tests)?;
        passed &= run.failures.is_empty();
        all.sites.iter_mut().zip(&run.probes.sites).for_each(|(site, more)| *site = site.or(*more));
        all.coverage.iter_mut().zip(&run.probes.coverage).for_each(|(bits, more)| unite(bits, more));
        match run.cut_short_by() {
            Some(last) => tests = without(&tests, |index| last.tests.contains(&index)),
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
