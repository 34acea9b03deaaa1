//! Decides whether a change (a mutant or the fault) has caused a failure.
//!
//! The failure must come after the change was executed, must repeat, and must not happen without the change.

use std::collections::BTreeMap;
use std::ops::Range;

use super::outcome::{FlakyReason, FlakyTest, Test};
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

/// The stable tests that were found flaky after the five runs. Their failures count for no mutant and no fault.
#[derive(Default)]
pub struct FlakyTests {
    found: BTreeMap<usize, (FlakyReason, String)>,
    /// Whether the five runs saw a test of this suite both pass and fail.
    seen_before: bool,
}

impl FlakyTests {
    pub fn new(seen_before: bool) -> Self {
        Self { seen_before, ..Self::default() }
    }

    pub fn note(&mut self, tests: &Range<usize>, check: FlakyReason, message: &str) {
        for test in tests.clone() {
            self.found.entry(test).or_insert_with(|| (check, message.to_owned()));
        }
    }

    /// Whether a failure of these tests counts: at least one of them is not flaky.
    pub fn counts(&self, tests: &Range<usize>) -> bool {
        tests.clone().any(|test| !self.found.contains_key(&test))
    }

    pub fn first_that_counts<'a>(&self, run: &'a SuiteRun) -> Option<&'a TestFailure> {
        run.failures.iter().find(|failure| self.counts(&failure.tests))
    }

    /// How often a failure must repeat. In a suite with flaky tests, one of them can well fail twice by chance.
    pub fn repeats(&self) -> usize {
        if self.seen_before || !self.found.is_empty() { 2 } else { 1 }
    }

    pub fn indexes(&self) -> impl Iterator<Item = usize> {
        self.found.keys().copied()
    }

    pub fn list(&self, stable: &[Test]) -> Vec<FlakyTest> {
        let describe = |(&test, (check, message)): (&usize, &(FlakyReason, String))| FlakyTest {
            test: stable[test].clone(),
            check: *check,
            message: message.clone(),
        };
        self.found.iter().map(describe).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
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
        let (mut flaky, both) = (FlakyTests::default(), run(4, &[failure(1, true), failure(2, true)]));
        assert_eq!((flaky.first_that_counts(&both).unwrap().tests.start, flaky.repeats()), (1, 1));
        flaky.note(&(1..2), FlakyReason::NotRepeated, "");
        assert_eq!((flaky.first_that_counts(&both).unwrap().tests.start, flaky.repeats()), (2, 2));
        assert!(flaky.counts(&(0..2)), "a fixture's failure counts while any of its tests does");
    }
}
