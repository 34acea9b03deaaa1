//! Measures a JUnit suite: Java's implementation of the traits in [`crate::assess`].

mod compile;
mod copies;
mod coverage;
mod fast_engine;
mod follower;
mod frameworks;
mod launch;
mod matrix;
mod new_jvm;
mod preload;
mod resources;
mod salvage;
mod worker;
mod workspace;

use std::time::Duration;

use anyhow::Result;
use tracing::warn;

pub use matrix::{GoalMatrix, TestSet};
pub use salvage::salvaged_copy;

use super::answers;
use super::compiler::CompilerJvm;
use super::subject::{PreparedSubject, SubjectClasses};
use crate::assess::{
    AssessedSuite, Assessment, CodeVersion, CompiledSuite, Coverage, Engine, Language, ReachedMutants, RunWatch,
    Submission, SuiteRun, SuiteRunner, Test, assess,
};
use crate::sandbox::{self, Limits};
use launch::{RunnerPlugin, RunnerSetup};
use workspace::SuiteWorkspace;

pub type AssessedJavaSuite<'a> = AssessedSuite<SuiteWorkspace<'a>>;

/// See [`assess`] for `mutation`.
pub fn assess_suite<'a>(
    compiler: &'a CompilerJvm<'a>,
    subject: &'a PreparedSubject,
    submission: &'a Submission<'a>,
    mutation: Option<Engine>,
) -> Result<AssessedJavaSuite<'a>> {
    assess(SuiteWorkspace::new(compiler, subject, submission)?, mutation)
}

/// Like [`assess_suite`], for a caller that runs no more of the suite, and may want it salvaged.
pub fn assess_submission(
    compiler: &CompilerJvm,
    subject: &PreparedSubject,
    submission: &Submission,
    mutation: Option<Engine>,
    salvage: bool,
) -> Result<Assessment> {
    if salvage {
        return salvage::assess_salvaged(compiler, subject, submission, mutation);
    }
    let assessment = assess_suite(compiler, subject, submission, mutation)?.assessment;
    if assessment.summary.tests.classes == 0 && answers::has_only_answers(&submission.suite) {
        warn!(once = true, "{}: its tests are in Markdown or text files, which only salvage reads", submission.tool);
    }
    Ok(assessment)
}

impl Language for SuiteWorkspace<'_> {
    fn compile(&mut self) -> Result<CompiledSuite> {
        let library_warnings = self.lay_out()?;
        let compiled = compile::compile(self)?;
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
            CodeVersion::ControlForBuggy => run(SubjectClasses::Fixed, witness),
            CodeVersion::BuggyWithStubs => run(SubjectClasses::Stubbed(&self.place_stubs()?), witness),
        }?
        .run;
        for failure in &mut run.failures {
            failure.used |= match version {
                CodeVersion::Mutant(number) => !self.subject.mutants.list[number].reports_use,
                CodeVersion::Placebo => true,
                // The use of a changed resource or jar is not observed.
                CodeVersion::Buggy => self.version_change()?.reaches_beyond_classes,
                _ => false,
            };
        }
        Ok(run)
    }

    fn run_for_stability(
        &self,
        number: usize,
        tests: &[Test],
        retried: &[Test],
    ) -> Result<(SuiteRun, Option<SuiteRun>)> {
        let setup = RunnerSetup { hash_shift: number, ..RunnerSetup::of(SubjectClasses::Fixed) };
        new_jvm::run_two_plans(self, setup, tests, retried)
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
