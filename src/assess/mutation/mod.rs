//! Gives each mutant its verdict.
//!
//! [`reference`] defines a kill. The default engine first lets the language's [`FastEngine`] judge what it can, and
//! leaves the rest to the reference engine.

mod by_class;
mod finding;
mod in_copies;
mod reference;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::Result;
use tracing::warn;

pub use finding::{FallbackReason, MutantFinding, Runaway};
#[cfg(test)]
pub use in_copies::Walk;
pub use in_copies::{ControlRun, CopyFindings, ProcessCopies, judge_in_copies};
pub use walk::{Copies, CopyableRunner, Uncopyable, Waking, copier_reply};

use super::discounted::DiscountedTests;
use super::outcome::{Engine, JudgedBy, MutantStatus, MutantVerdict, Test};
use super::stable_suite::StableSuite;
use crate::util::progress;
use crate::util::text::escape_line;

/// A language's faster ways to the verdicts of the reference engine.
pub trait FastEngine {
    /// Decides as many of the tracker's open mutants as it can, and says why it cannot decide the others.
    fn judge_quickly(&self, tracker: &mut MutantTracker) -> Result<()>;

    /// Looks for a loop that provably cannot end well, in this test of a new process with the mutant from its start.
    /// That saves waiting for `limits.test`, or for the heap to fill.
    fn prove_runaway(&self, suite: &StableSuite, mutant: usize, test: usize) -> Result<Option<Runaway>>;

    /// Fails with [`Uncopyable`] if the runner cannot be copied.
    fn copies<'a>(&'a self, _tests: &'a [Test], _: &mut DiscountedTests) -> Result<Box<dyn ProcessCopies + 'a>> {
        Err(Uncopyable("the runner cannot be copied".into()).into())
    }

    /// Starts a way to find all killers of a mutant that is quicker than copies, if it has one for these tests.
    fn killer_finder<'a>(&'a self, _tests: &'a [Test]) -> Result<Option<Box<dyn KillerFinder + 'a>>> {
        Ok(None)
    }
}

pub trait KillerFinder {
    /// `None` if it cannot tell.
    fn killers(&mut self, mutant: usize) -> Result<Option<Killers>>;

    /// The tests that read a random number or the clock.
    fn random_tests(&self) -> BTreeSet<usize>;
}

/// The tests that fail with a mutant.
#[derive(Default)]
pub struct Killers {
    pub tests: BTreeSet<usize>,
    /// False if there may be more.
    pub complete: bool,
}

/// The verdicts so far, by the mutant's number.
#[derive(Default)]
pub struct MutantVerdicts(BTreeMap<usize, VerdictWithKillers>);

struct VerdictWithKillers {
    verdict: MutantVerdict,
    killers: Option<Range<usize>>,
}

impl MutantVerdicts {
    /// Judges the mutants that have no verdict, or whose killer has been found flaky, until there are none.
    pub fn judge_all(&mut self, suite: &mut StableSuite, engine: Engine, fast: &dyn FastEngine) -> Result<()> {
        loop {
            self.0.retain(|_, it| it.killers.as_ref().is_none_or(|tests| suite.discounted.counts(tests)));
            let open: BTreeSet<usize> =
                (0..suite.runner.mutant_count()).filter(|mutant| !self.0.contains_key(mutant)).collect();
            if open.is_empty() {
                return Ok(());
            }
            let mut tracker = MutantTracker { suite, verdicts: self, open, fallbacks: BTreeMap::new() };
            if tracker.suite.tests.is_empty() {
                for number in tracker.open() {
                    tracker.decide_unaffected(number, false);
                }
            } else if engine == Engine::Reference {
                tracker.judge_all_by_reference()?;
            } else {
                fast.judge_quickly(&mut tracker)?;
                tracker.fall_back_all("the fast engine cannot try it");
                tracker.judge_fallbacks_by_reference(fast)?;
            }
        }
    }

    /// In the order of the subject's list.
    pub fn into_list(self) -> Vec<MutantVerdict> {
        self.0.into_values().map(|it| it.verdict).collect()
    }
}

/// Keeps track of the mutants while they go from one engine to the next.
pub struct MutantTracker<'a, 'b> {
    pub suite: &'a mut StableSuite<'b>,
    verdicts: &'a mut MutantVerdicts,
    open: BTreeSet<usize>,
    /// The mutants that wait for the reference engine.
    fallbacks: BTreeMap<usize, FallbackReason>,
}

impl MutantTracker<'_, '_> {
    /// The mutants that have neither a verdict nor a fallback.
    pub fn open(&self) -> Vec<usize> {
        self.open.iter().copied().collect()
    }

    pub fn decide(&mut self, number: usize, finding: MutantFinding, way: JudgedBy) {
        self.record(number, finding, way, None);
    }

    /// For a mutant that a passing run has shown to change no value, whether or not a test reaches it.
    pub fn decide_unaffected(&mut self, number: usize, reached: bool) {
        let way = if reached { JudgedBy::Uninfected } else { JudgedBy::Unreached };
        self.decide(number, MutantFinding::Survives { reached }, way);
    }

