//! The subjects of a round on this machine. Each is made ready once, at the latest for its first trial.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use subjects::Name;

use crate::assess::ExistingReach;
use crate::language::{self, ReadySubject, StoredSubject};
use crate::sandbox::Host;
use crate::util::exit::refusal_reason;
use crate::util::pause;

/// For how long subjects are made ready before the first trial. So a small round refuses an unfit one at once.
const PATIENCE: Duration = Duration::from_secs(60);

/// A subject cannot be measured. A retry would find the same, so there is none, and none of its tools is started.
#[derive(Clone, Debug, thiserror::Error)]
#[error("subject {id} is unfit: {reason}. Mend it or leave it out, and go on with --update")]
pub struct UnfitSubject {
    id: Name,
    reason: String,
}

type Readiness = OnceLock<Result<Box<dyn ReadySubject>, UnfitSubject>>;

pub struct RoundSubjects {
    all: BTreeMap<Name, (StoredSubject, Readiness)>,
    /// Under `extend`: what the project's own tests reach, once that is known.
    existing: BTreeMap<Name, Mutex<Option<Arc<ExistingReach>>>>,
    requires_mutants: bool,
    impatient_from: Instant,
}

impl RoundSubjects {
    pub(super) fn new(requires_mutants: bool) -> Self {
        let impatient_from = Instant::now() + pause::length(PATIENCE);
        Self { all: BTreeMap::new(), existing: BTreeMap::new(), requires_mutants, impatient_from }
    }

    /// Whether further subjects are better left for their first trials.
    pub(super) fn is_impatient(&self) -> bool {
        Instant::now() > self.impatient_from
    }

    pub(super) fn add_ready(&mut self, ready: Box<dyn ReadySubject>) {
        self.existing.entry(ready.id().clone()).or_default();
        self.all.insert(ready.id().clone(), (ready.stored(), Ok(ready).into()));
    }

    pub(super) fn add_frozen(&mut self, frozen: StoredSubject) {
        self.existing.entry(frozen.id().clone()).or_default();
        self.all.insert(frozen.id().clone(), (frozen, OnceLock::new()));
    }

    /// Fails with [`UnfitSubject`] if that is the cause.
    pub fn get(&self, host: &Host, id: &Name) -> Result<&dyn ReadySubject> {
        let (frozen, cell) = self.all.get(id).context("the subject is not prepared")?;
        let ready = match cell.get() {
            Some(known) => known,
            None => {
                let unfit = |reason| Err(UnfitSubject { id: id.clone(), reason });
                let outcome = match frozen.ready(host).and_then(|ready| ready.seen_by_tools(host).map(|_| ready)) {
                    Ok(ready) => {
                        language::lack_of_mutants(&*ready).filter(|_| self.requires_mutants).map_or(Ok(ready), unfit)
                    }
                    Err(error) => unfit(refusal_reason(&error).ok_or(error)?),
                };
                cell.get_or_init(|| outcome)
            }
        };
        Ok(ready.as_deref().map_err(Clone::clone)?)
    }

    /// One lane finds it, while any other waits.
    pub(super) fn existing_reach(
        &self,
        id: &Name,
        find: impl FnOnce() -> Result<Option<ExistingReach>>,
    ) -> Result<Option<Arc<ExistingReach>>> {
        let known = self.existing.get(id).context("the subject is not prepared")?;
        let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
        if known.is_none() {
            *known = find()?.map(Arc::new);
        }
        Ok(known.clone())
    }

    pub fn all(&self, host: &Host) -> Result<Vec<&dyn ReadySubject>> {
        self.all.keys().map(|id| self.get(host, id)).collect()
    }
}
