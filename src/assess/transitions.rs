//! The task `reveal`: finds how each test fares on the buggy version and on the fixed one.
//!
//! A tool has seen the buggy version's code here, so a test could fail on just that code. The placebo of the buggy
//! version shows that.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::fault::search_fault;
use super::outcome::{FailingTest, FailureKind, FlakyReason, FlakyTest, Test};
use super::phases::AssessedSuite;
use super::run::{RunWatch, TestTimes};
use super::runner::{CodeVersion, SuiteRunner};
use super::stability::{RUNS, broken_in};
use super::task_outcome::{TestTransition, Transition, Transitions};
use crate::util::progress;

/// Of one test, in some runs on one version.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Passes,
    Fails,
    Varies,
    /// It has one result on the buggy version, and the other on the placebo of that.
    FollowsCode,
}

impl AssessedSuite<'_> {
    /// `changed` has the lines of the fixed source that the fix has changed or added.
    pub fn add_transitions(&mut self, changed: &BTreeSet<u32>) -> Result<()> {
        self.add_phase("transitions", |suite| {
            progress::status("running the tests on the buggy version");
            let mut found = suite.transitions_of_stable()?;
            found.extend(suite.transitions_of_broken()?);
            let details = &mut suite.assessment.details;
            let is_changed = |first: u32, last: Option<u32>| changed.range(first..=last.unwrap_or(first)).count() > 0;
            let lines = || details.lines.iter().filter(|it| is_changed(it.line, it.last_line));
            let describe = |(Test { class, method }, transition)| TestTransition { class, method, transition };
            details.transitions = Some(Transitions {
                tests: found.into_iter().map(describe).collect(),
                changed_lines: lines().map(|it| it.line).collect(),
                changed_lines_covered: lines().filter(|it| it.covered).map(|it| it.line).collect(),
            });
            Ok(())
        })
    }

    /// Also brings the lists of the details in line with them.
    fn transitions_of_stable(&mut self) -> Result<BTreeMap<Test, Transition>> {
        let fates = self.fates_on_buggy_version(&self.stable, |_, fate| fate == Fate::Fails)?;
        self.search_past_stopping_tests(&fates)?;
        let details = &mut self.assessment.details;
        let names = |tests: &[FailingTest]| BTreeSet::from_iter(tests.iter().map(|it| it.test.clone()));
        let (revealing, code_bound) =
            (details.revealing.get_or_insert_default(), details.code_bound.get_or_insert_default());
        let (is_revealing, is_code_bound) = (names(revealing), names(code_bound));
        let is_flaky = BTreeSet::from_iter(details.flaky.iter().map(|it| it.test.clone()));
        let mut found = BTreeMap::new();
        for (test, fate) in fates {
            let transition = match fate {
                _ if is_flaky.contains(&test) => Transition::Flaky,
                Fate::Passes => Transition::PassToPass,
                _ if is_code_bound.contains(&test) => Transition::CodeBound,
                Fate::Varies => {
                    let message = "it both passes and fails on the buggy version".into();
                    details.flaky.push(FlakyTest { test: test.clone(), check: FlakyReason::NotRepeated, message });
                    Transition::Flaky
                }
                Fate::FollowsCode => {
                    let message = "it fails on the buggy version, and passes on the placebo of that".into();
                    code_bound.push(FailingTest { test: test.clone(), why: FailureKind::Failed, message });
                    Transition::CodeBound
                }
                Fate::Fails if is_revealing.contains(&test) => Transition::FailToPass,
                // The search leaves a failure out only if its test has met a missing member, or needs one that has.
                Fate::Fails => Transition::Unlinked,
            };
            found.insert(test, transition);
        }
        revealing.retain(|it| found.get(&it.test) == Some(&Transition::FailToPass));
        Ok(found)
    }

    /// The search for the fault ends at a test that stalls or ends the process. Here the later ones are wanted too.
    fn search_past_stopping_tests(&mut self, fates: &BTreeMap<Test, Fate>) -> Result<()> {
        let mut rest = self.stable.clone();
        loop {
            let details = &self.assessment.details;
            let judged = || details.revealing.iter().flatten().chain(&details.unlinked);
            let stopping: BTreeSet<&Test> =
                judged().filter(|it| it.why != FailureKind::Failed).map(|it| &it.test).collect();
            let (judged, before): (BTreeSet<Test>, _) = (judged().map(|it| it.test.clone()).collect(), rest.len());
            rest.retain(|test| !stopping.contains(test));
            if rest.len() == before || rest.iter().all(|test| fates[test] != Fate::Fails || judged.contains(test)) {
                return Ok(());
            }
            let mut part = self.part(&rest);
            let (found, mut flaky) = (search_fault(&mut part)?, part.discounted.flaky(&rest));
            let details = &mut self.assessment.details;
            flaky.retain(|new| details.flaky.iter().all(|known| known.test != new.test));
            details.flaky.extend(flaky);
            let is_new = |it: &FailingTest| !judged.contains(&it.test);
            details.revealing.get_or_insert_default().extend(found.revealing.into_values().filter(is_new));
            details.unlinked.extend(found.unlinked.into_values().filter(is_new));
        }
    }

    /// Those that always fail on the fixed version run among the stable tests, as they did for their author.
    fn transitions_of_broken(&self) -> Result<BTreeMap<Test, Transition>> {
        let broken = &self.assessment.details.broken;
        let failing = broken.iter().filter(|it| it.always && it.why != FailureKind::SuiteTooSlow);
        let failing: BTreeSet<&Test> = failing.map(|it| &it.test).collect();
        let mut tests: Vec<Test> = self.stable.iter().chain(failing.iter().copied()).cloned().collect();
        tests.sort();
        let tests = if failing.is_empty() { &[] } else { &tests[..] };
        let fates = self.fates_on_buggy_version(tests, |test, fate| fate == Fate::Passes && failing.contains(test))?;
        let transition = |test: &Test, always| match fates.get(test) {
            Some(Fate::Passes) => Transition::PassToFail,
            Some(Fate::FollowsCode) => Transition::CodeBound,
            Some(Fate::Varies) => Transition::Flaky,
            _ if always => Transition::FailToFail,
            _ => Transition::Flaky,
        };
        Ok(broken.iter().map(|it| (it.test.clone(), transition(&it.test, it.always))).collect())
    }

    /// In five runs. A test whose fate there `tells` the versions apart must have the same on the placebo.
    fn fates_on_buggy_version(
        &self,
        tests: &[Test],
        tells: impl Fn(&Test, Fate) -> bool,
    ) -> Result<BTreeMap<Test, Fate>> {
        let mut runs =
            Repeats { runner: &*self.driver, tests, times: self.part(tests).times, stalled: BTreeSet::new() };
        let mut fates = runs.once(CodeVersion::Buggy)?;
        for _ in 1..RUNS {
            let again = runs.once(CodeVersion::Buggy)?;
            fates.iter_mut().zip(again).filter(|(fate, now)| *fate != now).for_each(|(fate, _)| *fate = Fate::Varies);
        }
        let mut suspects: Vec<usize> = (0..tests.len()).filter(|&test| tells(&tests[test], fates[test])).collect();
        let on_buggy = fates.clone();
        for verdict in [Fate::Varies, Fate::FollowsCode] {
            if !suspects.is_empty() {
                let on_placebo = runs.once(CodeVersion::BuggyPlacebo)?;
                suspects.retain(|&test| on_placebo[test] != on_buggy[test]);
                suspects.iter().for_each(|&test| fates[test] = verdict);
            }
        }
        Ok(tests.iter().cloned().zip(fates).collect())
    }
}

