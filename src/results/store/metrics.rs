//! The further metrics of a results folder. They are added after its trials, and change none of those.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use scoring::ratings::Rating;
use serde::{Deserialize, Serialize};
use tracing::warn;

use super::layout::{METRICS, PLAN};
use super::plan::{Plan, PlanChange};
use super::{Store, checksummed_json};
use crate::util::exit::{BadInput, refuse};
use crate::util::files::{self, Existing};
use crate::util::units::now;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredMetrics {
    /// By the name that each was given.
    pub commands: BTreeMap<String, CommandMetric>,
    /// The key to all blind samples, by each test's id.
    pub sampled: BTreeMap<String, SampledTest>,
    pub ratings: Vec<Rating>,
    #[serde(skip)]
    pub flaw: Option<MetricsFlaw>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CommandMetric {
    pub command: Vec<String>,
    /// Of the folder in which it ran, if it had one.
    pub folder_sha256: Option<String>,
    /// By each trial's folder.
    pub trials: BTreeMap<String, SuiteValues>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SuiteValues {
    /// The values hold only while the trial has this suite.
    pub suite: String,
    pub values: BTreeMap<String, f64>,
}

#[derive(Serialize, Deserialize)]
pub struct SampledTest {
    pub tool: String,
    /// The trial's folder, and its suite as in [`SuiteValues`].
    pub trial: String,
    pub suite: String,
    pub test: String,
    /// The least and the greatest rating that its sheet allows.
    pub scale: [f64; 2],
}

/// Why the file does not hold what joust last wrote.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum MetricsFlaw {
    #[error("is not as joust wrote it")]
    Altered,
    #[error("is missing, so its values and ratings are lost")]
    Missing,
    #[error("is not the one that was written last")]
    Replaced,
}

impl Store {
    pub fn metrics(&self) -> Result<StoredMetrics> {
        // This joust may have written both since it read the plan.
        let (file, expected) = (self.root.join(METRICS), Plan::read(&self.root.join(PLAN))?.metrics_sha256);
        if !file.exists() {
            return Ok(StoredMetrics { flaw: expected.map(|_| MetricsFlaw::Missing), ..StoredMetrics::default() });
        }
        let damaged = |error: anyhow::Error| BadInput(format!("{error:#}; restore it from a copy, or remove it"));
        let (metrics, intact) = checksummed_json::read(&file).map_err(damaged)?;
        let found = files::checksum(&file)?;
        let replaced = expected.filter(|expected| *expected != found).map(|_| MetricsFlaw::Replaced);
        Ok(StoredMetrics { flaw: if intact { replaced } else { Some(MetricsFlaw::Altered) }, ..metrics })
    }

    /// Refuses to put a new checksum on a file that someone has changed.
    pub fn metrics_to_extend(&self) -> Result<StoredMetrics> {
        let metrics = self.metrics()?;
        if let Some(flaw @ MetricsFlaw::Altered) = metrics.flaw {
            refuse!("{} {flaw}; restore it from a copy, or remove it", self.root.join(METRICS).display());
        }
        if !self.plan.intact {
            refuse!("the plan of {} is not as joust wrote it; restore it from a copy", self.root.display());
        }
        Ok(metrics)
    }

    /// If the earlier ones were lost, that becomes one of the plan's changes.
    pub fn keep_metrics(&self, metrics: &StoredMetrics) -> Result<()> {
        let loss = self.metrics()?.flaw.map(|flaw| {
            warn!("{} {flaw}; the plan now records that", self.root.join(METRICS).display());
            PlanChange { time: now(), what: format!("{METRICS} {flaw}"), redone: Vec::new() }
        });
        let (bytes, plan_file) = (checksummed_json::bytes(metrics)?, self.root.join(PLAN));
        self.put(&self.root.join(METRICS), &bytes, Existing::Replace)?;
        let mut plan = Plan { metrics_sha256: Some(files::digest(&bytes)), ..Plan::read(&plan_file)? };
        plan.changes.extend(loss);
        self.put(&plan_file, &checksummed_json::bytes(&plan)?, Existing::Replace)
    }

    /// Adds another folder's. Where both have something, this one's stays.
    pub(super) fn merge_metrics(&self, source: &Self) -> Result<()> {
        let theirs = source.metrics()?;
        if let Some(flaw) = theirs.flaw {
            refuse!("{} {flaw}; restore it from a copy", source.root.join(METRICS).display());
        }
        if !source.root.join(METRICS).exists() {
            return Ok(());
        }
        let mut ours = self.metrics_to_extend()?;
        for (name, metric) in theirs.commands {
            let own = ours.commands.entry(name.clone()).or_insert_with(|| metric.without_trials());
            if !own.is_made_like(&metric) {
                refuse!("{} has another command for the metric {name}; use one for all", source.root.display());
            }
            own.trials = metric.trials.into_iter().chain(std::mem::take(&mut own.trials)).collect();
        }
        ours.sampled = theirs.sampled.into_iter().chain(ours.sampled).collect();
        let own = std::mem::replace(&mut ours.ratings, theirs.ratings);
        ours.add_ratings(own);
        self.keep_metrics(&ours)
    }
}

impl CommandMetric {
    pub fn is_made_like(&self, other: &Self) -> bool {
        (&self.command, &self.folder_sha256) == (&other.command, &other.folder_sha256)
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.trials.values().flat_map(|trial| trial.values.keys())
    }

    pub fn without_trials(&self) -> Self {
        Self { command: self.command.clone(), folder_sha256: self.folder_sha256.clone(), trials: BTreeMap::new() }
    }
}

impl StoredMetrics {
    /// The names under which commands have given values.
    pub fn printed_names(&self) -> BTreeSet<&String> {
        self.commands.values().flat_map(CommandMetric::names).collect()
    }

    /// Two sources under one name would be mixed without a word.
    pub fn refuse_taken_names(&self, new: &CommandMetric) -> Result<()> {
        let mut taken = self.printed_names();
        taken.extend(self.ratings.iter().map(|rating| &rating.metric));
        match new.names().find(|name| taken.contains(name)) {
            Some(name) => refuse!("the results have a metric {name} already; choose another --name"),
            None => Ok(()),
        }
    }

    /// Each replaces what its rater said of the same thing before. Returns how many did.
    pub fn add_ratings(&mut self, ratings: Vec<Rating>) -> usize {
        let before = self.ratings.len() + ratings.len();
        let keyed = self
            .ratings
            .drain(..)
            .chain(ratings)
            .map(|it| ((it.metric.clone(), it.rated.clone(), it.rater.clone()), it));
        self.ratings = BTreeMap::from_iter(keyed).into_values().collect();
        before - self.ratings.len()
    }
}
