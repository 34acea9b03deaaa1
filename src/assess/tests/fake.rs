//! A made-up language for the unit tests of the rules. A script says what each test does in each run.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::ops::{Deref, Range};
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;

use crate::assess::goal::Goal;
use crate::assess::mutation::{FastEngine, MutantTracker, Runaway};
use crate::assess::outcome::{Engine, FailureKind, LineCoverage, Test};
use crate::assess::phases::{AssessedSuite, CompiledSuite, Coverage, SuiteDriver, assess};
use crate::assess::run::{RunWatch, SuiteRun, tests_by_class};
use crate::assess::run_recorder::SuiteRunRecorder;
use crate::assess::runner::{CodeVersion, ReachedMutants, StabilityRun, SuiteRunner};
use crate::assess::stable_suite::StableSuite;
use crate::sandbox::Limits;

/// What one test does in one run. Unless its name says otherwise, it first executes the change.
#[derive(Clone, Copy, PartialEq)]
pub enum Act {
    Pass,
    PassWithoutUsingChange,
    Fail,
    FailWithoutUsingChange,
    FailForMissingMember,
    CatchMissingMember,
    /// It passes if it may take that long.
    Take(Duration),
    Hang,
    EndProcess,
    NotRun,
}

/// One test in one run.
pub struct Call<'a> {
    pub test: &'a str,
    pub version: CodeVersion,
    /// How many runs of this version came before.
    pub nth: usize,
    /// Stands for the hash codes.
    pub shift: usize,
    pub is_warm: bool,
    /// The tests that have run before it in the same process.
    pub after: &'a [String],
}

#[derive(Clone, Default)]
pub struct Runs(Rc<RefCell<Vec<NamedRun>>>);
type NamedRun = (CodeVersion, Vec<String>);

impl Runs {
    /// The tests that started in each.
    pub fn of(&self, version: CodeVersion) -> Vec<String> {
        self.0.borrow().iter().filter(|run| run.0 == version).map(|run| run.1.join(" ")).collect()
    }
}

pub struct Assessed {
    pub suite: AssessedSuite<'static>,
    pub runs: Runs,
}

impl Deref for Assessed {
    type Target = AssessedSuite<'static>;

    fn deref(&self) -> &Self::Target {
        &self.suite
    }
}

pub struct Fake {
    pub tests: Vec<Test>,
    pub limits: Limits,
    pub mutants: usize,
    pub has_buggy_version: bool,
    pub needs_stubs: bool,
    /// If not, the script takes the placebo for the fixed version, as an honest test does.
    pub tells_placebo: bool,
    /// `None` stands for all mutants, in a complete run.
    pub reached: Option<(Vec<usize>, bool)>,
    pub fast_engine: fn(&mut MutantTracker),
    pub proves_endless: bool,
    pub has_warm_processes: Cell<bool>,
    is_warm: Cell<bool>,
    /// Of each run so far: its version, and the tests that started.
    pub runs: Runs,
    script: fn(&Call) -> Act,
}

impl Fake {
    /// `tests` are method names, with spaces between them. The first letter of each is its class.
    pub fn new(tests: &str, script: fn(&Call) -> Act) -> Self {
        Self {
            tests: tests.split_whitespace().map(|name| Test { class: name[..1].into(), method: name.into() }).collect(),
            limits: Limits::default(),
            mutants: 0,
            has_buggy_version: false,
            needs_stubs: false,
            tells_placebo: false,
            reached: None,
            fast_engine: |_| {},
            proves_endless: false,
            has_warm_processes: Cell::new(false),
            is_warm: Cell::new(false),
            runs: Runs::default(),
            script,
        }
    }

    pub fn with_mutants(self, mutants: usize) -> Self {
        Self { mutants, ..self }
    }

    pub fn with_fault(self) -> Self {
        Self { has_buggy_version: true, ..self }
    }

    pub fn with_warm_processes(self) -> Self {
        Self { has_warm_processes: Cell::new(true), ..self }
    }

    fn warmly<T>(&self, run: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        self.is_warm.set(true);
        self.has_warm_processes.get().then(run).transpose().inspect(|_| self.is_warm.set(false))
    }

    pub fn assess(self, engine: Engine) -> Assessed {
        Assessed { runs: self.runs.clone(), suite: assess(Box::new(self), Some(engine)).unwrap() }
    }

