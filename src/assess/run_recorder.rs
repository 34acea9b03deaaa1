//! Builds a [`SuiteRun`] from what a test runner reports, and decides which test is to blame when a run is cut short.

use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::outcome::{FailureKind, Test};
use super::run::{SuiteRun, TestFailure, tests_by_class};

/// Where in the suite a runner is.
#[derive(Clone, Default)]
struct SuitePosition {
    /// The tests of the current class.
    class: Option<Range<usize>>,
    /// How many tests and rows of that class have started.
    started: usize,
    /// The test that started last.
    last: Option<usize>,
    last_is_running: bool,
    last_is_skipped: bool,
}

pub struct SuiteRunRecorder {
    pub run: SuiteRun,
    /// The tests of each class.
    classes: Rc<[Range<usize>]>,
    test_count: usize,
    position: SuitePosition,
}

impl SuiteRunRecorder {
    pub fn new(tests: &[Test]) -> Self {
        let mut classes: Vec<Range<usize>> = Vec::new();
        for class in tests_by_class(tests) {
            let first = classes.last().map_or(0, |previous| previous.end);
            classes.push(first..first + class.len());
        }
        Self {
            run: SuiteRun::default(),
            classes: classes.into(),
            test_count: tests.len(),
            position: Default::default(),
        }
    }

    /// For a copy of the process as it is now. It records only the rest of the run.
    pub fn for_copy(&self) -> Self {
        let run = SuiteRun { starts: self.run.starts, time: self.run.time, ..SuiteRun::default() };
        Self { run, classes: self.classes.clone(), test_count: self.test_count, position: self.position.clone() }
    }

    pub fn running_test(&self) -> Option<usize> {
        self.position.last.filter(|_| self.position.last_is_running)
    }

    /// The test that started last, or before any, all tests of the class.
    pub fn current_tests(&self) -> Range<usize> {
        self.test_or_class(self.position.last)
    }

    /// Adds time that the running test, or else a fixture, has taken.
    pub fn spend(&mut self, time: Duration) {
        self.run.times.note(self.running_test(), time);
        self.run.time += time;
    }

    pub fn start_class(&mut self, index: usize) {
        self.position = SuitePosition { class: self.classes.get(index).cloned(), ..SuitePosition::default() };
    }

    /// Also finishes the test before it.
    pub fn start_test(&mut self, test: usize) -> Result<()> {
        self.check(test)?;
        self.finish_test();
        self.position.started += 1;
        (self.position.last, self.position.last_is_running) = (Some(test), true);
        self.position.last_is_skipped = false;
        self.run.starts += 1;
        Ok(())
    }

    pub fn finish_test(&mut self) {
        if let Some(test) = self.running_test() {
            let is_first_row = self.run.finished.insert(test);
            if !self.position.last_is_skipped {
                self.run.skipped.remove(&test);
            } else if is_first_row {
                self.run.skipped.insert(test);
            }
        }
        self.position.last_is_running = false;
    }

    pub fn skip_test(&mut self) {
        self.position.last_is_skipped = true;
    }

    /// `None` stands for the class's fixture. A test that fails in the same way twice in a row is recorded once.
    pub fn fail(&mut self, test: Option<usize>, message: String, met_missing: bool, exhausted: bool) -> Result<()> {
        test.map_or(Ok(()), |test| self.check(test))?;
        let tests = self.test_or_class(test);
        if self.run.failures.last().is_none_or(|last| (&last.tests, last.met_missing) != (&tests, met_missing)) {
            let failure = self.failure(tests, FailureKind::Failed, message);
            self.run.failures.push(TestFailure { met_missing, exhausted, ..failure });
        }
        Ok(())
    }

    pub fn leave_out(&mut self, test: usize) -> Result<()> {
        self.check(test)?;
        self.run.not_run.push(test);
        Ok(())
    }

    pub fn catch_missing(&mut self) {
        self.run.caught_missing.push((self.current_tests(), self.run.starts));
    }

