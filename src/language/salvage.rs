//! The part of salvage that is the same in every language. Each decides for itself what changes.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use anyhow::{Result, ensure};
use encoding_rs::UTF_8;
use serde::Deserialize;
use tempfile::TempDir;
use tracing::warn;

use super::Workbench;
use super::interface::ReadySubject;
use super::submission::Submission;
use crate::assess::{SalvageAction, SalvageStep};
use crate::sandbox::Limits;
use crate::util::files::{self, Links};
use crate::util::text::escape_line;

/// The changes that salvage asks for. The sandbox in which it runs changes no file itself.
#[derive(Deserialize)]
pub struct SalvagedFiles {
    /// The new text of each, by its path in the suite.
    written: BTreeMap<String, String>,
    removed: Vec<String>,
    steps: Vec<SalvageStep>,
}

impl SalvagedFiles {
    /// For an attempt that has changed nothing.
    pub fn given_up(reason: String) -> Self {
        Self { written: BTreeMap::new(), removed: Vec::new(), steps: vec![gave_up(".".into(), reason)] }
    }

    pub fn too_slow(limits: &Limits) -> Self {
        Self::given_up(format!("salvage did not end within limits.suite_time, {}", limits.suite_time))
    }

    pub fn apply(self, suite: &Path) -> Result<Vec<SalvageStep>> {
        for name in self.removed.iter().chain(self.written.keys()) {
            let is_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
            ensure!(is_inside && !name.is_empty(), "salvage named the file {name:?}, which is not in the suite");
            files::remove(&suite.join(name))?;
        }
        self.written.iter().try_for_each(|(name, text)| files::write(&suite.join(name), text))?;
        Ok(self.steps)
    }
}

fn gave_up(file: String, reason: String) -> SalvageStep {
    SalvageStep { file, action: SalvageAction::GaveUp, what: String::new(), reason }
}

impl dyn ReadySubject + '_ {
    /// A folder with the suite as salvage leaves it, and the steps that led there.
    pub fn salvaged_copy(&self, bench: &Workbench, submission: &Submission) -> Result<(TempDir, Vec<SalvageStep>)> {
        let copy = bench.host.cache.scratch()?;
        files::copy_tree(&submission.suite, copy.path())?;
        let salvaged = Submission { suite: copy.path().to_owned(), ..submission.clone() };
        let mut steps = self.decode_answers(&salvaged)?;
        steps.extend(self.salvage(bench, &salvaged)?);
        Ok((copy, steps))
    }

    /// Saves each file with tests as plain UTF-8, which is all that the rest of salvage reads.
    fn decode_answers(&self, Submission { suite, tool, .. }: &Submission) -> Result<Vec<SalvageStep>> {
        let mut steps = Vec::new();
        for item in files::walk(suite, Links::Keep) {
            let (relative, entry) = item?;
            let is_data = !entry.file_type().is_file() || relative.iter().any(|part| part == "resources");
            if is_data || !self.language().holds_tests(entry.path()) {
                continue;
            }
            let (file, bytes) = (relative.display().to_string(), files::read(entry.path())?);
            let (text, encoding, is_malformed) = UTF_8.decode(&bytes);
            let what = encoding.name().to_owned();
            let is_source = self.language().is_source(&relative);
            if is_source && encoding == UTF_8 && self.language().reads_any_encoding && !text.contains('\0') {
                continue;
            } else if is_malformed || text.contains('\0') {
                let reason = format!("it is not text in {what}; save it as UTF-8");
                warn!("{tool}'s {} for {} is not salvaged: {reason}", escape_line(&file), self.id());
                steps.push(gave_up(file, reason));
                continue;
            }
            // Answers that were joined into one file may each have a mark.
            let text = if is_source { text } else { text.replace('\u{feff}', "").into() };
            if text.as_bytes() != bytes {
                files::write(entry.path(), text.as_bytes())?;
                // An answer is no part of the measured suite, so losing the mark of UTF-8 is no step for it.
                let step = match encoding == UTF_8 {
                    true => is_source.then(|| (SalvageAction::Trimmed, "1 character(s)".to_owned())),
                    false => Some((SalvageAction::Decoded, what)),
                };
                steps.extend(step.map(|(action, what)| SalvageStep { file, action, what, reason: String::new() }));
            }
        }
        Ok(steps)
    }
}
