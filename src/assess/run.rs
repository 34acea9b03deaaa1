//! What happened in one run of a suite. A test is known by its index in the list that was run.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::Duration;

use super::outcome::{FailureKind, Test};

#[derive(Clone, Debug)]
pub struct TestFailure {
    /// One test, or all tests of a class whose fixture failed.
    pub tests: Range<usize>,
    pub why: FailureKind,
    pub message: String,
    /// Whether the test met a class or member that does not exist.
    pub met_missing: bool,
    /// In a copy of a process: whether the test may have run out of stack, memory or its own time-out.
    pub exhausted: bool,
    /// Whether the change (the mutant or the fault) had been executed before the failure.
    pub used: bool,
    /// [`SuiteRun::starts`] at the time of the failure.
    pub starts: usize,
}

impl TestFailure {
    pub fn concerns(&self, tests: &Range<usize>) -> bool {
        self.tests.start < tests.end && tests.start < self.tests.end
    }
}

#[derive(Clone, Default)]
pub struct SuiteRun {
    /// In the order in which they happened.
    pub failures: Vec<TestFailure>,
    /// Tests that their runner left out without reporting anything.
    pub not_run: Vec<usize>,
    /// Tests that ran to their end, whether or not they passed.
    pub finished: BTreeSet<usize>,
    /// Those of them that skipped themselves, in every row.
    pub skipped: BTreeSet<usize>,
    /// How many tests have started. Each row of a parameterised test counts.
    pub starts: usize,
    /// Whether it came to the end of the suite.
    pub complete: bool,
    /// Whether the mutated instruction, or a changed class, has been used.
    pub used: bool,
    /// The tests that met a missing member and caught the error, each with [`Self::starts`] at that time.
    pub caught_missing: Vec<(Range<usize>, usize)>,
    pub times: TestTimes,
    /// Of all its tests.
    pub time: Duration,
}

impl SuiteRun {
    /// The first failure of each test that has one.
    pub fn failed(&self) -> BTreeMap<usize, &TestFailure> {
        self.failures.iter().rev().flat_map(|failure| failure.tests.clone().map(move |test| (test, failure))).collect()
    }

    pub fn has_passed(&self) -> bool {
        self.complete && self.failures.is_empty() && self.not_run.is_empty()
    }

    /// The failure of a test that ended the process or timed out.
    pub fn cut_short_by(&self) -> Option<&TestFailure> {
        self.failures.last().filter(|last| last.why != FailureKind::Failed)
    }

    pub fn failure_of(&self, tests: &Range<usize>) -> Option<&TestFailure> {
        self.failures.iter().find(|failure| failure.concerns(tests))
    }

    /// Whether this run has gone beyond the place where another run had this failure.
    pub fn is_past(&self, other: &TestFailure) -> bool {
        self.complete || self.starts > other.starts && self.finished.range(other.tests.clone()).next().is_some()
    }

    /// Whether this run has shown if the tests of another run's failure fail here too.
    pub fn settles(&self, other: &TestFailure) -> bool {
        self.is_past(other) || self.failure_of(&other.tests).is_some()
    }

    /// Adds what a further process has run. Its test 0 is this run's test `first`.
    pub fn append(&mut self, later: Self, first: usize) {
        let (starts, shift) = (self.starts, |tests: Range<usize>| tests.start + first..tests.end + first);
        let failures = later.failures.into_iter();
        self.failures.extend(failures.map(|it| TestFailure {
            tests: shift(it.tests.clone()),
            starts: starts + it.starts,
            ..it
        }));
        self.caught_missing.extend(later.caught_missing.into_iter().map(|(tests, at)| (shift(tests), starts + at)));
        self.not_run.extend(later.not_run.iter().map(|test| test + first));
        self.finished.extend(later.finished.iter().map(|test| test + first));
        self.skipped.extend(later.skipped.iter().map(|test| test + first));
        later.times.0.into_iter().for_each(|(test, time)| self.times.note(test.map(|test| test + first), time));
        self.starts += later.starts;
        self.time += later.time;
        self.used |= later.used;
    }

