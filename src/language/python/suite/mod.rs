//! Measures a suite with pytest, as the rules in `assess` ask.

mod collect;
mod copies;
mod home;
mod observed;
mod reach;
mod reading;
mod warm_interpreter;
mod wire;
mod workspace;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result};

pub use reading::{check_imports, outline, salvage};
pub use workspace::ModuleWorkspace;

use crate::assess::{
    CodeVersion, CompiledSuite, Coverage, DiscountedTests, FastEngine, Goal, MutantTracker, ProcessCopies,
    ReachedMutants, RunFollower, RunWatch, Runaway, StabilityRun, StableSuite, SuiteDriver, SuiteRun, SuiteRunner,
    Test, Uncopyable, coverage_goals, tests_without,
};
use crate::sandbox::channel::Channel;
use crate::sandbox::{self, Limits};
use observed::{InterpreterObservations, InterpreterRun};
use reach::LineReach;
use wire::RunnerMode;
use workspace::InterpreterSetup;

/// How many times `limits.test` a test may take while its lines are traced or counted.
const TRACING_FACTOR: u32 = 10;

impl ModuleWorkspace<'_> {
    fn run_watched(&self, setup: InterpreterSetup, watch: RunWatch) -> Result<InterpreterRun> {
        if setup.tests.is_empty() {
            return Ok(InterpreterRun::empty());
        }
        let attempt = || self.follow(&mut self.start(&setup)?, RunFollower::new(setup.tests, self.limits()), watch);
        attempt().and_then(|first| if first.was_signalled { attempt() } else { Ok(first) })
    }

    /// In a copy of a warm interpreter. `None` if there is none.
    fn run_in_copy(&self, setup: &InterpreterSetup, watch: RunWatch) -> Result<Option<InterpreterRun>> {
        let copy = if setup.tests.is_empty() { None } else { self.start_warm(setup)? };
        let follower = RunFollower::new(setup.tests, self.limits()).for_started_process();
        copy.map(|mut copy| self.follow(&mut copy, follower, watch)).transpose()
    }

    fn follow(
        &self,
        python: &mut Channel,
        follower: RunFollower<InterpreterObservations>,
        watch: RunWatch,
    ) -> Result<InterpreterRun> {
        let time_limit =
            |test: Option<usize>| (watch.time_limit)(test).max(test.map_or(self.load_limit(), |_| Duration::ZERO));
        follower.follow_to_end(python, RunWatch { time_limit: &time_limit, ..watch })
    }

    /// Like [`Self::run_to_end`], but in a warm interpreter if the tests pass there.
    fn run_quickly_to_end(&self, setup: InterpreterSetup, factor: u32) -> Result<InterpreterRun> {
        let limit = self.limits().test.duration();
        match self.run_in_copy(&setup, RunWatch { time_limit: &|_| limit, enough: &|run| !run.failures.is_empty() })? {
            Some(warm) if warm.run.has_passed() => Ok(warm),
            _ => self.run_to_end(setup, factor),
        }
    }

    fn setup_for<'s>(&'s self, version: CodeVersion, tests: &'s [Test]) -> InterpreterSetup<'s> {
        let buggy = self.subject.buggy.as_ref().map(|(sites, _)| sites);
        let (mode, version, mutant) = match version {
            CodeVersion::Fixed => (RunnerMode::Plain, None, None),
            CodeVersion::Mutant(number) => (RunnerMode::Traced, None, Some(number)),
            CodeVersion::Placebo => (RunnerMode::Plain, Some(&self.subject.placebo), None),
            CodeVersion::Buggy | CodeVersion::BuggyWithStubs => (RunnerMode::Buggy, buggy, None),
            CodeVersion::BuggyPlacebo => (RunnerMode::Buggy, self.subject.buggy_placebo.as_ref(), None),
            CodeVersion::ControlForBuggy => (RunnerMode::Buggy, None, None),
        };
        InterpreterSetup { mode, version, tests, mutant, ..Default::default() }
    }

    /// Each test may take `factor` times `limits.test`.
    fn run_to_end(&self, setup: InterpreterSetup, factor: u32) -> Result<InterpreterRun> {
        self.run_watched(
            setup,
            RunWatch { time_limit: &|_| factor * self.limits().test.duration(), enough: &|_| false },
        )
    }
}

fn stability_setup(number: usize, tests: &[Test]) -> InterpreterSetup<'_> {
    InterpreterSetup { mode: RunnerMode::Explained, tests, hash_seed: number, ..Default::default() }
}

