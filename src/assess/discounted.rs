//! The stable tests whose failures count for no mutant and no fault: the flaky ones, and the code-bound ones.

use std::collections::BTreeMap;
use std::ops::Range;

use super::outcome::{FlakyReason, FlakyTest, Test};
use super::run::{SuiteRun, TestFailure};

#[derive(Clone)]
enum Discount {
    /// Found so after the five runs, with this message.
    Flaky(FlakyReason, String),
    CodeBound,
}

#[derive(Default)]
pub struct DiscountedTests {
    found: BTreeMap<usize, Discount>,
    /// Whether a test of this suite has been seen to both pass and fail, in the five runs or since.
    has_flaky_test: bool,
}

impl DiscountedTests {
    pub fn new(has_flaky_test: bool) -> Self {
        Self { has_flaky_test, ..Self::default() }
    }

    pub fn note_flaky(&mut self, tests: &Range<usize>, check: FlakyReason, message: &str) {
        self.has_flaky_test = true;
        for test in tests.clone() {
            self.found.entry(test).or_insert_with(|| Discount::Flaky(check, message.to_owned()));
        }
    }

    pub fn note_code_bound(&mut self, test: usize) {
        self.found.insert(test, Discount::CodeBound);
    }

    /// Whether a failure of these tests counts: at least one of them is not discounted.
    pub fn counts(&self, tests: &Range<usize>) -> bool {
        tests.clone().any(|test| !self.found.contains_key(&test))
    }

    pub fn first_that_counts<'a>(&self, run: &'a SuiteRun) -> Option<&'a TestFailure> {
        run.failures.iter().find(|failure| self.counts(&failure.tests))
    }

    /// How often a failure must repeat. In a suite with flaky tests, one of them can well fail twice by chance.
    pub fn repeats(&self) -> usize {
        if self.has_flaky_test { 2 } else { 1 }
    }

    pub fn indexes(&self) -> impl Iterator<Item = usize> {
        self.found.keys().copied()
    }

    pub fn code_bound(&self) -> impl Iterator<Item = usize> {
        self.found.iter().filter(|(_, discount)| matches!(discount, Discount::CodeBound)).map(|(&test, _)| test)
    }

    pub fn flaky(&self, tests: &[Test]) -> Vec<FlakyTest> {
        let describe = |(&test, discount): (&usize, &Discount)| match discount.clone() {
            Discount::Flaky(check, message) => Some(FlakyTest { test: tests[test].clone(), check, message }),
            Discount::CodeBound => None,
        };
        self.found.iter().filter_map(describe).collect()
    }

    /// Takes in what was found for a part of the suite, whose test 0 is the test `first` here.
    pub fn add_part(&mut self, part: Self, first: usize) {
        self.found.extend(part.found.into_iter().map(|(test, discount)| (test + first, discount)));
        self.has_flaky_test |= part.has_flaky_test;
    }

    /// For the suite that has only the tests with these indexes.
    pub fn of_part(&self, kept: &[usize]) -> Self {
        let found = kept.iter().enumerate().filter_map(|(index, test)| Some((index, self.found.get(test)?.clone())));
        Self { found: found.collect(), has_flaky_test: self.has_flaky_test }
    }
}
