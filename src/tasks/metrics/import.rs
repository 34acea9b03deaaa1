//! Takes a sheet of ratings into a results folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use scoring::counted;
use scoring::ratings::{Rated, Rating};
use tracing::{info, warn};

use crate::results::analysis::{check_scopes, read_ratings};
use crate::results::store::{Store, StoredMetrics};
use crate::util::exit::refuse;

/// Stores all of the sheet, or nothing. `rater` is for the rows that name none.
pub fn import(store: &Store, sheet: &Path, rater: Option<&str>) -> Result<()> {
    let mut metrics = store.metrics_to_extend()?;
    let ratings = read_ratings(sheet, rater)?;
    check_scopes(sheet, &ratings, &store.plan.trials().iter().map(|trial| trial.row(None)).collect::<Vec<_>>())?;
    let printed = metrics.printed_names();
    for rating in &ratings {
        let taken = printed
            .contains(&rating.metric)
            .then(|| format!("a command has given {}; rename the column", rating.metric));
        if let Some(problem) = taken.or_else(|| fault_against_sample(rating, &metrics)) {
            refuse!("{}: line {}: {problem}", sheet.display(), rating.line);
        }
    }
    let mut scales = BTreeMap::new();
    for rating in metrics.ratings.iter().chain(&ratings) {
        let Rated::Test(id) = &rating.rated else { continue };
        let Some(scale) = metrics.sampled.get(id).map(|test| test.scale) else { continue };
        let [least, most] = *scales.entry(&rating.metric).or_insert(scale);
        if scale != [least, most] {
            let (file, metric) = (sheet.display(), &rating.metric);
            refuse!(
                "{file}: {metric} is already rated from {least} to {most}, and this sample has another scale; rename the column"
            );
        }
    }
    let names = Vec::from_iter(BTreeSet::from_iter(ratings.iter().map(|rating| rating.metric.clone()))).join(", ");
    let count = counted(ratings.len(), "rating", "ratings");
    let replaced = metrics.add_ratings(ratings);
    store.keep_metrics(&metrics)?;
    info!("stored {count} of {names}");
    if replaced > 0 {
        warn!("{} what the same rater had given before", counted(replaced, "of them replaces", "of them replace"));
    }
    Ok(())
}

fn fault_against_sample(Rating { rated, metric, value, .. }: &Rating, metrics: &StoredMetrics) -> Option<String> {
    let Rated::Test(id) = rated else { return None };
    match metrics.sampled.get(id).map(|test| test.scale) {
        None => Some(format!("no sample of these results has the test {id:?}; check the id, and the results folder")),
        Some([least, most]) => (!(least..=most).contains(value))
            .then(|| format!("{metric} is {value}, and the scale is {least} to {most}; correct it")),
    }
}
