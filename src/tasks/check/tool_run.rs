//! One run of the tool that is being checked.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::causes;
use crate::language::Language;
use crate::tool::generation::{DialogueObservations, Generation, ToolOutputPaths};
use crate::util::checklist::CheckResult;
use crate::util::files::{self, Links};

/// What is read of each file that may be a log.
const LOG_BYTES: u64 = 1 << 20;

/// One run of the tool, and what it left.
pub struct ToolRun<'a> {
    pub generation: Generation,
    pub observed: DialogueObservations,
    pub output: ToolOutputPaths,
    /// Its log, and its files that may be logs.
    pub evidence: String,
    /// The tool's folder on the host, to which a path may be hard-coded.
    pub origin: &'a Path,
    pub language: &'static dyn Language,
}

/// The start of a file, or nothing if it cannot be read.
pub fn read_start(file: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = File::open(file).and_then(|file| file.take(LOG_BYTES).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}

impl ToolRun<'_> {
    /// A failure, with the cause that the logs show, or else with the usual remedy.
    pub fn fails(&self, problem: &str, usual: &str) -> CheckResult {
        match causes::find(&self.evidence, self.origin, self.language) {
            Some((cause, remedy)) => CheckResult::failed(&format!("{problem}\n{cause}"), &remedy),
            None => CheckResult::failed(problem, usual),
        }
    }

    /// Their paths within the tree.
    pub fn sources(&self, tree: &Path) -> Vec<PathBuf> {
        let all = files::walk(tree, Links::Keep).flatten().map(|(file, _)| file);
        all.filter(|file| self.language.is_source(file)).collect()
    }
}
