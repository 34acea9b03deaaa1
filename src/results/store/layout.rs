//! The names of the files and folders in a results folder. No code outside the store knows them.
//! `docs/results.md` describes them.

use std::path::Path;

use subjects::Name;

use crate::cache::InputFile;
use crate::tool::generation::ToolOutputPaths;

pub const PLAN: &str = "plan.json";
pub const TRANSCRIPT: &str = "transcript.csv";
/// Further metrics: what commands have printed, and ratings.
pub const METRICS: &str = "metrics.json";
/// Only in a package that `joust publish` has written.
pub const PUBLICATION: &str = "publication.json";
pub const TRIALS: &str = "trials";
/// Earlier attempts at trials, and earlier plans.
pub const ATTEMPTS: &str = "attempts";
/// Why the harness gave trials up.
pub const FAILURES: &str = "failures";
/// The ledger of what models have cost.
pub const SPENDING: &str = "spending";
/// The leases of the jousts that are writing, with their drafts.
pub const WORK: &str = "work";

// In a trial's folder, beside the files of `tool_output`.
pub const RECORD: &str = "record.json";
/// The record as it was before assessment. It is never rewritten, so a damaged record does not cost the tool's run.
pub const GENERATION: &str = "generation.json";
pub const DETAILS: &str = "details.json";

/// What Slurm's jobs need, and what is in that folder.
pub mod slurm {
    pub const FOLDER: &str = "slurm";
    pub const LOGS: &str = "logs";
    pub const ARRAYS: &str = "arrays";
    pub const CLUSTERS: &str = "clusters";
    pub const PREPARED: &str = "prepared";
    pub const CANCELLED: &str = "cancelled";
}

/// A trial's folder.
pub fn trial_path(tool: &str, subject: &str, budget: u64, run: u32) -> String {
    format!("{TRIALS}/{tool}/{subject}/{budget}s/{run}")
}

pub fn input_path(input: &InputFile) -> String {
    format!("inputs/{}", input.file_name())
}

pub fn mutants_path(subject: &Name) -> String {
    format!("mutants/{subject}.json")
}

/// The assessments of the projects' own tests.
pub const EXISTING: &str = "existing";

/// `version` stands for all that the assessment depends on.
pub fn existing_path(subject: &Name, version: &str) -> String {
    format!("{EXISTING}/{subject}-{version}.json")
}

/// Lists of mutants that older measuring rules have made, each named after its checksum.
pub const EARLIER_MUTANTS: &str = "mutants/earlier";

/// The files of a tool's run, in a trial's folder or a draft of one.
pub fn tool_output(folder: &Path) -> ToolOutputPaths {
    let [suite, left, log, file_list] = ["suite", "left", "tool.log", "checksums.json"].map(|name| folder.join(name));
    ToolOutputPaths { suite, left, log, file_list, exchanges: folder.join("exchanges.jsonl") }
}
