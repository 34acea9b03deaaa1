//! Looks for the real fault.

use anyhow::Result;

use super::outcome::{Revealing, Test};
use super::run::{Failure, Until, run, without};
use super::stage::Stage;
use crate::subject::Overlay;

/// The stable tests that fail on the buggy version, up to the first that ends or stalls the JVM.
pub struct Failing {
    pub revealing: Vec<Revealing>,
    /// With a linkage error.
    pub unlinked: Vec<Revealing>,
}

pub fn search(stage: &Stage, stable: &[Test]) -> Result<Failing> {
    let (mut tests, mut unlinked) = (stable.to_vec(), Vec::new());
    loop {
        let buggy = run(stage, Overlay::Buggy, &tests, Until::End)?;
        let failed = buggy.failed();
        let described = |linkage: bool| {
            let describe = |(&index, failure): (&usize, &&Failure)| Revealing {
                test: tests[index].clone(),
                why: failure.why,
                message: failure.message.clone(),
            };
            failed.iter().filter(move |(_, failure)| failure.linkage == linkage).map(describe)
        };
        unlinked.extend(described(true));
        let first_real = buggy.failures.iter().position(|failure| !failure.linkage);
        if first_real.is_none_or(|position| position == 0) {
            return Ok(Failing { revealing: described(false).collect(), unlinked });
        }
        // A test that a linkage error cut short may have left undone what a later one needs. So those tests go, then
        // those that need them, and the question is put again.
        tests = without(&tests, |index| failed.get(&index).is_some_and(|failure| failure.linkage));
        loop {
            let fixed = run(stage, Overlay::None, &tests, Until::End)?;
            let dependent = fixed.failed();
            if dependent.is_empty() {
                break;
            }
            tests = without(&tests, |index| dependent.contains_key(&index));
        }
    }
}
