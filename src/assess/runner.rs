//! How the rules have tests run. Each language implements this.

use std::collections::BTreeSet;

use anyhow::Result;

use super::outcome::Test;
use super::run::{RunWatch, SuiteRun};
use crate::sandbox::Limits;

/// The version of the subject that a run has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeVersion {
    Fixed,
    /// The fixed version with the mutant of this number.
    Mutant(usize),
    /// The fixed version with other code and the same behaviour.
    Placebo,
    Buggy,
    /// The fixed version, observed in the same way as the buggy one, so that the two runs differ only in the change.
    ControlForBuggy,
    /// The buggy version with stubs for the members that it lacks.
    BuggyWithStubs,
    /// The buggy version with other code and the same behaviour. Only a subject of the task `reveal` has it.
    BuggyPlacebo,
}

/// What a run with every mutant switched off shows.
pub struct ReachedMutants {
    /// The mutants whose instructions were executed.
    pub mutants: BTreeSet<usize>,
    /// False if a test failed in that run. The suite may then reach more mutants.
    pub is_complete: bool,
}

impl ReachedMutants {
    /// A run with the mutant may report too much: the next instruction for one that is removed, or any process that a
    /// test starts. So `own_report` is trusted only if a test failed in this run.
    pub fn includes(&self, mutant: usize, own_report: bool) -> bool {
        self.mutants.contains(&mutant) || own_report && !self.is_complete
    }
}

/// One of the five runs, and that of the broken tests which were tried again after it.
pub type StabilityRun = (SuiteRun, Option<SuiteRun>);

/// Runs tests of one compiled suite, in the order of `tests`, which are sorted. Each run has a process of its own.
pub trait SuiteRunner {
    /// Names the suite in messages.
    fn label(&self) -> String;

    /// What messages call the process that runs tests, such as "JVM".
    fn process_name(&self) -> &'static str;

    fn limits(&self) -> &Limits;

    fn mutant_count(&self) -> usize;

    /// Where the use of a change cannot be observed, every failure has [`TestFailure::used`] set. So has each
    /// failure on the placebo, which a test can tell without running it.
    fn run(&self, version: CodeVersion, tests: &[Test], watch: RunWatch) -> Result<SuiteRun>;

    /// One of the five runs on the fixed version. Runs with different numbers have different hash codes, and all other
    /// runs have those of number 0. If `tests` come to their end, the same process goes on to run `retried`.
    fn run_for_stability(&self, number: usize, tests: &[Test], retried: &[Test]) -> Result<StabilityRun>;

    /// Like [`Self::run_for_stability`], in a copy of a warm process. `None` if there is none of that number.
    fn run_warm_for_stability(&self, number: usize, tests: &[Test], retried: &[Test]) -> Result<Option<StabilityRun>>;

    /// Like [`Self::run`], in a copy of a warm process, if there is one for this version.
    fn run_warm(&self, version: CodeVersion, tests: &[Test], watch: RunWatch) -> Result<Option<SuiteRun>>;

    /// From now on there is no warm process.
    fn forbid_warm_runs(&self);

    fn reached_mutants(&self, tests: &[Test]) -> Result<ReachedMutants>;

    /// Whether there is a [`CodeVersion::BuggyWithStubs`].
    fn buggy_version_needs_stubs(&self) -> Result<bool>;
}