    /// Judges these open mutants in copies, and decides all others that change no value. If that fails with
    /// [`Uncopyable`], the findings up to then are kept.
    pub fn judge_in<R: CopyableRunner>(&mut self, copies: &mut Copies<R>, mutants: &[usize]) -> Result<()> {
        let mut findings = CopyFindings::new();
        let outcome = judge_in_copies(self.suite, copies, mutants, &mut findings);
        for number in self.open() {
            let reached = copies.runner.reaches(number);
            match findings.remove(&number) {
                Some(Ok(MutantFinding::Survives { .. })) => {
                    self.decide(number, MutantFinding::Survives { reached }, JudgedBy::Copy)
                }
                Some(Ok(kill)) => self.decide(number, kill, JudgedBy::Copy),
                Some(Err(fallback)) => self.fall_back(number, fallback),
                None if !copies.infects(number) => self.decide_unaffected(number, reached),
                None => {}
            }
        }
        outcome
    }

    /// Leaves a mutant to the reference engine.
    pub fn fall_back(&mut self, number: usize, fallback: FallbackReason) {
        self.open.remove(&number);
        self.fallbacks.insert(number, fallback);
    }

    /// Leaves all open mutants to the reference engine, for a reason that lies in the suite.
    pub fn fall_back_all(&mut self, reason: &str) {
        for number in self.open() {
            self.fall_back(number, FallbackReason::of_suite(reason));
        }
    }

    fn judge_all_by_reference(&mut self) -> Result<()> {
        let (open, observed) = (self.open(), self.suite.runner.reached_mutants(self.suite.tests)?);
        for (done, &number) in open.iter().enumerate() {
            self.show_progress(done, open.len());
            let mut finding = reference::judge(self.suite, number, None)?;
            if let MutantFinding::Survives { reached } = &mut finding {
                *reached = observed.includes(number, *reached);
            }
            self.decide(number, finding, JudgedBy::NewProcess);
        }
        Ok(())
    }

    fn judge_fallbacks_by_reference(&mut self, fast: &dyn FastEngine) -> Result<()> {
        self.warn_of_slow_way();
        let fallbacks = std::mem::take(&mut self.fallbacks);
        let is_slow_way = fallbacks.values().any(|fallback| fallback.is_caused_by_suite);
        let observed = is_slow_way.then(|| self.suite.runner.reached_mutants(self.suite.tests)).transpose()?;
        for (done, (&number, fallback)) in fallbacks.iter().enumerate() {
            self.show_progress(done, fallbacks.len());
            let suspect = fallback.seen_failing.as_ref().filter(|tests| self.suite.discounted.counts(tests));
            let looping = suspect.filter(|tests| fallback.may_be_endless && tests.len() == 1);
            let proof = looping.map(|test| fast.prove_runaway(self.suite, number, test.start)).transpose()?;
            let mut finding = match looping.zip(proof.flatten()) {
                Some((test, how)) => MutantFinding::Killed { by: test.clone(), timed_out: how == Runaway::Endless },
                // In a suite with flaky tests, the fast engine's failure is not enough as the repeat.
                None => reference::judge(self.suite, number, suspect.filter(|_| self.suite.discounted.repeats() == 1))?,
            };
            if let MutantFinding::Survives { reached } = &mut finding {
                *reached |= fallback.seen_failing.is_some();
                *reached = observed.as_ref().map_or(*reached, |observed| observed.includes(number, *reached));
            }
            self.record(number, finding, JudgedBy::NewProcess, Some(fallback.reason.clone()));
        }
        Ok(())
    }

    fn show_progress(&self, done: usize, total: usize) {
        progress::status(&format!("trying mutants in new {}s: {done} of {total}", self.suite.runner.process_name()));
    }

    fn warn_of_slow_way(&self) {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for fallback in self.fallbacks.values().filter(|fallback| fallback.is_caused_by_suite) {
            *counts.entry(&fallback.reason).or_default() += 1;
        }
        let (suite, process) = (self.suite.runner.label(), self.suite.runner.process_name());
        for (reason, count) in counts {
            warn!(
                "{suite}: {count} mutant(s) take the slow way, a new {process} each, because {}",
                escape_line(reason)
            );
        }
    }

    fn record(&mut self, number: usize, finding: MutantFinding, way: JudgedBy, because: Option<String>) {
        let (status, killers) = match finding {
            MutantFinding::Survives { reached: true } => (MutantStatus::Survived, None),
            MutantFinding::Survives { reached: false } => (MutantStatus::NotCovered, None),
            MutantFinding::Killed { by, timed_out: true } => (MutantStatus::TimedOut, Some(by)),
            MutantFinding::Killed { by, timed_out: false } => (MutantStatus::Killed, Some(by)),
        };
        let killer = killers.as_ref().map(|tests| self.suite.name(tests));
        self.open.remove(&number);
        self.verdicts
            .0
            .insert(number, VerdictWithKillers { verdict: MutantVerdict { status, killer, way, because }, killers });
    }
}
