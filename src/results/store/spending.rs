//! What a round's models have cost: the ledger, checked against the records.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use walkdir::WalkDir;

use super::Store;
use super::layout::{GENERATION, SPENDING, trial_path};
use crate::model::{Ledger, Spending};

impl Store {
    /// Of the results folder at `root`, which need not exist yet.
    pub fn ledger(root: &Path) -> Ledger {
        Ledger::new(root.join(SPENDING))
    }

    /// Has the ledger count all that the records of any attempt show. Returns the trials of which it lacked something.
    pub fn complete_ledger(&self, ledger: &Ledger) -> Result<BTreeSet<String>> {
        let with_model = self.plan.trials().into_iter().filter(|trial| trial.tool.model.is_some());
        let attempts = WalkDir::new(self.attempts_folder()).min_depth(5).max_depth(5).into_iter().flatten();
        let read = |folder: &Path| Some(self.read_record(&folder.join(GENERATION)).ok()?.0);
        let present = with_model.filter_map(|trial| read(&self.folder(&trial)));
        let mut uses = BTreeMap::new();
        for record in attempts.filter_map(|entry| read(entry.path())).chain(present) {
            let trial = trial_path(&record.tool, &record.subject, record.budget, record.run);
            // A trial that is assessed again leaves a copy of its generation among the attempts.
            uses.extend(record.generation.model.map(|used| ((trial, record.generation.started), *used)));
        }
        ledger.make_up_for(&Vec::from_iter(uses.into_iter().map(|((trial, _), used)| (trial, used))))
    }

    /// Over all attempts, at the present prices.
    pub fn spending(&self) -> Result<Spending> {
        let ledger = Self::ledger(&self.root);
        self.complete_ledger(&ledger)?;
        ledger.total(&self.plan.models())
    }
}
