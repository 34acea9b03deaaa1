//! What runs in copies of a process decide.

use std::collections::BTreeMap;

use anyhow::Result;

use super::fake::Act::*;
use super::fake::{Act, Call, Fake};
use crate::assess::CodeVersion::{Fixed, Mutant};
use crate::assess::mutation::{ControlRun, CopyFindings, Walk, judge_in_copies};
use crate::assess::{DiscountedTests, MutantFinding, ProcessCopies, RunWatch, StableSuite, SuiteRun, SuiteRunner};

/// Each copy is a whole run of the fake language.
struct FakeCopies<'a> {
    fake: &'a Fake,
    /// Whether each failure looks as if the stack or the memory had run out.
    exhausting: bool,
    /// What the tests do in copies from a later checkpoint than the start.
    later: Option<&'a Fake>,
}

/// This mutant changes no value.
const HARMLESS: usize = 9;

impl ProcessCopies for FakeCopies<'_> {
    fn infects(&self, mutant: usize) -> bool {
        mutant != HARMLESS
    }

    fn walk(
        &mut self,
        mutants: &[usize],
        enough: &dyn Fn(usize, &SuiteRun) -> bool,
        discounted: &DiscountedTests,
        _: ControlRun,
    ) -> Result<Walk> {
        let run = |version, enough: &dyn Fn(&SuiteRun) -> bool| {
            self.later.unwrap_or(self.fake).run(
                version,
                &self.fake.tests,
                RunWatch { time_limit: &|_| self.fake.limits.test.duration(), enough },
            )
        };
        let mut runs = BTreeMap::new();
        for &mutant in mutants {
            let mut copy = run(Mutant(mutant), &|run| enough(mutant, run))?;
            for failure in &mut copy.failures {
                failure.exhausted = self.exhausting;
            }
            runs.insert(mutant, copy);
        }
        Ok(Walk { runs, control: run(Fixed, &|run| discounted.first_that_counts(run).is_some())? })
    }

    fn start_earlier(&mut self, _: &[usize]) {
        self.later = None;
    }
}

/// Judges mutant 0 and the harmless one. Also returns the flaky tests.
fn judge(fake: &Fake, exhausting: bool) -> (CopyFindings, Vec<usize>) {
    judge_with(FakeCopies { fake, exhausting, later: None })
}

fn judge_with(mut copies: FakeCopies) -> (CopyFindings, Vec<usize>) {
    let fake = copies.fake;
    let mut suite =
        StableSuite { runner: fake, tests: &fake.tests, times: Default::default(), discounted: Default::default() };
    let mut findings = CopyFindings::new();
    judge_in_copies(&mut suite, &mut copies, &[0, HARMLESS], &mut findings).unwrap();
    assert_eq!(findings.keys().collect::<Vec<_>>(), [&0]);
    (findings, suite.discounted.indexes().collect())
}

fn a2_fails(it: &Call) -> Act {
    if it.test == "a2" && it.version != Fixed { Fail } else { Pass }
}

#[test]
fn a_failure_kills_when_it_repeats_in_a_second_walk() {
    let fake = Fake::new("a1 a2", a2_fails);
    assert_eq!(judge(&fake, false).0[&0], Ok(MutantFinding::Killed { by: 1..2, timed_out: false }));
    assert_eq!(fake.runs.of(Mutant(0)).len(), 2);
}

#[test]
fn a_failure_that_does_not_repeat_makes_its_test_flaky() {
    let (findings, flaky) = judge(&Fake::new("a1 a2", |it| if it.nth == 0 { a2_fails(it) } else { Pass }), false);
    assert_eq!((&findings[&0], flaky), (&Ok(MutantFinding::Survives { reached: true }), vec![1]));
}

#[test]
fn running_out_of_time_or_stack_in_a_copy_is_left_to_the_reference_engine() {
    let fallback = |fake, exhausting| {
        let fallback = judge(&fake, exhausting).0.remove(&0).unwrap().unwrap_err();
        (fallback.may_be_endless, fallback.seen_failing, fallback.is_caused_by_suite)
    };
    assert_eq!(fallback(Fake::new("a1 a2", a2_fails), true), (false, Some(1..2), false));
    assert_eq!(
        fallback(Fake::new("a1", |it| if it.version == Fixed { Pass } else { Hang }), false),
        (true, Some(0..1), false)
    );
    assert_eq!(
        fallback(Fake::new("a1", |it| if it.version == Fixed { Fail } else { Hang }), false),
        (true, None, false)
    );
}

#[test]
fn a_control_run_that_keeps_failing_leaves_the_mutant_to_the_reference_engine() {
    let fake = Fake::new("a1 a2", |it| if it.test == "a1" && it.version == Fixed { Fail } else { a2_fails(it) });
    let fallback = judge(&fake, false).0.remove(&0).unwrap().unwrap_err();
    assert_eq!(
        (fallback.reason.as_str(), fallback.is_caused_by_suite),
        ("a#a1 fails in a copy of the process: wrong", true)
    );
    assert_eq!(fake.runs.of(Fixed).len(), 3);
}

#[test]
fn a_survival_counts_only_where_the_control_passes() {
    let (fake, expired) =
        (Fake::new("a1 a2", a2_fails), Fake::new("a1 a2", |it| if it.version == Fixed { Fail } else { Pass }));
    let (findings, flaky) = judge_with(FakeCopies { fake: &fake, exhausting: false, later: Some(&expired) });
    assert_eq!((&findings[&0], flaky), (&Ok(MutantFinding::Killed { by: 1..2, timed_out: false }), vec![]));
    assert!(judge(&expired, false).0[&0].as_ref().is_err_and(|fallback| fallback.is_caused_by_suite));
}
