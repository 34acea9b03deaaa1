//! Measures a suite with pytest, as the rules in `assess` ask.

mod collect;
mod copies;
mod home;
mod observed;
mod reach;
mod reading;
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
    ReachedMutants, RunFollower, RunWatch, StableSuite, SuiteDriver, SuiteRun, SuiteRunner, Test, Uncopyable,
    coverage_goals, tests_without,
};
use crate::sandbox::{self, Limits};
use observed::InterpreterRun;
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
        let time_limit =
            |test: Option<usize>| (watch.time_limit)(test).max(test.map_or(self.load_limit(), |_| Duration::ZERO));
        let watch = RunWatch { time_limit: &time_limit, ..watch };
        let attempt = || RunFollower::new(setup.tests, self.limits()).follow_to_end(&mut self.start(&setup)?, watch);
        attempt().and_then(|first: InterpreterRun| if first.was_signalled { attempt() } else { Ok(first) })
    }

    /// Each test may take `factor` times `limits.test`.
    fn run_to_end(&self, setup: InterpreterSetup, factor: u32) -> Result<InterpreterRun> {
        self.run_watched(
            setup,
            RunWatch { time_limit: &|_| factor * self.limits().test.duration(), enough: &|_| false },
        )
    }
}

impl SuiteDriver for ModuleWorkspace<'_> {
    fn compile(&mut self) -> Result<CompiledSuite> {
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
            let InterpreterRun { run, observed, .. } = self.run_to_end(setup, TRACING_FACTOR)?;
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
        let buggy = self.subject.buggy.as_ref().map(|(sites, _)| sites);
        let (mode, sites, mutant) = match version {
            CodeVersion::Fixed => (RunnerMode::Plain, None, None),
            CodeVersion::Mutant(number) => (RunnerMode::Traced, None, Some(number)),
            CodeVersion::Placebo => (RunnerMode::Plain, Some(&self.subject.placebo), None),
            CodeVersion::Buggy | CodeVersion::BuggyWithStubs => (RunnerMode::Buggy, buggy, None),
            CodeVersion::ControlForBuggy => (RunnerMode::Buggy, None, None),
        };
        let mut run = self
            .run_watched(InterpreterSetup { mode, version: sites, tests, mutant, ..Default::default() }, watch)?
            .run;
        // The buggy version's module runs as soon as it is imported.
        run.failures
            .iter_mut()
            .for_each(|failure| failure.used |= matches!(version, CodeVersion::Buggy | CodeVersion::Placebo));
        Ok(run)
    }

    /// A file that is imported can change what other files do, so the broken tests get an interpreter of their own, once.
    fn run_for_stability(
        &self,
        number: usize,
        tests: &[Test],
        retried: &[Test],
    ) -> Result<(SuiteRun, Option<SuiteRun>)> {
        let run = |tests| {
            let setup =
                InterpreterSetup { mode: RunnerMode::Explained, tests, hash_seed: number, ..Default::default() };
            self.run_to_end(setup, 1).map(|it| it.run)
        };
        Ok((run(tests)?, (number == 1).then(|| run(retried)).transpose()?))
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

    fn proves_endless(&self, suite: &StableSuite, mutant: usize, test: usize) -> Result<bool> {
        // By then the test has had its usual time, and 50 ms more.
        let delay = suite.times.allowance(Some(test), Duration::MAX) / 10;
        let (tests, mutant, suspect) = (suite.tests, Some(mutant), Some((test, delay)));
        let setup = InterpreterSetup { mode: RunnerMode::Traced, tests, mutant, suspect, ..Default::default() };
        let InterpreterRun { run, observed, .. } =
            suite.watch_for_proof(test, |watch| self.run_watched(setup, watch))?;
        Ok(observed.endless == Some(test) && run.used)
    }
}
