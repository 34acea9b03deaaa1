//! Each subject's list of mutants, which the verdicts of its trials follow in order.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use subjects::Name;

use super::Store;
use super::layout::{self, EARLIER_MUTANTS};
use super::record::Record;
use crate::assess::Mutant;
use crate::language::ReadySubject;
use crate::util::files::{self, Existing};

impl Store {
    /// Where in the folder the list is that this record was assessed with.
    pub fn mutants_path(&self, subject: &Name, record: &Record) -> String {
        let checksum = record.assessment.as_ref().map(|assessed| &assessed.mutants_sha256);
        // A record may come from anyone, and this becomes a path.
        let earlier = checksum.filter(|it| it.chars().all(|c| c.is_ascii_hexdigit())).map(|it| earlier_path(it));
        earlier.filter(|path| self.root.join(path).exists()).unwrap_or_else(|| layout::mutants_path(subject))
    }

    pub fn mutants(&self, subject: &Name, record: &Record) -> Result<Vec<Mutant>> {
        // Its task has run none.
        if record.assessment.as_ref().is_some_and(|assessed| assessed.summary.mutants.total == 0) {
            return Ok(Vec::new());
        }
        files::read_json(&self.root.join(self.mutants_path(subject, record)))
    }

    pub(super) fn latest_mutants_file(&self, subject: &Name) -> PathBuf {
        self.root.join(layout::mutants_path(subject))
    }

    /// Keeps a subject's mutants, and returns the checksum of their list. All its trials have the same, except that
    /// later rules may leave some out.
    pub fn keep_mutants(&self, subject: &dyn ReadySubject) -> Result<String> {
        let (path, mutants) = (self.latest_mutants_file(subject.id()), subject.mutants());
        if let Ok(stored) = files::read_json::<Vec<Mutant>>(&path) {
            if stored.iter().eq(mutants.iter().copied()) {
                return files::checksum(&path);
            }
            let known: HashSet<_> = stored.iter().map(Mutant::identity).collect();
            let is_part = mutants.iter().all(|mutant| known.contains(&mutant.identity()));
            ensure!(is_part, "this joust makes other mutants than {} lists", path.display());
            self.keep_earlier_mutants(&path)?;
        }
        let bytes = serde_json::to_vec_pretty(&mutants)?;
        self.put(&path, &bytes, Existing::Replace)?;
        Ok(files::digest(&bytes))
    }

    /// Takes each list of another folder's that this one lacks.
    pub(super) fn merge_mutants(&self, source: &Self) -> Result<()> {
        for subject in self.plan.subjects.iter().map(|subject| subject.id()) {
            let [ours, theirs] = [self, source].map(|store| store.latest_mutants_file(subject));
            if theirs.exists() {
                self.put(&ours, &files::read(&theirs)?, Existing::Keep)?;
                if files::checksum(&ours)? != files::checksum(&theirs)? {
                    self.keep_earlier_mutants(&theirs)?;
                }
            }
        }
        files::listing(&[source.root.join(EARLIER_MUTANTS)])?.values().try_for_each(|it| self.keep_earlier_mutants(it))
    }

    fn keep_earlier_mutants(&self, list: &Path) -> Result<()> {
        let bytes = files::read(list)?;
        self.put(&self.root.join(earlier_path(&files::digest(&bytes))), &bytes, Existing::Keep)
    }
}

fn earlier_path(checksum: &str) -> String {
    format!("{EARLIER_MUTANTS}/{checksum}.json")
}
