//! Measures a suite with pytest, as the rules in `assess` ask.

mod collect;
mod copies;
mod follower;
mod reach;
mod wire;
mod workspace;

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;

use super::own_code;
use super::subject::PreparedModule;
use crate::assess::{
    Assessment, CodeVersion, CompiledSuite, CopyFindings, Coverage, Engine, FastEngine, JudgedBy, Language,
    MutantFinding, MutantTracker, ProcessCopies, ReachedMutants, RunWatch, StableSuite, Submission, SuiteRun,
    SuiteRunner, Test, assess, judge_in_copies, tests_without,
};
use crate::sandbox::{self, Host, Limits};
use crate::util::exit::refuse;
use crate::util::files;
use copies::{CopyingFailed, InterpreterCopies};
use follower::{InterpreterFollower, InterpreterRun};
use reach::LineReach;
use wire::RunnerMode;
use workspace::{InterpreterSetup, ModuleWorkspace};

/// How many times `limits.test` a test may take while its lines are traced or counted.
const TRACING_FACTOR: u32 = 10;

/// See [`assess`] for `mutation`.
pub fn assess_submission(
    host: &Host,
    subject: &PreparedModule,
    submission: &Submission,
    mutation: Option<Engine>,
) -> Result<Assessment> {
    Ok(assess(ModuleWorkspace::new(host, subject, submission)?, mutation)?.assessment)
}

/// Refuses a module that cannot be imported in the sandbox, in either version.
pub fn check_imports(host: &Host, subject: &PreparedModule) -> Result<()> {
    let key = files::fingerprint(&(&subject.frozen, host.limits(), own_code::runner_checksum()));
    let check = |_: &std::path::Path| {
        let (empty, jar_names) = (host.cache.scratch()?, BTreeMap::new());
        let (suite, layers, mounts) = (empty.path().to_owned(), Vec::new(), Vec::new());
        let nothing = Submission {
            tool: "check",
            suite,
            layers,
            deleted: &[],
            classpath: &[],
            jar_names: &jar_names,
            wheels: &[],
            mounts,
        };
        let workspace = ModuleWorkspace::new(host, subject, &nothing)?;
        for (name, version) in
            [("fixed", &subject.fixed)].into_iter().chain(subject.buggy.iter().map(|(it, _)| ("buggy", it)))
        {
            if let Some(error) = collect::import_error(&workspace, version)? {
                let remedy = "add what it needs to `requirements`, or choose another module or `python`";
                refuse!("{} cannot be imported in the {name} version: {error}; {remedy}", subject.frozen.module);
            }
        }
        // Otherwise every test would fail on it, and so be code-bound.
        if let Some(error) = collect::import_error(&workspace, &subject.placebo)? {
            refuse!(
                "the placebo of {} cannot be imported: {error}; choose a module that does not depend on its own source",
                subject.frozen.module
            );
        }
        Ok(())
    };
    host.cache.entry("checked", &key, check).map(drop)
}

impl ModuleWorkspace<'_> {
    fn run_watched(&self, setup: InterpreterSetup, watch: RunWatch) -> Result<InterpreterRun> {
        let mut follower = InterpreterFollower::new(setup.tests, self.limits());
        if setup.tests.is_empty() {
            return Ok(InterpreterRun { run: SuiteRun { complete: true, ..SuiteRun::default() }, ..follower.finish() });
        }
        follower.follow(&mut self.start(setup)?, watch)?;
        Ok(follower.finish())
    }

    /// Each test may take `factor` times `limits.test`.
    fn run_to_end(&self, setup: InterpreterSetup, factor: u32) -> Result<InterpreterRun> {
        self.run_watched(
            setup,
            RunWatch { time_limit: &|_| factor * self.limits().test.duration(), enough: &|_| false },
        )
    }
}

impl Language for ModuleWorkspace<'_> {
    fn compile(&mut self) -> Result<CompiledSuite> {
        collect::collect(self)
    }

    fn has_buggy_version(&self) -> bool {
        self.subject.buggy.is_some()
    }

    fn coverage(&self, tests: &[Test]) -> Result<Coverage> {
        let mut tests = tests.to_vec();
        // The arcs come at the end of the run, so a test that prevents that is left out.
        let arcs = loop {
            let setup = InterpreterSetup { mode: RunnerMode::Coverage, tests: &tests, ..Default::default() };
            let InterpreterRun { run, arcs, .. } = self.run_to_end(setup, TRACING_FACTOR)?;
            match run.cut_short_by() {
                Some(cause) => tests = tests_without(&tests, |test| cause.tests.contains(&test)),
                None => break arcs,
            }
        };
        Ok(Coverage { lines: self.subject.count_coverage(&self.host.cache, &arcs)?, probes: BTreeMap::new() })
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
        let InterpreterRun { run, trace, .. } = self
            .run_to_end(InterpreterSetup { mode: RunnerMode::Traced, tests, ..Default::default() }, TRACING_FACTOR)?;
        let (mut reach, all) = (LineReach::default(), &self.subject.mutants.list);
        reach.add(trace);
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
            let (mut copies, mut findings) =
                (InterpreterCopies::start(self, tracker.suite.tests, &tracker.suite.discounted)?, CopyFindings::new());
            let open = tracker.open();
            let outcome = judge_in_copies(tracker.suite, &mut copies, &open, &mut findings);
            for number in open {
                let reached = copies.reach.reaches(&self.subject.mutants.list[number]);
                match findings.remove(&number) {
                    Some(Ok(MutantFinding::Survives { .. })) => {
                        tracker.decide(number, MutantFinding::Survives { reached }, JudgedBy::Copy)
                    }
                    Some(Ok(kill)) => tracker.decide(number, kill, JudgedBy::Copy),
                    Some(Err(fallback)) => tracker.fall_back(number, fallback),
                    None if !copies.infects(number) => tracker.decide_unaffected(number, reached),
                    None => {}
                }
            }
            outcome
        };
        judge().or_else(|error| error.downcast().map(|CopyingFailed(reason)| tracker.fall_back_all(&reason)))
    }

    fn proves_endless(&self, suite: &StableSuite, mutant: usize, test: usize) -> Result<bool> {
        // By then the test has had its usual time, and 50 ms more.
        let delay = suite.times.allowance(Some(test), Duration::MAX) / 10;
        let (tests, mutant, suspect) = (suite.tests, Some(mutant), Some((test, delay)));
        let setup = InterpreterSetup { mode: RunnerMode::Traced, tests, mutant, suspect, ..Default::default() };
        let InterpreterRun { run, endless, .. } =
            suite.watch_for_proof(test, |watch| self.run_watched(setup, watch))?;
        Ok(endless == Some(test) && run.used)
    }
}
