//! Decides whether a change (a mutant, the fault or the placebo) has caused a failure.
//!
//! The failure must come after the change was executed, must repeat, and must not happen without the change.

use super::outcome::FlakyReason;
use super::run::{SuiteRun, TestFailure};

/// What some runs say about a failure.
#[derive(Debug, PartialEq)]
pub enum Blame {
    /// The change has caused it.
    Change,
    FlakyTest(FlakyReason),
    /// A run ended too early to tell.
    Undecided,
}

/// `control` lacks the change, and each of `repeats` has it.
pub fn blame<'a>(failure: &TestFailure, control: &SuiteRun, repeats: impl IntoIterator<Item = &'a SuiteRun>) -> Blame {
    if !failure.used {
        return Blame::FlakyTest(FlakyReason::Unused);
    }
    if control.failure_of(&failure.tests).is_some() {
        return Blame::FlakyTest(FlakyReason::FailsInControl);
    }
    let mut settled = control.settles(failure);
    for repeat in repeats {
        match repeat.failure_of(&failure.tests) {
            Some(again) if !again.used => return Blame::FlakyTest(FlakyReason::Unused),
            Some(_) => {}
            None if repeat.is_past(failure) => return Blame::FlakyTest(FlakyReason::NotRepeated),
            None => settled = false,
        }
    }
    if settled { Blame::Change } else { Blame::Undecided }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assess::discounted::DiscountedTests;
    use crate::assess::outcome::FailureKind;

    fn failure(test: usize, used: bool) -> TestFailure {
        let (why, message) = (FailureKind::Failed, String::new());
        TestFailure {
            tests: test..test + 1,
            why,
            message,
            met_missing: false,
            exhausted: false,
            used,
            starts: test + 1,
        }
    }

    /// A run in which `count` tests have started, and all but the last have finished.
    fn run(count: usize, failures: &[TestFailure]) -> SuiteRun {
        SuiteRun {
            starts: count,
            finished: (0..count - 1).collect(),
            failures: failures.to_vec(),
            ..SuiteRun::default()
        }
    }

    #[test]
    fn a_failure_is_the_changes_only_if_it_meets_every_check() {
        let (seen, passing, failing) = (failure(2, true), run(4, &[]), run(3, &[failure(2, true)]));
        assert_eq!(blame(&seen, &passing, [&failing]), Blame::Change);
        assert_eq!(blame(&failure(2, false), &passing, [&failing]), Blame::FlakyTest(FlakyReason::Unused));
        assert_eq!(blame(&seen, &passing, [&run(3, &[failure(2, false)])]), Blame::FlakyTest(FlakyReason::Unused));
        assert_eq!(blame(&seen, &failing, [&failing]), Blame::FlakyTest(FlakyReason::FailsInControl));
        assert_eq!(blame(&seen, &passing, [&failing, &passing]), Blame::FlakyTest(FlakyReason::NotRepeated));
    }

    #[test]
    fn another_tests_failure_repeats_nothing() {
        let other = run(4, &[failure(1, true)]);
        assert_eq!(blame(&failure(2, true), &run(4, &[]), [&other]), Blame::FlakyTest(FlakyReason::NotRepeated));
    }

    #[test]
    fn a_run_that_did_not_get_past_the_test_proves_nothing() {
        let (seen, short, failing) = (failure(2, true), run(3, &[]), run(3, &[failure(2, true)]));
        assert_eq!(blame(&seen, &short, [&failing]), Blame::Undecided);
        assert_eq!(blame(&seen, &run(4, &[]), [&short]), Blame::Undecided);
    }

    #[test]
    fn the_search_goes_on_past_a_flaky_test_and_grows_stricter() {
        let (mut discounted, both) = (DiscountedTests::default(), run(4, &[failure(1, true), failure(2, true)]));
        assert_eq!((discounted.first_that_counts(&both).unwrap().tests.start, discounted.repeats()), (1, 1));
        discounted.note_flaky(&(1..2), FlakyReason::NotRepeated, "");
        assert_eq!((discounted.first_that_counts(&both).unwrap().tests.start, discounted.repeats()), (2, 2));
        assert!(discounted.counts(&(0..2)), "a fixture's failure counts while any of its tests does");
    }
}
