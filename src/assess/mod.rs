//! The rules of measurement, for any language. `docs/measurement.md` states them.
//!
//! Nothing here starts a process. The rules ask a [`SuiteDriver`] to run tests, and decide what the runs mean.

mod blame;
mod counts;
mod discounted;
mod fault;
mod follower;
mod gain;
mod goal;
mod matrix;
mod mutation;
mod outcome;
mod phases;
mod placebo;
mod run;
mod run_recorder;
mod runner;
mod salvage;
mod single_run;
mod stability;
mod stable_suite;
mod summary;
mod task_outcome;
#[cfg(test)]
mod tests;
mod transitions;
mod versions;

pub use blame::{Blame, blame};
pub use counts::CoverageCounts;
pub use discounted::DiscountedTests;
pub use follower::{FollowedRun, RunFollower, RunObservations, RunStep};
pub use gain::ExistingReach;
pub use goal::{Goal, GoalCounts, coverage_goals};
pub use matrix::{GoalMatrix, TestSet};
pub use mutation::{
    Copies, CopyableRunner, FallbackReason, FastEngine, KillerFinder, Killers, MutantFinding, MutantTracker,
    ProcessCopies, Runaway, Uncopyable, Waking, copier_reply,
};
#[cfg(test)]
pub use outcome::FlakyReason;
pub use outcome::{
    Assessment, Details, Engine, FailingTest, FailureKind, JudgedBy, LineCoverage, Mutant, MutantStatus, MutantVerdict,
    Test, UncompilableFile,
};
pub use phases::{AssessedSuite, AssessmentTooLong, CompiledSuite, Coverage, SuiteDriver, assess};
pub use run::{RunWatch, SuiteRun, TestFailure, tests_by_class, tests_without};
pub use run_recorder::SuiteRunRecorder;
pub use runner::{CodeVersion, ReachedMutants, StabilityRun, SuiteRunner};
pub use salvage::{Salvage, SalvageAction, SalvageCounts, SalvageStep, SalvageSummary};
pub use single_run::{SingleRun, run_once};
pub use stable_suite::StableSuite;
pub use summary::{Summary, TestCounts};
pub use task_outcome::{AddedGoal, GainCounts, Transition, TransitionCounts};
pub use versions::{MEASURING_RULES, RuleTopic, corrected_since};