    /// For a run of a part of a suite: gives each test its index in the whole, which `kept` has.
    pub fn renumbered(mut self, kept: &[usize]) -> Self {
        for tests in
            self.failures.iter_mut().map(|it| &mut it.tests).chain(self.caught_missing.iter_mut().map(|it| &mut it.0))
        {
            *tests = renumber(tests, kept);
        }
        self.finished = self.finished.iter().map(|&test| kept[test]).collect();
        self
    }
}

/// See [`SuiteRun::renumbered`].
pub fn renumber(tests: &Range<usize>, kept: &[usize]) -> Range<usize> {
    kept[tests.start]..kept[tests.end - 1] + 1
}

/// How long each test took. `None` stands for the longest stretch between tests.
#[derive(Clone, Default)]
pub struct TestTimes(BTreeMap<Option<usize>, Duration>);

impl TestTimes {
    /// For work that another test did in the run that was timed, such as loading classes.
    pub const SPARE: Duration = Duration::from_millis(500);

    /// Far longer than the test took here, but at most `limit`. Exceeding it is never a verdict by itself.
    pub fn allowance(&self, test: Option<usize>, limit: Duration) -> Duration {
        self.allowance_with(Self::SPARE, test, limit)
    }

    pub fn allowance_with(&self, spare: Duration, test: Option<usize>, limit: Duration) -> Duration {
        (spare + 10 * self.0.get(&test).copied().unwrap_or_default()).min(limit)
    }

    /// For the suite that has only the tests with these indexes.
    pub fn of_part(&self, kept: &[usize]) -> Self {
        let places = kept.iter().enumerate().map(|(index, &test)| (Some(index), Some(test))).chain([(None, None)]);
        Self(places.filter_map(|(now, before)| Some((now, *self.0.get(&before)?))).collect())
    }

    pub fn note(&mut self, test: Option<usize>, time: Duration) {
        let longest = self.0.entry(test).or_default();
        *longest = time.max(*longest);
    }
}

/// When to stop a run before its end.
#[derive(Clone, Copy)]
pub struct RunWatch<'a> {
    /// How long a test, or with `None` a fixture, may take.
    pub time_limit: &'a dyn Fn(Option<usize>) -> Duration,
    /// Whether the run has shown all that is needed.
    pub enough: &'a dyn Fn(&SuiteRun) -> bool,
}

/// The tests for whose index `dropped` is false.
pub fn tests_without(tests: &[Test], dropped: impl Fn(usize) -> bool) -> Vec<Test> {
    tests.iter().enumerate().filter(|(index, _)| !dropped(*index)).map(|(_, test)| test.clone()).collect()
}

/// The tests of each class, from a sorted list.
pub fn tests_by_class(tests: &[Test]) -> impl Iterator<Item = &[Test]> {
    tests.chunk_by(|a, b| a.class == b.class)
}

#[test]
fn a_run_is_past_a_failure_once_that_test_has_ended_and_a_later_one_has_started() {
    let failure = TestFailure {
        tests: 1..2,
        why: FailureKind::Failed,
        message: String::new(),
        met_missing: false,
        exhausted: false,
        used: true,
        starts: 2,
    };
    let is_past = |starts, finished: &[usize], complete| {
        SuiteRun { starts, finished: finished.iter().copied().collect(), complete, ..SuiteRun::default() }
            .is_past(&failure)
    };
    assert!(is_past(3, &[0, 1], false) && is_past(1, &[], true));
    // An earlier row of the same parameterised test has ended, but not the row that failed.
    assert!(!is_past(2, &[0, 1], false));
    // Another test has more rows here, and the one that failed has not run yet.
    assert!(!is_past(3, &[0], false));
}
