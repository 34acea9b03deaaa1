//! Joins the results folders of one round.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::layout::{DETAILS, GENERATION, PLAN, RECORD, SPENDING};
use super::lease::WriterRole;
use super::plan::{Plan, PlannedTrial};
use super::record::Record;
use super::{Store, checksummed_json};
use crate::util::exit::refuse;
use crate::util::files::{self, Existing};

/// Returns the merged folder, and how many trials were generated in more than one source.
pub fn merge(sources: &[PathBuf], out: &Path) -> Result<(Store, usize)> {
    let sources: Vec<Store> = sources.iter().map(|root| Store::read(root)).collect::<Result<_>>()?;
    let Some(first) = sources.first() else { refuse!("name the folders to merge") };
    let present = Store::inspect(out)?.map(|_| Store::read(out)).transpose()?;
    sources.iter().chain(&present).try_for_each(|other| check_alike(first, other))?;

    let plan = Plan { metrics_sha256: None, ..Plan::read(&first.root.join(PLAN))? };
    let mut store = Store::create(out, plan, WriterRole::Exclusive, false, |input| first.input(input))?;
    let changes: BTreeSet<_> = sources.iter().chain([&store]).flat_map(|it| it.plan.changes.clone()).collect();
    store.plan.changes = changes.into_iter().collect();
    store.put(&out.join(PLAN), &checksummed_json::bytes(&store.plan)?, Existing::Replace)?;
    let mut twice = 0;
    for source in sources.iter().filter(|source| files::real(&source.root) != files::real(out)) {
        store.merge_mutants(source)?;
        store.merge_existing_tests(source)?;
        store.merge_ledger(source)?;
        store.merge_metrics(source)?;
        for trial in store.plan.trials() {
            twice += usize::from(store.merge_trial(source, &trial)?);
        }
    }
    store.rewrite_transcript()?;
    Ok((store, twice))
}

fn check_alike(first: &Store, other: &Store) -> Result<()> {
    let [here, there] = [other, first].map(|store| store.root.display());
    let differences = other.plan.differences_from(&first.plan);
    let differences = [differences.altered, differences.added].concat();
    if !differences.is_empty() {
        refuse!(
            "{here} holds another round than {there}: {}. Run one round file on all machines",
            differences.join("; ")
        );
    }
    if !other.plan.intact {
        refuse!("the plan of {here} is not as joust wrote it; restore it");
    }
    for (trial, record) in other.rows().iter().filter_map(|(trial, record)| Some((trial, record.as_ref()?))) {
        let versions = [&other.plan.joust, &record.generation.joust]
            .into_iter()
            .chain(record.assessment.as_ref().map(|it| &it.joust));
        if let Some(version) = versions.into_iter().find(|version| **version != first.plan.joust) {
            refuse!(
                "{here} has {trial} from joust {version}, and {there} is from {}; use one version on all machines",
                first.plan.joust
            );
        }
        if !record.intact {
            refuse!("{here} has a record of {trial} that is not as joust wrote it; see `joust verify`");
        }
    }
    Ok(())
}

impl Store {
    /// Each file has one writer, who only adds to it. So of two with one name, the longer is the later.
    fn merge_ledger(&self, source: &Self) -> Result<()> {
        for theirs in std::fs::read_dir(source.root.join(SPENDING)).into_iter().flatten().flatten() {
            let (ours, file) = (self.root.join(SPENDING).join(theirs.file_name()), theirs.metadata()?);
            if file.is_file() && file.len() > ours.metadata().map_or(0, |file| file.len()) {
                self.put(&ours, &files::read(&theirs.path())?, Existing::Replace)?;
            }
        }
        Ok(())
    }

    /// Copies a trial and its earlier attempts. Returns true if both folders have different attempts. The earlier
    /// one then counts, unless it was set aside.
    fn merge_trial(&self, source: &Self, trial: &PlannedTrial) -> Result<bool> {
        let copy =
            |folder: &Path| self.draft().and_then(|draft| files::copy_tree(folder, draft.path()).map(|()| draft));
        let generation = |folder: &Path| files::read(&folder.join(GENERATION)).ok();
        let attempts = |store: &Self| -> Vec<PathBuf> {
            (1..)
                .map(|number| store.attempts(trial).join(format!("{number}")))
                .take_while(|folder| folder.exists())
                .collect()
        };
        let is_aside = |folder: &Path| attempts(self).iter().any(|known| generation(known) == generation(folder));
        for attempt in attempts(source).iter().filter(|attempt| !is_aside(attempt)) {
            let reason = std::fs::read_to_string(attempt.with_extension("txt")).unwrap_or_default();
            self.set_aside(trial, copy(attempt)?.path(), reason.trim())?;
        }

        let (from, to) = (source.folder(trial), self.folder(trial));
        let Some(theirs) = source.record(trial)? else { return Ok(false) };
        let Some(ours) = self.record(trial)? else { return self.move_in(trial, copy(&from)?).map(|()| false) };
        if ours.generation == theirs.generation {
            if ours.assessment.is_none() && theirs.assessment.is_some() {
                for name in [DETAILS, RECORD] {
                    self.put(&to.join(name), &files::read(&from.join(name))?, Existing::Replace)?;
                }
            }
            return Ok(false);
        }
        // One that was set aside on purpose never comes back.
        let rank = |folder: &Path, record: &Record| (is_aside(folder), record.generation.started.clone());
        let reason = "another attempt, in a folder that was merged, counts";
        if rank(&from, &theirs) < rank(&to, &ours) {
            let draft = copy(&from)?;
            self.set_aside(trial, &to, reason)?;
            self.move_in(trial, draft)?;
        } else if !is_aside(&from) {
            self.set_aside(trial, copy(&from)?.path(), reason)?;
        }
        Ok(true)
    }
}
