//! The scores before and after salvage.

use std::collections::BTreeMap;

use scoring::{Leaderboard, Missing, Rules, Trial, counted};
use serde::Serialize;

use super::pool::{TrialOrigin, TrialPool};
use crate::assess::{SalvageCounts, SalvageSummary};
use crate::results::store;

#[derive(Serialize)]
pub struct SalvageEffect {
    pub tool: String,
    pub score_before: f64,
    pub score_after: f64,
    pub place_before: usize,
    pub place_after: usize,
    /// The trials whose suites it changed.
    pub changed_trials: usize,
    #[serde(flatten)]
    pub counts: SalvageCounts,
}

impl SalvageEffect {
    /// Best score after salvage first. Empty if no trial was salvaged.
    pub fn of(pool: &TrialPool, rules: &Rules, missing: Missing) -> Vec<Self> {
        if !pool.is_salvaged() {
            return Vec::new();
        }
        let mut changes: BTreeMap<&str, (usize, SalvageCounts)> = BTreeMap::new();
        for (trial, salvage) in pool.rows().filter_map(|(trial, origin)| Some((trial, salvage_of(origin)?))) {
            let (trials, counts) = changes.entry(&trial.tool).or_default();
            *trials += usize::from(salvage.counts != SalvageCounts::default());
            counts.add(salvage.counts);
        }
        let before: Leaderboard = scoring::leaderboard(&pool.trials_before_salvage(), rules, missing);
        let effect = |after: scoring::Standing| {
            let before = before.tools.iter().find(|tool| tool.name == after.name)?;
            let (changed_trials, counts) = changes.get(after.name.as_str()).copied().unwrap_or_default();
            Some(Self {
                score_before: before.score,
                score_after: after.score,
                place_before: before.place,
                place_after: after.place,
                tool: after.name,
                changed_trials,
                counts,
            })
        };
        scoring::leaderboard(&pool.trials, rules, missing).tools.into_iter().filter_map(effect).collect()
    }
}

fn salvage_of(origin: &TrialOrigin) -> Option<&SalvageSummary> {
    origin.record.as_ref()?.assessment.as_ref()?.salvage.as_deref()
}

impl TrialPool {
    pub fn is_salvaged(&self) -> bool {
        self.origins.iter().any(|origin| salvage_of(origin).is_some())
    }

    /// Each with the figures of its suite as the tool left it. A suite that salvage changed has no further metrics.
    pub fn trials_before_salvage(&self) -> Vec<Trial> {
        let before = |(trial, origin): (&Trial, &TrialOrigin)| match origin.record.as_ref().zip(salvage_of(origin)) {
            Some((_, salvage)) if salvage.counts == SalvageCounts::default() => trial.clone(),
            Some((record, salvage)) => {
                Trial { measures: Some(store::measures(&record.generation, &salvage.before)), ..trial.clone() }
            }
            None => trial.clone(),
        };
        self.rows().map(before).collect()
    }

    /// One round salvages all its tools or none, but several sources may differ.
    pub(super) fn mixed_salvage(&self) -> Option<String> {
        let plain =
            self.rows().filter(|(trial, origin)| trial.measures.is_some() && salvage_of(origin).is_none()).count();
        (plain > 0 && self.is_salvaged()).then(|| {
            format!(
                "{} had no salvage, and the others had; `joust score --before-salvage` treats them alike",
                counted(plain, "trial", "trials")
            )
        })
    }
}
