//! Runs the stable suite against instrumented classes.

use std::collections::BTreeMap;

use anyhow::Result;

use super::outcome::Test;
use super::run::{Probes, Until, run, without};
use super::stage::Stage;
use crate::subject::Overlay;

/// JaCoCo's probes, by class.
pub fn probes(stage: &Stage, tests: &[Test]) -> Result<BTreeMap<String, String>> {
    Ok(gather(stage, Overlay::Coverage, tests)?.0.coverage)
}

/// For each mutation site, whether the suite reaches it. Also whether the suite passed, without which it may reach more.
pub fn sites(stage: &Stage, tests: &[Test]) -> Result<(Vec<bool>, bool)> {
    let (probes, passed) = gather(stage, Overlay::Switched, tests)?;
    Ok((
        (0..stage.subject.mutants.sites).map(|site| probes.sites.as_bytes().get(site) == Some(&b'1')).collect(),
        passed,
    ))
}

/// A test that fails only here keeps what it reached. One that ends the JVM is left out of a further run.
fn gather(stage: &Stage, overlay: Overlay, tests: &[Test]) -> Result<(Probes, bool)> {
    let (mut all, mut passed) = (Probes::default(), true);
    let mut tests = tests.to_vec();
    loop {
        let run = run(stage, overlay, &tests, Until::End)?;
        passed &= run.failures.is_empty();
        unite(&mut all.sites, &run.probes.sites);
        for (class, bits) in &run.probes.coverage {
            unite(all.coverage.entry(class.clone()).or_default(), bits);
        }
        match run.failures.last().filter(|_| !run.complete) {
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