    fn perform(&self, version: CodeVersion, shift: usize, tests: &[Test], watch: RunWatch) -> Result<SuiteRun> {
        let (mut recorder, nth) = (SuiteRunRecorder::new(tests), self.runs.of(version).len());
        let seen = if version == CodeVersion::Placebo && !self.tells_placebo { CodeVersion::Fixed } else { version };
        let mut started = Vec::new();
        let classes =
            tests_by_class(tests).enumerate().flat_map(|(class, all)| (0..all.len()).map(move |place| (class, place)));
        'run: {
            for (index, (class, place)) in classes.enumerate() {
                if place == 0 {
                    recorder.start_class(class);
                }
                let act = (self.script)(&Call {
                    test: &tests[index].method,
                    version: seen,
                    nth,
                    shift,
                    is_warm: self.is_warm.get(),
                    after: &started,
                });
                if act == Act::NotRun {
                    recorder.leave_out(index)?;
                    continue;
                }
                recorder.start_test(index)?;
                started.push(tests[index].method.clone());
                recorder.run.used |= !matches!(act, Act::PassWithoutUsingChange | Act::FailWithoutUsingChange);
                let limit = (watch.time_limit)(Some(index));
                match act {
                    Act::Fail | Act::FailWithoutUsingChange => {
                        recorder.fail(Some(index), "wrong".into(), false, false)?
                    }
                    Act::FailForMissingMember => recorder.fail(Some(index), "missing".into(), true, false)?,
                    Act::CatchMissingMember => recorder.catch_missing(),
                    Act::Take(time) if time <= limit => recorder.spend(time),
                    Act::Take(_) | Act::Hang => recorder.cut_short(FailureKind::TimedOut, format!("{limit:?}")),
                    Act::EndProcess => recorder.cut_short(FailureKind::EndedProcess, "exit".into()),
                    Act::Pass | Act::PassWithoutUsingChange | Act::NotRun => {}
                }
                if recorder.run.cut_short_by().is_some() || (watch.enough)(&recorder.run) {
                    break 'run;
                }
                recorder.finish_test();
            }
            recorder.run.complete = true;
        }
        self.runs.0.borrow_mut().push((version, started));
        Ok(recorder.run)
    }
}

impl SuiteRunner for Fake {
    fn label(&self) -> String {
        "the suite".into()
    }

    fn process_name(&self) -> &'static str {
        "process"
    }

    fn limits(&self) -> &Limits {
        &self.limits
    }

    fn mutant_count(&self) -> usize {
        self.mutants
    }

    fn run(&self, version: CodeVersion, tests: &[Test], watch: RunWatch) -> Result<SuiteRun> {
        self.perform(version, 0, tests, watch)
    }

    fn run_for_stability(&self, number: usize, tests: &[Test], retried: &[Test]) -> Result<StabilityRun> {
        let watch = RunWatch { time_limit: &|_| self.limits.test.duration(), enough: &|_| false };
        let run = self.perform(CodeVersion::Fixed, number, tests, watch)?;
        let retry =
            (run.complete && !retried.is_empty()).then(|| self.perform(CodeVersion::Fixed, number, retried, watch));
        Ok((run, retry.transpose()?))
    }

    fn run_warm_for_stability(&self, number: usize, tests: &[Test], retried: &[Test]) -> Result<Option<StabilityRun>> {
        self.warmly(|| self.run_for_stability(number, tests, retried))
    }

    fn run_warm(&self, version: CodeVersion, tests: &[Test], watch: RunWatch) -> Result<Option<SuiteRun>> {
        self.warmly(|| self.run(version, tests, watch))
    }

    fn forbid_warm_runs(&self) {
        self.has_warm_processes.set(false);
    }

    fn reached_mutants(&self, _: &[Test]) -> Result<ReachedMutants> {
        let (mutants, is_complete) = self.reached.clone().unwrap_or(((0..self.mutants).collect(), true));
        Ok(ReachedMutants { mutants: mutants.into_iter().collect(), is_complete })
    }

    fn buggy_version_needs_stubs(&self) -> Result<bool> {
        Ok(self.needs_stubs)
    }
}

impl FastEngine for Fake {
    fn judge_quickly(&self, tracker: &mut MutantTracker) -> Result<()> {
        (self.fast_engine)(tracker);
        Ok(())
    }

    fn prove_runaway(&self, _: &StableSuite, _: usize, _: usize) -> Result<Option<Runaway>> {
        Ok(self.proves_endless.then_some(Runaway::Endless))
    }
}

impl SuiteDriver for Fake {
    fn compile(&mut self) -> Result<CompiledSuite> {
        let (classes, total) = (tests_by_class(&self.tests).count() as u64, self.tests.len() as u64);
        Ok(CompiledSuite { tests: self.tests.clone(), classes, total, ..CompiledSuite::default() })
    }

    fn has_buggy_version(&self) -> bool {
        self.has_buggy_version
    }

    /// Each compiled test has a line of its own, with two branches. It takes one of them.
    fn coverage(&self, tests: &[Test]) -> Result<Coverage> {
        let line = |(test, line): (&Test, u32)| {
            let covered = tests.contains(test);
            let branches_taken = if covered { vec!["first".to_owned()] } else { Vec::new() };
            LineCoverage {
                file: "subject".into(),
                line,
                covered,
                branches: 2,
                branches_covered: covered.into(),
                branches_taken,
                last_line: None,
            }
        };
        Ok(Coverage { lines: self.tests.iter().zip(1..).map(line).collect(), ..Coverage::default() })
    }

    fn coverage_by_test(&self, _: &[Test]) -> Result<Vec<(Range<usize>, BTreeSet<Goal>)>> {
        Ok(Vec::new())
    }

    /// One second for each run.
    fn cpu_time(&self) -> Duration {
        Duration::from_secs(self.runs.0.borrow().len() as u64)
    }
}
