//! Checks a results folder against itself, and against a new assessment. It never writes there.

mod again;
mod discrepancy;
mod original;
mod scores;
mod stored;

use anyhow::Result;

pub use discrepancy::Discrepancy;
pub use original::compare_with_original;

use crate::assess::Engine;
use crate::results::store::{PlannedTrial, Store};
use crate::round::{self, PreparedRound};
use crate::sandbox::Host;
use crate::sandbox::cores::Lane;
use stored::StoredFilesCheck;

pub struct VerifyOptions {
    /// How many suites to assess again, at most.
    pub sample: usize,
    /// Chooses them.
    pub seed: u64,
    pub engine: Engine,
}

pub struct Verification {
    pub discrepancies: Vec<Discrepancy>,
    /// The number of trials whose files were checked.
    pub checked: usize,
    /// The folders of the trials that were assessed again.
    pub assessed_again: Vec<String>,
    /// Why this machine could not assess them. What the checksums have shown holds even so.
    pub failure: Option<anyhow::Error>,
}

/// Without assessing anything.
pub fn check_files(store: &Store) -> Vec<Discrepancy> {
    stored::check(store).discrepancies
}

/// `open_machine` is called only if there are suites to assess.
pub fn verify(
    store: &Store,
    options: &VerifyOptions,
    open_machine: impl FnOnce() -> Result<(Host, Vec<Lane>)>,
) -> Verification {
    let StoredFilesCheck { mut discrepancies, generated, sound: mut sample } = stored::check(store);
    fastrand::Rng::with_seed(options.seed).shuffle(&mut sample);
    sample.truncate(options.sample);
    sample.sort_by_cached_key(|(trial, _)| (trial.subject.frozen().map(|it| it.runtime_release()), trial.path()));
    let trials: Vec<PlannedTrial> = sample.iter().map(|(trial, _)| *trial).collect();
    let assess_sample = || {
        let (host, lanes) = open_machine()?;
        let subjects = round::prepare_stored(&host, store, &trials)?;
        again::assess_again(PreparedRound { host: &host, store, subjects: &subjects }, &lanes, &sample, options.engine)
    };
    let (assessed_again, failure) = match if sample.is_empty() { Ok(Vec::new()) } else { assess_sample() } {
        Ok(found) => {
            discrepancies.extend(found);
            (trials.iter().map(PlannedTrial::path).collect(), None)
        }
        Err(error) => (Vec::new(), Some(error)),
    };
    Verification { discrepancies, checked: generated, assessed_again, failure }
}
