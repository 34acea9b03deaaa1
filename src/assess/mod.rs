//! The rules of measurement, for any language. `docs/measurement.md` states them.
//!
//! Nothing here starts a process. The rules ask a [`Language`] to run tests, and decide what the runs mean.

mod blame;
mod discounted;
mod fault;
mod goal;
mod mutation;
mod outcome;
mod phases;
mod placebo;
mod run;
mod run_recorder;
mod runner;
mod salvage;
mod stability;
mod stable_suite;
mod submission;
mod summary;
#[cfg(test)]
mod tests;
mod versions;

pub use discounted::DiscountedTests;
pub use fault::search_fault;
pub use goal::{Goal, GoalCounts, coverage_goals};
pub use mutation::{
    ControlRun, CopyFindings, FallbackReason, FastEngine, MutantFinding, MutantTracker, ProcessCopies, Walk,
    judge_in_copies,
};
pub use outcome::{
    Assessment, Details, Engine, FailingTest, FailureKind, FlakyReason, JudgedBy, LineCoverage, Mutant, MutantStatus,
    MutantVerdict, Test, UncompilableFile,
};
pub use phases::{AssessedSuite, AssessmentTooLong, CompiledSuite, Coverage, Language, assess};
pub use run::{RunWatch, SuiteRun, TestFailure, TestTimes, tests_by_class, tests_without};
pub use run_recorder::SuiteRunRecorder;
pub use runner::{CodeVersion, ReachedMutants, SuiteRunner};
pub use salvage::{Salvage, SalvageAction, SalvageCounts, SalvageStep, SalvageSummary};
pub use stable_suite::StableSuite;
pub use submission::{ClasspathEntry, Submission, SuiteSize};
pub use summary::{Summary, TestCounts};
pub use versions::{MEASURING_RULES, RuleTopic, corrected_since};
