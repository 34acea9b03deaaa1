//! The trials that can get a further metric.

use anyhow::Result;

use crate::results::analysis::Selection;
use crate::results::store::{PlannedTrial, Record, Store};
use crate::util::exit::refuse;

pub(super) type Candidate<'a> = (PlannedTrial<'a>, Record);

/// The chosen trials that joust has assessed, and that have a test that works.
pub(super) fn with_working_tests<'a>(store: &'a Store, selection: &Selection) -> Result<Vec<Candidate<'a>>> {
    if !store.plan.can_be_assessed() {
        refuse!("{} was imported without its subjects; import it again with --subjects", store.root.display());
    }
    let (rows, records): (Vec<_>, Vec<_>) = store.rows().into_iter().unzip();
    let mut trials = Vec::new();
    for ((row, record), is_chosen) in rows.iter().zip(records).zip(selection.choose(&rows)?) {
        if is_chosen && row.measures.as_ref().is_some_and(|measures| measures.has_working_tests()) {
            trials.extend(store.plan.find(&row.tool, &row.subject, row.budget, row.run).zip(record));
        }
    }
    if trials.is_empty() {
        refuse!("none of these trials has a test that works; see `joust status {}`", store.root.display());
    }
    Ok(trials)
}
