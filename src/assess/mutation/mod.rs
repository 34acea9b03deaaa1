//! Decides each mutant's verdict. The default engine asks the worker, then copies of a JVM, and last a new JVM.

pub mod copies;
mod definition;
mod in_copies;
mod preload;
pub mod worker;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::Result;

use super::launch::{Launch, Plugin};
use super::outcome::{Engine, Status, Verdict, Way};
use super::run::Watch;
use super::suite::StableSuite;
use super::{coverage, new_jvm};
use crate::console;
use crate::subject::Classes;
use copies::{Copies, Uncopyable};
use worker::{Answer, Worker};

/// What one way of judging found.
enum Finding {
    Survives { reached: bool },
    Killed { by: Range<usize>, timed_out: bool },
}

/// Why a mutant needs a new JVM.
#[derive(Clone)]
struct Doubt {
    reason: String,
    /// False if the cause is in what the mutant does, as it is for a few mutants of most classes.
    is_the_suites: bool,
    /// The tests that failed or overran with the mutant, and passed without it.
    seen_failing: Option<Range<usize>>,
    may_be_endless: bool,
}

impl Doubt {
    fn of_suite(reason: &str) -> Self {
        Self { reason: reason.to_owned(), is_the_suites: true, seen_failing: None, may_be_endless: false }
    }

    fn of_mutant(reason: &str, seen_failing: Option<Range<usize>>) -> Self {
        Self { is_the_suites: false, seen_failing, ..Self::of_suite(reason) }
    }
}

/// The verdicts so far, and what has been seen on the way.
pub struct Judged {
    /// With the tests that kill the mutant.
    verdicts: BTreeMap<usize, (Verdict, Option<Range<usize>>)>,
    /// JaCoCo's probes, if a run that passed has given them.
    pub coverage: Option<Vec<String>>,
}

impl Judged {
    pub fn new() -> Self {
        Self { verdicts: BTreeMap::new(), coverage: None }
    }

    /// Judges the mutants that have no verdict, or whose killer has been found flaky, until there are none.
    pub fn settle(&mut self, suite: &mut StableSuite, engine: Engine) -> Result<()> {
        loop {
            self.verdicts.retain(|_, (_, killers)| killers.as_ref().is_none_or(|tests| suite.flaky.counts(tests)));
            let all = 0..suite.stage.subject.mutants.list.len();
            let open: BTreeSet<usize> = all.filter(|mutant| !self.verdicts.contains_key(mutant)).collect();
            if open.is_empty() {
                return Ok(());
            }
            let mut judge = Judge { suite, judged: self, open, doubts: BTreeMap::new() };
            if judge.suite.tests.is_empty() {
                judge.spare(|_| false);
            } else if engine == Engine::Reference {
                judge.by_definition()?;
            } else {
                judge.in_worker()?;
                judge.in_copies()?;
                judge.in_new_jvms()?;
            }
        }
    }

    /// In the order of the subject's list.
    pub fn into_verdicts(self) -> Vec<Verdict> {
        self.verdicts.into_values().map(|(verdict, _)| verdict).collect()
    }
}

/// Hands mutants from one way to the next.
struct Judge<'a, 'b> {
    suite: &'a mut StableSuite<'b>,
    judged: &'a mut Judged,
    open: BTreeSet<usize>,
    /// The mutants that wait for a new JVM.
    doubts: BTreeMap<usize, Doubt>,
}

impl Judge<'_, '_> {
    fn by_definition(&mut self) -> Result<()> {
        let (stage, count) = (self.suite.stage, self.open.len());
        let (probes, passed) = coverage::sites(stage, self.suite.tests)?;
        for (done, number) in self.open.clone().into_iter().enumerate() {
            stage.status.show(&format!("trying mutants in new JVMs: {done} of {count}"));
            let in_schema = stage.subject.mutants.list[number].sites.iter().any(|&site| probes.sites[site].is_some());
            let finding = match definition::judge(self.suite, number, None)? {
                // Where a mutant removes an instruction, its own class file may report the next one.
                Finding::Survives { reached } => Finding::Survives { reached: in_schema || reached && !passed },
                kill => kill,
            };
            self.record(number, finding, Way::NewJvm, None);
        }
        Ok(())
    }

    fn in_worker(&mut self) -> Result<()> {
        let (stage, tests) = (self.suite.stage, self.suite.tests);
        let Some(mut worker) = Worker::start(stage, tests)? else { return Ok(()) };
        self.judged.coverage = Some(worker.coverage.clone());
        self.spare(|site| worker.sites.contains(&site));
        let open = self.open.clone();
        for (done, &number) in
            open.iter().enumerate().filter(|(_, number)| Worker::can_try(&stage.subject.mutants.list[**number]))
        {
            stage.status.show(&format!("trying mutants in the worker: {done} of {}", open.len()));
            if worker.spent {
                let Some(next) = Worker::start(stage, tests)? else { return Ok(()) };
                worker = next;
            }
            match worker.try_mutant(stage, number, &mut self.suite.flaky)? {
                Answer::Ran { in_order, killer, endless } => {
                    let kill = |test| Finding::Killed { by: test..test + 1, timed_out: endless };
                    let finding = killer.map_or(Finding::Survives { reached: true }, kill);
                    self.record(number, finding, if in_order { Way::InOrder } else { Way::Selected }, None);
                }
                Answer::Exhausted { reason, test } => {
                    self.doubt(number, Doubt::of_mutant(&reason, test.map(|test| test..test + 1)))
                }
                Answer::Unsure => {}
            }
        }
        Ok(())
    }

