//! Judges a mutant by the definition: the whole suite, in order, in a new JVM, with PIT's own class file.

use std::ops::Range;

use anyhow::Result;

use super::Finding;
use crate::assess::blame::{Blame, blame};
use crate::assess::launch::Launch;
use crate::assess::outcome::Why;
use crate::assess::run::Run;
use crate::assess::suite::{LeftOut, StableSuite};
use crate::subject::Classes;

/// `seen_failing` has already failed or overrun in another run with this mutant, and passed in that run's control.
pub fn judge(suite: &mut StableSuite, number: usize, seen_failing: Option<&Range<usize>>) -> Result<Finding> {
    let stage = suite.stage;
    let placed = stage.place_mutant(number)?;
    let mutant = Launch::of(Classes::Mutant(&placed));
    let assume_used = |mut run: Run| {
        if !stage.subject.mutants.list[number].reports_use {
            run.failures.iter_mut().for_each(|failure| failure.used = true);
        }
        run
    };
    let mut left_out = LeftOut::new();
    loop {
        let first = assume_used(suite.run_to_failure(mutant, &left_out)?);
        let Some(failure) = suite.flaky.first_that_counts(&first) else {
            match first.cut_short_by() {
                Some(flaky) => left_out.extend(flaky.tests.clone()),
                None => return Ok(Finding::Survives { reached: first.used }),
            }
            continue;
        };
        let kill = Finding::Killed { by: failure.tests.clone(), timed_out: failure.why == Why::TimedOut };
        if failure.used && left_out.is_empty() && seen_failing == Some(&failure.tests) {
            return Ok(kill);
        }
        // The control lies between two runs that fail, so that a bad minute of the machine's shows in it.
        let control = suite.control(Launch::of(Classes::Fixed), &left_out, failure)?;
        let mut repeats = Vec::new();
        while repeats.len() < suite.flaky.repeats() && blame(failure, &control, &repeats) == Blame::Change {
            repeats.push(assume_used(suite.repeat(mutant, &left_out, failure)?));
        }
        match blame(failure, &control, &repeats) {
            Blame::Change => return Ok(kill),
            Blame::Test(check) => suite.flaky.note(&failure.tests, check, &failure.message),
            Blame::Open => suite.leave_out_causes(failure, &control, &repeats, &mut left_out),
        }
    }
}