    /// The process has ended or stalled. That is the failure of the running test, or else of the class's fixture.
    pub fn cut_short(&mut self, why: FailureKind, message: String) {
        let SuitePosition { started, last, last_is_running, .. } = self.position;
        // Between two tests no fixture runs, so whatever ends the process there was left behind by the earlier test.
        let is_between_tests = started < self.test_or_class(None).len();
        let tests = self.test_or_class(last.filter(|_| last_is_running || is_between_tests));
        self.run.failures.push(self.failure(tests, why, message));
    }

    fn check(&self, test: usize) -> Result<()> {
        ensure!(test < self.test_count, "the runner spoke of a test that is not in the suite");
        Ok(())
    }

    fn test_or_class(&self, test: Option<usize>) -> Range<usize> {
        test.map(|test| test..test + 1).or(self.position.class.clone()).unwrap_or(0..self.test_count)
    }

    fn failure(&self, tests: Range<usize>, why: FailureKind, message: String) -> TestFailure {
        TestFailure {
            tests,
            why,
            message,
            met_missing: false,
            exhausted: false,
            used: self.run.used,
            starts: self.run.starts,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In the second class, whose tests are 1 and 2.
    fn recorder() -> SuiteRunRecorder {
        let tests = [("A", "a"), ("B", "a"), ("B", "b")]
            .map(|(class, method)| Test { class: class.into(), method: method.into() });
        let mut recorder = SuiteRunRecorder::new(&tests);
        recorder.start_class(1);
        recorder
    }

    /// The tests that are blamed if the process ends after these have started.
    fn blamed(started: &[usize], last_has_finished: bool) -> Range<usize> {
        let mut recorder = recorder();
        for &test in started {
            recorder.start_test(test).unwrap();
        }
        if last_has_finished {
            recorder.finish_test();
        }
        recorder.cut_short(FailureKind::EndedProcess, String::new());
        recorder.run.cut_short_by().unwrap().tests.clone()
    }

    #[test]
    fn the_end_of_the_process_is_blamed_on_a_test_unless_a_fixture_was_running() {
        assert_eq!([blamed(&[1], false), blamed(&[1], true), blamed(&[1, 2], false)], [1..2, 1..2, 2..3]);
        assert_eq!([blamed(&[], false), blamed(&[1, 2], true)], [1..3, 1..3]);
    }

    #[test]
    fn rows_that_fail_alike_are_one_failure() {
        let mut recorder = recorder();
        for (test, met_missing) in [(Some(1), false), (Some(1), false), (Some(1), true), (None, true)] {
            recorder.fail(test, String::new(), met_missing, met_missing).unwrap();
        }
        let failures: Vec<_> =
            recorder.run.failures.iter().map(|it| (it.tests.clone(), it.met_missing, it.exhausted)).collect();
        assert_eq!(failures, [(1..2, false, false), (1..2, true, true), (1..3, true, true)]);
    }

    #[test]
    fn a_test_is_skipped_only_if_all_its_rows_are() {
        let mut recorder = recorder();
        for (test, is_skipped) in [(0, true), (1, true), (2, false), (0, true), (1, false), (2, true)] {
            recorder.start_test(test).unwrap();
            is_skipped.then(|| recorder.skip_test());
        }
        recorder.finish_test();
        assert_eq!((recorder.run.skipped, recorder.run.starts), ([0].into(), 6));
    }

    #[test]
    fn a_copy_goes_on_from_its_originals_place_and_time() {
        let mut original = recorder();
        original.start_test(1).unwrap();
        original.spend(Duration::from_secs(3));
        original.fail(Some(1), String::new(), false, false).unwrap();
        let copy = original.for_copy();
        assert_eq!((copy.running_test(), copy.run.starts, copy.run.time.as_secs()), (Some(1), 1, 3));
        assert!(copy.position.class.is_some() && copy.run.failures.is_empty());
        assert!(SuiteRunRecorder::new(&[]).position.class.is_none());
    }

    #[test]
    fn a_test_outside_the_suite_is_the_runners_error() {
        assert!(recorder().start_test(3).is_err() && recorder().leave_out(3).is_err());
        assert!(recorder().fail(Some(3), String::new(), false, false).is_err());
    }
}
