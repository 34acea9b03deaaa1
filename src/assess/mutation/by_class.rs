//! Judges mutants in copies where each test class has a process of its own.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::Result;

use super::MutantTracker;
use super::finding::{FallbackReason, MutantFinding};
use super::in_copies::{CopyFindings, judge_in_copies};
use super::walk::{Copies, CopyableRunner};
use crate::assess::outcome::{JudgedBy, Test};
use crate::assess::run::tests_by_class;
use crate::assess::stable_suite::StableSuite;

impl<'b> MutantTracker<'_, 'b> {
    /// Like [`Self::judge_in`], with a runner for each class. A mutant goes on to the next class until one kills it.
    pub fn judge_by_class<R: CopyableRunner>(
        &mut self,
        runner: impl Fn(&'b [Test]) -> R,
        mutants: &[usize],
    ) -> Result<()> {
        let (mut first, mut reached, mut infected) = (0, BTreeSet::new(), BTreeSet::new());
        for tests in tests_by_class(self.suite.tests) {
            let (whole, own) = (&*self.suite, Vec::from_iter(first..first + tests.len()));
            let (times, discounted) = (whole.times.of_part(&own), whole.discounted.of_part(&own));
            let mut class = StableSuite { runner: whole.runner, tests, times, discounted };
            let mut copies = Copies::start(runner(tests), tests, class.runner.limits(), &mut class.discounted)?;
            let (open, mut findings) = (self.open(), CopyFindings::new());
            reached.extend(open.iter().copied().filter(|&number| copies.runner.reaches(number)));
            infected.extend(open.iter().copied().filter(|&number| !copies.runner.checkpoints(number).is_empty()));
            let due: Vec<usize> = open.into_iter().filter(|number| mutants.contains(number)).collect();
            judge_in_copies(&mut class, &mut copies, &due, &mut findings)?;
            self.suite.discounted.add_part(class.discounted, first);
            let shift = |tests: Range<usize>| tests.start + first..tests.end + first;
            for (number, finding) in findings {
                match finding {
                    Ok(MutantFinding::Survives { .. }) => {}
                    Ok(MutantFinding::Killed { by, timed_out }) => {
                        self.decide(number, MutantFinding::Killed { by: shift(by), timed_out }, JudgedBy::Copy)
                    }
                    Err(it) => self
                        .fall_back(number, FallbackReason { seen_failing: it.seen_failing.clone().map(shift), ..it }),
                }
            }
            first += tests.len();
        }
        for number in self.open() {
            let reached = reached.contains(&number);
            if !infected.contains(&number) {
                self.decide_unaffected(number, reached);
            } else if mutants.contains(&number) {
                self.decide(number, MutantFinding::Survives { reached }, JudgedBy::Copy);
            }
        }
        Ok(())
    }
}
