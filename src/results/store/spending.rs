//! What a round's models have cost: the ledger, checked against the records.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use walkdir::WalkDir;

use super::Store;
use super::layout::{GENERATION, SPENDING, trial_path};
use super::plan::PlannedTrial;
use super::record::Record;
use crate::model::{Ledger, ModelUse, Spending};
use crate::util::files;

impl Store {
    /// Of the results folder at `root`, which need not exist yet.
    pub fn ledger(root: &Path) -> Ledger {
        Ledger::new(root.join(SPENDING))
    }

    /// Has the ledger count all that the records of any attempt show. Returns the trials of which it lacked something.
    pub fn complete_ledger(&self, ledger: &Ledger) -> Result<BTreeSet<String>> {
        let with_model = self.plan.trials().into_iter().filter(|trial| trial.tool.model.is_some());
        let attempts = WalkDir::new(self.attempts_folder()).min_depth(5).max_depth(5).into_iter().flatten();
        let read = |folder: &Path| files::read_json::<Record>(&folder.join(GENERATION)).ok();
        let present = with_model.filter_map(|trial| {
            let mut record = read(&self.folder(&trial))?;
            let used = record.generation.model.as_mut()?;
            used.embedding_tokens = self.embedding_tokens(&trial, used);
            Some(record)
        });
        let mut uses = BTreeMap::new();
        for record in attempts.filter_map(|entry| read(entry.path())).chain(present) {
            let trial = trial_path(&record.tool, &record.subject, record.budget, record.run);
            // A trial that is assessed again leaves a copy of its generation among the attempts.
            uses.extend(record.generation.model.map(|used| ((trial, record.generation.started), *used)));
        }
        ledger.make_up_for(&Vec::from_iter(uses.into_iter().map(|((trial, _), used)| (trial, used))))
    }

    /// For its price. An older record does not count embeddings apart, but its exchanges show them.
    pub fn embedding_tokens(&self, trial: &PlannedTrial, used: &ModelUse) -> Option<u64> {
        let service = &trial.tool.model.as_ref()?.service;
        if used.embedding_tokens.is_some() || service.embedding_price() == Some(service.price?.input) {
            return used.embedding_tokens.or(Some(0));
        }
        let exchanges = self.exchanges(trial, used).ok()?;
        Some(exchanges.iter().flat_map(|it| it.answer.usage).map(|it| it.embedding_tokens).sum())
    }

    /// Over all attempts, at the present prices.
    pub fn spending(&self) -> Result<Spending> {
        let ledger = Self::ledger(&self.root);
        self.complete_ledger(&ledger)?;
        ledger.total(&self.plan.models())
    }
}
