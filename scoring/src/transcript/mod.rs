//! JUGE's `transcript.csv`: one row for each trial.

mod read;
mod row;
mod write;

pub use crate::sheet::Error;
pub use read::{has_tool_column, read, read_as};
pub use write::{cell, text, write};

/// The columns, in JUGE's order.
pub const COLUMNS: [&str; 25] = [
    "tool",
    "benchmark",
    "class",
    "run",
    "preparationTime",
    "generationTime",
    "executionTime",
    "testcaseNumber",
    "uncompilableNumber",
    "brokenTests",
    "failTests",
    "linesTotal",
    "linesCovered",
    "linesCoverageRatio",
    "conditionsTotal",
    "conditionsCovered",
    "conditionsCoverageRatio",
    "mutantsTotal",
    "mutantsCovered",
    "mutantsCoverageRatio",
    "mutantsKilled",
    "mutantsKillRatio",
    "mutantsAlive",
    "timeBudget",
    "totalTestClasses",
];

/// A further column, only in a transcript where subjects share a bug.
const BUG: &str = "bug";

/// Further columns, only in a transcript of another task than the competition's.
pub const TASK_COLUMNS: [&str; 3] = ["task", "failToFail", "passToFail"];

/// What stands in each measurement of a lost trial.
const LOST: &str = "?";
