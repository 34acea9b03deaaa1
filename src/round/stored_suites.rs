//! Matches the folder of `builtin: replay` with a round's subjects and runs.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use subjects::{Name, Subject};
use tracing::warn;

use crate::language::Language;
use crate::tool::ToolDescription;
use crate::tool::samples::{Samples, samples_in};

/// How many missing samples a warning names.
const NAMED: usize = 10;

/// The subjects for which a tool has a sample for each run.
#[derive(Default)]
pub struct StoredSamples(BTreeMap<Name, Samples>);

impl StoredSamples {
    /// Also tells the tool how its folder is laid out.
    pub fn find(tool: &mut ToolDescription, subjects: &[Subject], language: &dyn Language) -> Result<Self, String> {
        let folder = &tool.folder.clone().unwrap_or_default();
        let (found, lacking): (Vec<_>, Vec<_>) =
            subjects.iter().partition(|subject| folder.join(subject.id.as_str()).is_dir());
        let mut stored = Self::default();
        if found.is_empty() {
            warn_of_merged_samples(tool, folder, language);
            return Ok(stored);
        }
        tool.env.insert("JOUST_REPLAY".into(), "each".into());
        for subject in lacking {
            warn!("{} has no folder {}, and so no tests for it", tool.name, subject.id);
        }
        for subject in found {
            let own = folder.join(subject.id.as_str());
            match samples_in(&own)? {
                samples if samples.is_empty() => warn_of_merged_samples(tool, &own, language),
                samples => drop(stored.0.insert(subject.id.clone(), samples)),
            }
        }
        tool.has_samples = !stored.0.is_empty();
        Ok(stored)
    }

    pub fn highest_run(&self) -> u32 {
        self.0.values().flat_map(Samples::keys).copied().max().unwrap_or_default()
    }

    /// Of the samples that these runs lack, and those that they leave unused.
    pub fn warnings(&self, tool: &Name, runs: u32) -> Vec<String> {
        let (mut missing, mut unused) = (Vec::new(), Vec::new());
        for (subject, samples) in &self.0 {
            let name = |run: u32| format!("{subject}/{run}");
            missing.extend((1..=runs).filter(|run| !samples.contains_key(run)).map(name));
            unused.extend(samples.keys().copied().filter(|run| !(1..=runs).contains(run)).map(name));
        }
        let list = |names: &[String]| {
            let more = if names.len() > NAMED { ", and more" } else { "" };
            format!("{} sample(s) ({}{more})", names.len(), names[..names.len().min(NAMED)].join(", "))
        };
        let warnings = [
            (!missing.is_empty()).then(|| format!("{tool} is missing {}; each of those runs scores 0", list(&missing))),
            (!unused.is_empty())
                .then(|| format!("{tool} has {} that no run uses; runs go from 1 to {runs}", list(&unused))),
        ];
        warnings.into_iter().flatten().collect()
    }
}

/// In one suite, the second sample's classes would count as duplicates of the first's.
fn warn_of_merged_samples(tool: &ToolDescription, suite: &Path, language: &dyn Language) {
    let numbered = Regex::new(r"(?i)^((run|sample|seed|rep|attempt|trial|answer|response)[-_ ]?)?\d+$")
        .expect("the pattern is valid");
    let is_numbered = |path: &PathBuf| numbered.is_match(&path.file_stem().unwrap_or_default().to_string_lossy());
    let entries = fs::read_dir(suite).into_iter().flatten().flatten().map(|entry| entry.path());
    let count = entries
        .filter(is_numbered)
        .filter(|path| language.holds_tests(path) || language.tree_holds_tests(path))
        .count();
    if count > 1 {
        warn!(
            "{}: all of {} is taken as one suite; if its numbered parts are samples, lay them out as \
             SUBJECT/1, SUBJECT/2 and so on",
            tool.name,
            suite.display()
        );
    }
}

#[test]
fn missing_and_unused_samples_are_named() {
    let samples = |runs: [u32; 2]| runs.map(|run| (run, Default::default())).into();
    let stored =
        StoredSamples([("A".parse().unwrap(), samples([0, 1])), ("B".parse().unwrap(), samples([1, 2]))].into());
    assert_eq!(stored.highest_run(), 2);
    assert_eq!(
        stored.warnings(&"t".parse().unwrap(), 2),
        [
            "t is missing 1 sample(s) (A/2); each of those runs scores 0",
            "t has 1 sample(s) (A/0) that no run uses; runs go from 1 to 2"
        ]
    );
}
