//! Every request to `python/joust_runner`, and every event from it.

use serde::{Deserialize, Serialize};

use crate::assess::Test;

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RunnerMode {
    /// Only imports the module.
    Import,
    /// Only finds the tests.
    Collect,
    #[default]
    Plain,
    /// Has pytest explain each assertion that fails.
    Explained,
    /// Likewise, and reports the names that the buggy version lacks.
    Buggy,
    Coverage,
    /// Reports which lines run.
    Traced,
}

/// The runner's first request.
#[derive(Default, Serialize)]
pub struct RunnerStart {
    pub mode: RunnerMode,
    pub root: String,
    pub module: String,
    pub file: String,
    pub suite: String,
    /// The file and the name of each test.
    pub files: Vec<String>,
    pub names: Vec<String>,
    /// The files and folders that are not to be collected.
    pub left_out: Vec<String>,
    /// The file that lists what the buggy version lacks.
    pub difference: String,
    /// Of the mutant that is on the disk.
    pub statement: Vec<u32>,
    pub acts_at_import: bool,
    /// A test that may loop without end, and the milliseconds after which to try a proof.
    pub suspect: Vec<usize>,
    /// The folder of the mutants, if the process is to be copied.
    pub mutants: Vec<String>,
    /// The tests whose use of the module's file hides no kill.
    pub code_bound: Vec<usize>,
}

/// What a frozen process or its copy is to do.
#[derive(Serialize)]
pub struct WakeRequest {
    /// Comes back in [`RunnerEvent::Awake`].
    pub number: u64,
    /// The checkpoints at which it freezes.
    pub stops: Vec<usize>,
    pub mutant: Vec<usize>,
}

/// When each line first ran.
#[derive(Clone, Default, Deserialize)]
pub struct LineTrace {
    /// Each line with the checkpoint before it. -1 stands for before the first.
    pub first: Vec<(u32, i64)>,
    /// Likewise, when something first took the line's bytecode, which it may run unseen.
    pub read: Vec<(u32, i64)>,
    /// The checkpoint after which lines may first have run unseen.
    pub blind_from: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunnerEvent {
    /// The suite's code, or the subject's, runs from here on.
    Ready,
    /// The tests that a file seems to have, by its text. None for a file without any that can be parsed.
    Declared {
        file: String,
        tests: Option<u64>,
        is_candidate: bool,
    },
    Collecting(String),
    /// The path is empty for the whole suite.
    Uncollectable {
        path: String,
        message: String,
    },
    Found(Test),
    /// The index of a file among those of the plan.
    Class(usize),
    Started(usize),
    Finished,
    Skipped,
    Failed {
        test: Option<usize>,
        message: String,
        met_missing: bool,
        exhausted: bool,
    },
    Missed(usize),
    MetMissing,
    Used,
    /// The module can now matter where no line is seen, for this reason.
    Escaped(String),
    Traced(LineTrace),
    /// The jumps between the module's lines, as coverage.py records them.
    Covered(Vec<[i32; 2]>),
    Done,
    Checkpoint(usize),
    Frozen(i32),
    CannotFreeze,
    Awake(u64),
    /// The copy's mutant would have mattered before its checkpoint.
    TooLate,
    /// Whether the running test is proven never to end.
    Endless(bool),
    /// joust's own code has raised this error, and the process ends.
    RunnerFailed(String),
}

/// The error for [`RunnerEvent::RunnerFailed`]. It is the harness's, so the trial gets no figure from it.
pub fn runner_failure(error: &str) -> anyhow::Error {
    anyhow::anyhow!(
        "joust's runner has failed in the tests' interpreter, perhaps by what a test has left patched: {error}"
    )
}
