//! Measures a JUnit suite: Java's implementation of the traits in [`crate::assess`].

mod build_settings;
mod compile;
mod copies;
mod coverage;
mod fast_engine;
mod frameworks;
mod launch;
mod listing;
mod new_jvm;
mod observed;
mod preload;
mod resources;
mod salvage;
mod warm_jvm;
mod worker;
mod worker_verdict;
mod workspace;

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Duration;

use anyhow::Result;
use tracing::warn;

pub use build_settings::BuildSettings;
pub use salvage::salvage;
pub use workspace::SuiteWorkspace;

use super::subject::SubjectClasses;
use crate::assess::{
    CodeVersion, CompiledSuite, Coverage, Goal, ReachedMutants, RunWatch, StabilityRun, SuiteDriver, SuiteRun,
    SuiteRunner, Test,
};
use crate::sandbox::{self, Limits};
use launch::{RunnerPlugin, RunnerSetup};

impl SuiteDriver for SuiteWorkspace<'_> {
    fn compile(&mut self) -> Result<CompiledSuite> {
        let library_warnings = self.lay_out()?;
        let compiled = compile::compile(self)?;
        if !compiled.tests.is_empty() {
            self.allow_warm_runs()?;
        }
        for warning in &library_warnings {
            warn!(once = true, "{}: {warning}", self.submission.tool);
        }
        Ok(CompiledSuite { library_warnings, ..compiled })
    }

    fn has_buggy_version(&self) -> bool {
        self.subject.frozen.buggy.is_some()
    }

    fn coverage(&self, tests: &[Test]) -> Result<Coverage> {
        let probes = match self.known_probes.take() {
            Some((count, known)) if count == tests.len() => known,
            _ => coverage::run_for_probes(self, tests)?,
        };
        coverage::count(self, probes)
    }

    fn coverage_by_test(&self, tests: &[Test]) -> Result<Vec<(Range<usize>, BTreeSet<Goal>)>> {
        coverage::by_test(self, tests)
    }

    fn cpu_time(&self) -> Duration {
        sandbox::thread_cpu() + self.compiler.cpu_time()
    }
}

impl SuiteRunner for SuiteWorkspace<'_> {
    fn label(&self) -> String {
        format!("{}'s suite for {}", self.submission.tool, self.subject.frozen.id)
    }

    fn process_name(&self) -> &'static str {
        "JVM"
    }

    fn limits(&self) -> &Limits {
        self.host.limits()
    }

    fn mutant_count(&self) -> usize {
        self.subject.mutants.list.len()
    }

    fn run(&self, version: CodeVersion, tests: &[Test], watch: RunWatch) -> Result<SuiteRun> {
        let run = |classes: SubjectClasses, plugin| {
            new_jvm::run_watched(self, RunnerSetup { plugin, ..RunnerSetup::of(classes) }, tests, watch)
        };
        let witness = Some(RunnerPlugin::Witness);
        let mut run = match version {
            CodeVersion::Fixed => run(SubjectClasses::Fixed, None),
            CodeVersion::Mutant(number) => run(SubjectClasses::Mutant(&self.place_mutant(number)?), None),
            CodeVersion::Placebo => run(SubjectClasses::Placebo, None),
            CodeVersion::Buggy => run(SubjectClasses::Buggy, witness),
            CodeVersion::BuggyPlacebo => run(SubjectClasses::BuggyPlacebo, witness),
            CodeVersion::ControlForBuggy => run(SubjectClasses::Fixed, witness),
            CodeVersion::BuggyWithStubs => run(SubjectClasses::Stubbed(&self.place_stubs()?), witness),
        }?
        .run;
        for failure in &mut run.failures {
            failure.used |= match version {
                CodeVersion::Mutant(number) => !self.subject.mutants.list[number].reports_use,
                CodeVersion::Placebo => true,
                // The use of a changed resource, jar or constant is not observed.
                CodeVersion::Buggy => self.is_recompiled || self.version_change()?.reaches_beyond_classes,
                _ => false,
            };
        }
        Ok(run)
    }

    fn run_for_stability(&self, number: usize, tests: &[Test], retried: &[Test]) -> Result<StabilityRun> {
        let lists_classes = number == 0 && self.wants_loaded_classes(tests);
        let setup = RunnerSetup { hash_shift: number, lists_classes, ..RunnerSetup::of(SubjectClasses::Fixed) };
        new_jvm::run_two_plans(self, setup, tests, retried)
    }

    fn run_warm_for_stability(&self, number: usize, tests: &[Test], retried: &[Test]) -> Result<Option<StabilityRun>> {
        let setup = RunnerSetup { hash_shift: number, ..RunnerSetup::of(SubjectClasses::Fixed) };
        new_jvm::run_warm(
            self,
            setup,
            tests,
            retried,
            RunWatch { time_limit: &|_| self.test_limit(), enough: &|_| false },
        )
    }

    fn run_warm(&self, version: CodeVersion, tests: &[Test], watch: RunWatch) -> Result<Option<SuiteRun>> {
        let setup = match version {
            CodeVersion::Placebo => RunnerSetup::of(SubjectClasses::Placebo),
            CodeVersion::Buggy if !self.is_recompiled => {
                RunnerSetup { plugin: Some(RunnerPlugin::Witness), ..RunnerSetup::of(SubjectClasses::Buggy) }
            }
            _ => return Ok(None),
        };
        Ok(new_jvm::run_warm(self, setup, tests, &[], watch)?.map(|(run, _)| run))
    }

    fn forbid_warm_runs(&self) {
        self.warm.forbid();
    }

    fn reached_mutants(&self, tests: &[Test]) -> Result<ReachedMutants> {
        let (probes, is_complete) = coverage::run_for_sites(self, tests)?;
        let all = &self.subject.mutants.list;
        let reached = (0..all.len()).filter(|&number| all[number].sites.iter().any(|&site| probes.has_reached(site)));
        Ok(ReachedMutants { mutants: reached.collect(), is_complete })
    }

    fn buggy_version_needs_stubs(&self) -> Result<bool> {
        self.has_stubs()
    }
}
