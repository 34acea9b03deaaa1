//! Every request to `python/joust_runner`, and every event from it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::assess::Test;
use crate::language::SourceOutline;
use crate::language::salvage::SalvagedFiles;

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RunnerMode {
    /// Only starts pytest, and freezes. Each copy then gets a [`RunnerStart`] of its own.
    Warm,
    /// Only imports the module.
    Import,
    /// Only parses the suite.
    Outline,
    /// Says how to salvage it.
    Salvage,
    /// Only finds the tests.
    Collect,
    #[default]
    Plain,
    /// Has pytest explain each assertion that fails, and sends [`RunnerEvent::Imported`].
    Explained,
    /// Explains assertions too, and reports the names that the buggy version lacks.
    Buggy,
    Coverage,
    /// Sends [`RunnerEvent::Flushed`] after each test.
    CoverageByTest,
    /// Reports which lines run.
    Traced,
}

/// The runner's first request. A frozen process later gets a [`Waking`](crate::assess::Waking) each time.
#[derive(Serialize)]
pub struct RunnerStart<'a> {
    pub mode: RunnerMode,
    pub root: String,
    pub module: &'a str,
    pub file: &'a str,
    /// `layout.py` explains these five.
    pub suite: PathBuf,
    pub home: PathBuf,
    pub is_project: bool,
    pub chosen: Option<&'a [PathBuf]>,
    pub is_addition: bool,
    /// The folder in which tests may lie within packages of the subject's.
    pub packages: PathBuf,
    pub tests: &'a [Test],
    /// The files and folders that are not to be collected.
    pub left_out: Vec<String>,
    /// The file that lists what the buggy version lacks.
    pub difference: Option<String>,
    pub mutant: Option<PlacedMutant>,
    pub suspect: Option<SuspectTest>,
    /// The folder of the mutants, if the process is to be copied.
    pub mutants: Option<String>,
    /// The tests whose use of the module's file hides no kill.
    pub code_bound: Vec<usize>,
    /// The folder of the subject's requirements.
    pub requirements: String,
    /// Those of their modules that a warm interpreter imports.
    pub preloaded: Vec<String>,
}

/// The mutant that is on the disk.
#[derive(Serialize)]
pub struct PlacedMutant {
    pub statement: [u32; 2],
    pub acts_at_import: bool,
}

/// A test that may loop without end, and the time after which a proof is tried.
#[derive(Serialize)]
pub struct SuspectTest {
    pub test: usize,
    pub after_ms: u64,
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
    /// Importing the module has raised this, which is no lack of another module.
    NeedsSetUp(String),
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
    /// Those since the last such event.
    Flushed(Vec<[i32; 2]>),
    /// The modules of the subject's requirements that the run has imported, in that order.
    Imported(Vec<String>),
    Outlined(Vec<SourceOutline>),
    Salvaged(SalvagedFiles),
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