impl SuiteDriver for ModuleWorkspace<'_> {
    fn compile(&mut self) -> Result<CompiledSuite> {
        self.allow_warm_runs()?;
        let (suite, time) = collect::collect(self)?;
        self.collection_time = time;
        Ok(suite)
    }

    fn has_buggy_version(&self) -> bool {
        self.subject.buggy.is_some()
    }

    fn coverage(&self, tests: &[Test]) -> Result<Coverage> {
        let mut tests = tests.to_vec();
        // The arcs come at the end of the run, so a test that prevents that is left out.
        let arcs = loop {
            let setup = InterpreterSetup { mode: RunnerMode::Coverage, tests: &tests, ..Default::default() };
            let InterpreterRun { run, observed, .. } = self.run_quickly_to_end(setup, TRACING_FACTOR)?;
            match run.cut_short_by() {
                Some(cause) => tests = tests_without(&tests, |test| cause.tests.contains(&test)),
                None => break observed.arcs,
            }
        };
        let lines =
            self.subject.count_coverage(&self.host.cache, &[arcs])?.pop().context("coverage.py has counted nothing")?;
        Ok(Coverage { lines, probes: BTreeMap::new() })
    }

    fn coverage_by_test(&self, tests: &[Test]) -> Result<Vec<(Range<usize>, BTreeSet<Goal>)>> {
        let setup = InterpreterSetup { mode: RunnerMode::CoverageByTest, tests, ..Default::default() };
        let (owners, arcs): (Vec<_>, Vec<_>) =
            self.run_to_end(setup, TRACING_FACTOR)?.observed.arcs_by_test.into_iter().unzip();
        let counted = self.subject.count_coverage(&self.host.cache, &arcs)?;
        Ok(owners.into_iter().zip(counted.iter().map(|lines| coverage_goals(lines))).collect())
    }

    fn cpu_time(&self) -> Duration {
        sandbox::thread_cpu()
    }
}

impl SuiteRunner for ModuleWorkspace<'_> {
    fn label(&self) -> String {
        format!("{}'s suite for {}", self.submission.tool, self.subject.frozen.id)
    }

    fn process_name(&self) -> &'static str {
        "interpreter"
    }

    fn limits(&self) -> &Limits {
        self.host.limits()
    }

    fn mutant_count(&self) -> usize {
        self.subject.mutants.list.len()
    }

    fn run(&self, version: CodeVersion, tests: &[Test], watch: RunWatch) -> Result<SuiteRun> {
        let mut run = self.run_watched(self.setup_for(version, tests), watch)?.run;
        // The buggy version's module runs as soon as it is imported.
        run.failures
            .iter_mut()
            .for_each(|failure| failure.used |= matches!(version, CodeVersion::Buggy | CodeVersion::Placebo));
        Ok(run)
    }

    /// A file that is imported can change what other files do, so the broken tests get an interpreter of their own, once.
    fn run_for_stability(&self, number: usize, tests: &[Test], retried: &[Test]) -> Result<StabilityRun> {
        let run = |tests| -> Result<SuiteRun> {
            let InterpreterRun { run, observed, .. } = self.run_to_end(stability_setup(number, tests), 1)?;
            self.imported.get_or_init(|| observed.imported);
            Ok(run)
        };
        Ok((run(tests)?, (number == 1).then(|| run(retried)).transpose()?))
    }

    fn run_warm_for_stability(&self, number: usize, tests: &[Test], retried: &[Test]) -> Result<Option<StabilityRun>> {
        let watch = RunWatch { time_limit: &|_| self.limits().test.duration(), enough: &|_| false };
        let run = |tests| self.run_in_copy(&stability_setup(number, tests), watch).map(|it| it.map(|it| it.run));
        let Some(first) = run(tests)? else { return Ok(None) };
        Ok(Some((first, if number == 1 { run(retried)? } else { None })))
    }

    fn run_warm(&self, version: CodeVersion, tests: &[Test], watch: RunWatch) -> Result<Option<SuiteRun>> {
        Ok(self.run_in_copy(&self.setup_for(version, tests), watch)?.map(|it| it.run))
    }

    fn forbid_warm_runs(&self) {
        self.warm.forbid();
    }

    fn reached_mutants(&self, tests: &[Test]) -> Result<ReachedMutants> {
        let InterpreterRun { run, observed, .. } = self
            .run_to_end(InterpreterSetup { mode: RunnerMode::Traced, tests, ..Default::default() }, TRACING_FACTOR)?;
        let (mut reach, all) = (LineReach::default(), &self.subject.mutants.list);
        reach.add(observed.trace);
        let mutants = (0..all.len()).filter(|&number| reach.reaches(&all[number])).collect();
        Ok(ReachedMutants { mutants, is_complete: run.complete && run.failures.is_empty() })
    }

    /// Its runs always have them.
    fn buggy_version_needs_stubs(&self) -> Result<bool> {
        Ok(false)
    }
}

impl FastEngine for ModuleWorkspace<'_> {
    fn judge_quickly(&self, tracker: &mut MutantTracker) -> Result<()> {
        let mut judge = || -> Result<()> {
            let mut copies = copies::start(self, tracker.suite.tests, &mut tracker.suite.discounted)?;
            tracker.judge_in(&mut copies, &tracker.open())
        };
        judge().or_else(|error| error.downcast().map(|Uncopyable(reason)| tracker.fall_back_all(&reason)))
    }

    fn copies<'a>(
        &'a self,
        tests: &'a [Test],
        discounted: &mut DiscountedTests,
    ) -> Result<Box<dyn ProcessCopies + 'a>> {
        Ok(Box::new(copies::start(self, tests, discounted)?))
    }

    fn prove_runaway(&self, suite: &StableSuite, mutant: usize, test: usize) -> Result<Option<Runaway>> {
        // By then the test has had its usual time, and 50 ms more.
        let delay = suite.times.allowance(Some(test), Duration::MAX) / 10;
        let (tests, mutant, suspect) = (suite.tests, Some(mutant), Some((test, delay)));
        let setup = InterpreterSetup { mode: RunnerMode::Traced, tests, mutant, suspect, ..Default::default() };
        let InterpreterRun { run, observed, .. } =
            suite.watch_for_proof(test, |watch| self.run_watched(setup, watch))?;
        Ok((observed.endless == Some(test) && run.used).then_some(Runaway::Endless))
    }
}