    fn in_copies(&mut self) -> Result<()> {
        if self.open.is_empty() {
            return Ok(());
        }
        let mut findings = in_copies::Findings::new();
        let outcome = self.copy(&mut findings);
        for (number, finding) in findings {
            match finding {
                Ok(finding) => self.record(number, finding, Way::Copy, None),
                Err(doubt) => self.doubt(number, doubt),
            }
        }
        let Err(error) = outcome else { return Ok(()) };
        let Uncopyable(reason) = error.downcast()?;
        let (probes, passed) = coverage::sites(self.suite.stage, self.suite.tests)?;
        if passed {
            self.spare(|site| probes.sites[site].is_some());
            self.judged.coverage.get_or_insert(probes.coverage);
        }
        self.open.clone().into_iter().for_each(|number| self.doubt(number, Doubt::of_suite(&reason)));
        Ok(())
    }

    fn copy(&mut self, findings: &mut in_copies::Findings) -> Result<()> {
        let (stage, mutants) = (self.suite.stage, &self.suite.stage.subject.mutants.list);
        stage.status.show("finding where each mutant first matters");
        let mut copies = Copies::start(stage, self.suite.tests, &mut self.suite.flaky)?;
        self.judged.coverage.get_or_insert(copies.probes.coverage.clone());
        let switched = self.open.iter().copied().filter(|&number| mutants[number].switched).collect();
        in_copies::judge(self.suite, &mut copies, &switched, findings)?;
        self.open.retain(|number| !findings.contains_key(number));
        self.spare(|site| copies.probes.sites.get(site).is_some_and(Option::is_some));
        self.open
            .clone()
            .into_iter()
            .for_each(|number| self.doubt(number, Doubt::of_suite("its method has no room for a switch")));
        Ok(())
    }

    fn in_new_jvms(&mut self) -> Result<()> {
        self.announce_slow_way();
        let doubts = std::mem::take(&mut self.doubts);
        for (done, (&number, doubt)) in doubts.iter().enumerate() {
            self.suite.stage.status.show(&format!("trying mutants in new JVMs: {done} of {}", doubts.len()));
            let suspect = doubt.seen_failing.as_ref().filter(|tests| self.suite.flaky.counts(tests));
            let finding = match suspect {
                Some(tests) if doubt.may_be_endless && self.is_proven_endless(number, tests)? => {
                    Finding::Killed { by: tests.clone(), timed_out: true }
                }
                // Where chance is in sight, one earlier failure is too few.
                _ => definition::judge(self.suite, number, suspect.filter(|_| self.suite.flaky.repeats() == 1))?,
            };
            let finding = match finding {
                Finding::Survives { reached } => Finding::Survives { reached: reached || doubt.seen_failing.is_some() },
                kill => kill,
            };
            self.record(number, finding, Way::NewJvm, Some(&doubt.reason));
        }
        Ok(())
    }

    /// Whether a new JVM, with the mutant from its start, comes to a loop in this test that cannot end.
    fn is_proven_endless(&self, mutant: usize, tests: &Range<usize>) -> Result<bool> {
        let (stage, test) = (self.suite.stage, tests.start);
        let launch = Launch { plugin: Some(Plugin::LoopProver { mutant, test }), ..Launch::of(Classes::Schema) };
        let limit = stage.test_limit();
        let patience =
            |running| if running == Some(test) { 2 * self.suite.times.allowance(running, limit / 2) } else { limit };
        let watch = Watch {
            patience: &patience,
            enough: &|run| run.endless.is_some() || !run.failures.is_empty() || run.finished.contains(&test),
        };
        Ok(tests.len() == 1 && {
            let run = new_jvm::run_watched(stage, launch, self.suite.tests, watch)?;
            run.endless == Some(true) && run.used
        })
    }

    fn announce_slow_way(&self) {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for doubt in self.doubts.values().filter(|doubt| doubt.is_the_suites) {
            *counts.entry(&doubt.reason).or_default() += 1;
        }
        for (reason, count) in counts {
            console::warn(&format!(
                "{}: {count} mutant(s) take the slow way, a new JVM each, because {}",
                self.suite.stage.label(),
                console::inline(reason)
            ));
        }
    }

    /// Gives their verdicts to the mutants that a passing run has shown to change nothing.
    fn spare(&mut self, is_reached: impl Fn(usize) -> bool) {
        for number in self.open.clone() {
            let mutant = &self.suite.stage.subject.mutants.list[number];
            if !mutant.infections.iter().any(|&site| is_reached(site)) {
                let reached = mutant.sites.iter().any(|&site| is_reached(site));
                self.record(
                    number,
                    Finding::Survives { reached },
                    if reached { Way::Uninfected } else { Way::Unreached },
                    None,
                );
            }
        }
    }

    fn doubt(&mut self, number: usize, doubt: Doubt) {
        self.open.remove(&number);
        self.doubts.insert(number, doubt);
    }

    fn record(&mut self, number: usize, finding: Finding, way: Way, because: Option<&str>) {
        let (status, killers) = match finding {
            Finding::Survives { reached } => (if reached { Status::Survived } else { Status::NotCovered }, None),
            Finding::Killed { by, timed_out } => (if timed_out { Status::TimedOut } else { Status::Killed }, Some(by)),
        };
        let killer = killers.as_ref().map(|tests| self.suite.name(tests));
        self.open.remove(&number);
        self.judged
            .verdicts
            .insert(number, (Verdict { status, killer, way, because: because.map(str::to_owned) }, killers));
    }
}