struct Repeats<'a> {
    runner: &'a dyn SuiteRunner,
    tests: &'a [Test],
    times: TestTimes,
    /// A time-out is not waited for twice: running far longer than usual repeats it.
    stalled: BTreeSet<usize>,
}

impl Repeats<'_> {
    /// After a test that has ended or stalled the process, the others get a new one.
    fn once(&mut self, version: CodeVersion) -> Result<Vec<Fate>> {
        let (mut fates, limit) = (vec![Fate::Passes; self.tests.len()], self.runner.limits().test.duration());
        let mut rest: Vec<usize> = (0..self.tests.len()).collect();
        while !rest.is_empty() {
            let time_limit = |running: Option<usize>| match running.map(|test| rest[test]) {
                Some(test) if self.stalled.contains(&test) => self.times.allowance(Some(test), limit),
                _ => limit,
            };
            let tests: Vec<Test> = rest.iter().map(|&test| self.tests[test].clone()).collect();
            let run = self.runner.run(version, &tests, RunWatch { time_limit: &time_limit, enough: &|_| false })?;
            let failed = broken_in(&run);
            for (&test, (why, _)) in &failed {
                fates[rest[test]] = Fate::Fails;
                self.stalled.extend((*why == FailureKind::TimedOut).then_some(rest[test]));
            }
            let is_left = |test: &usize| !run.complete && !run.finished.contains(test) && !failed.contains_key(test);
            rest = (0..rest.len()).filter(is_left).map(|test| rest[test]).collect();
        }
        Ok(fates)
    }
}
