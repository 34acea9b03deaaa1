//! Under the task `extend`: the assessment of each subject's own tests, which all its trials are measured against.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::layout::{EXISTING, existing_path};
use super::plan::PlannedTrial;
use super::{Store, checksummed_json};
use crate::assess::{Assessment, Details, MEASURING_RULES, Summary};
use crate::util::files::{self, Existing};

#[derive(Serialize, Deserialize)]
struct ExistingTestsFile {
    assessment: Summary,
    #[serde(flatten)]
    details: Details,
}

impl Store {
    /// The first assessment to be stored counts. A folder that is open only for reading is not believed, and gets a new one.
    pub fn existing_tests(
        &self,
        trial: &PlannedTrial,
        assess: impl FnOnce() -> Result<Option<Assessment>>,
    ) -> Result<Option<Assessment>> {
        if self.lease.is_none() {
            return assess();
        }
        let version = files::fingerprint(&(self.plan.parts_behind(trial.subject), MEASURING_RULES));
        let path = self.root.join(existing_path(trial.subject.id(), &version[..12]));
        let read = || {
            let (ExistingTestsFile { assessment, details }, is_intact) = checksummed_json::read(&path).ok()?;
            is_intact.then_some(Assessment { summary: assessment, details })
        };
        if let Some(stored) = read() {
            return Ok(Some(stored));
        }
        let Some(Assessment { summary, details }) = assess()? else { return Ok(None) };
        let bytes = checksummed_json::bytes(&ExistingTestsFile { assessment: summary, details })?;
        self.put(&path, &bytes, if path.exists() && read().is_none() { Existing::Replace } else { Existing::Keep })?;
        Ok(Some(read().with_context(|| files::cannot("read", &path))?))
    }

    pub(super) fn merge_existing_tests(&self, source: &Self) -> Result<()> {
        let theirs = files::listing(&[source.root.join(EXISTING)])?;
        theirs.iter().try_for_each(|(name, file)| {
            self.put(&self.root.join(EXISTING).join(name), &files::read(file)?, Existing::Keep)
        })
    }
}
