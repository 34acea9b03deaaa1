//! The reference engine, which defines a kill: the whole stable suite runs in order, in a new process, with the mutant.

use std::ops::Range;

use anyhow::Result;

use super::finding::MutantFinding;
use crate::assess::blame::{Blame, blame};
use crate::assess::outcome::FailureKind;
use crate::assess::runner::CodeVersion;
use crate::assess::stable_suite::{LeftOut, StableSuite};

/// `seen_failing` are tests that have already failed or overrun with this mutant in a faster engine, and passed in its
/// control run. If they fail here too, that is the repeat.
pub fn judge(suite: &mut StableSuite, number: usize, seen_failing: Option<&Range<usize>>) -> Result<MutantFinding> {
    let mutant = CodeVersion::Mutant(number);
    let mut left_out = LeftOut::new();
    loop {
        let first = suite.run_to_failure(mutant, &left_out)?;
        let Some(failure) = suite.discounted.first_that_counts(&first) else {
            match first.cut_short_by() {
                Some(discounted) => left_out.extend(discounted.tests.clone()),
                None => return Ok(MutantFinding::Survives { reached: first.used }),
            }
            continue;
        };
        let kill = MutantFinding::Killed { by: failure.tests.clone(), timed_out: failure.why == FailureKind::TimedOut };
        if failure.used && left_out.is_empty() && seen_failing == Some(&failure.tests) {
            return Ok(kill);
        }
        // The control run comes between two failing runs, so that a short disturbance of the machine hits it too.
        let control = suite.control(CodeVersion::Fixed, &left_out, failure)?;
        let mut repeats = Vec::new();
        while repeats.len() < suite.discounted.repeats() && blame(failure, &control, &repeats) == Blame::Change {
            repeats.push(suite.repeat(mutant, &left_out, failure)?);
        }
        match blame(failure, &control, &repeats) {
            Blame::Change => return Ok(kill),
            Blame::FlakyTest(check) => suite.discounted.note_flaky(&failure.tests, check, &failure.message),
            Blame::Undecided => suite.leave_out_causes(failure, &control, &repeats, &mut left_out),
        }
    }
}
