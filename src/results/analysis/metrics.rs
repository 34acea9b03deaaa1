//! Gives trials the values of further metrics, and sums those up for each tool.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use scoring::ratings::{self, Rated, Rating, RatingMeans, Scope};
use scoring::{Trial, counted};
use serde::Serialize;

use super::pool::{TrialPool, read_sheet};
use crate::results::store::{StoredMetrics, layout};
use crate::util::exit::{BadInput, refuse};

/// Where the values of a pool's metrics come from.
#[derive(Default)]
pub struct MetricOrigins {
    /// By metric and tool: the commands and raters.
    givers: BTreeMap<(String, String), BTreeSet<String>>,
    /// Likewise, the sampled tests that are rated.
    rated_tests: BTreeMap<(String, String), BTreeSet<String>>,
    /// The metrics with a rating that holds for all of a tool's subjects, as that of a blind sample does.
    pub of_whole_tools: BTreeSet<String>,
    /// By the id of a sampled test.
    sampled_subjects: HashMap<String, String>,
    /// By metric, tool and subject: the ratings that were given to a suite or a test of that subject.
    by_subject: HashMap<[String; 3], Vec<f64>>,
    pub warnings: Vec<String>,
}

impl MetricOrigins {
    pub fn ratings_of_subject(&self, metric: &str, trial: &Trial) -> Option<&[f64]> {
        self.by_subject.get(&[metric, &trial.tool, &trial.subject].map(str::to_owned)).map(Vec::as_slice)
    }
}

/// One metric of one tool.
#[derive(Serialize)]
pub struct MetricMean {
    pub metric: String,
    pub tool: String,
    /// Over the trials that have a value.
    pub mean: f64,
    pub trials: usize,
    pub rated_tests: usize,
    /// The commands, people or models that gave the values.
    pub given_by: BTreeSet<String>,
}

/// Reads a sheet of ratings. `rater` is for the rows that name none.
pub fn read_ratings(file: &Path, rater: Option<&str>) -> Result<Vec<Rating>> {
    let bytes = read_sheet(file, "a CSV file of ratings")?;
    Ok(ratings::read(&bytes, rater).map_err(|error| BadInput(format!("{}: {error}", file.display())))?)
}

/// Refuses a rating of suites that none of `trials` has, since a name is probably mistyped.
pub fn check_scopes(file: &Path, ratings: &[Rating], trials: &[Trial]) -> Result<()> {
    let known: HashSet<Scope> = trials.iter().flat_map(Scope::around).collect();
    for Rating { rated, line, .. } in ratings {
        if let Rated::Suites(scope) = rated
            && !known.contains(scope)
        {
            let what =
                if known.contains(&Scope::of_tool(&scope.tool)) { "subject, budget and run of" } else { "tool," };
            refuse!("{}: line {line}: no trial has this {what} {:?}; check the spelling", file.display(), scope.tool);
        }
    }
    Ok(())
}

/// Each with the trials that it speaks for.
type ScopedRatings = Vec<(Scope, Rating)>;

impl TrialPool {
    /// Gives each trial what its own results folder stores, and the ratings in `sheets`.
    pub(super) fn add_metrics(&mut self, sheets: &[impl AsRef<Path>]) -> Result<MetricOrigins> {
        let mut origins = MetricOrigins::default();
        let mut stored_ratings = vec![ScopedRatings::new(); self.sources.len()];
        let mut commands = BTreeMap::new();
        for (source, ratings) in stored_ratings.iter_mut().enumerate() {
            let Some(store) = self.sources[source].store() else { continue };
            let (stored, root) = (store.metrics()?, store.root.display().to_string());
            if let Some(flaw) = stored.flaw {
                origins.warnings.push(format!("{} in {root} {flaw}; see `joust verify`", layout::METRICS));
            }
            for (name, metric) in &stored.commands {
                if !commands.entry(name.clone()).or_insert_with(|| metric.without_trials()).is_made_like(metric) {
                    refuse!("{root} has another command for the metric {name}; measure all with one, and --replace");
                }
            }
            let outdated = self.add_stored(source, stored, &mut origins, ratings);
            if outdated > 0 {
                origins.warnings.push(format!(
                    "{} left out in {root}, since those trials have other suites now; see `joust metrics`",
                    counted(outdated, "value of a metric is", "values of metrics are")
                ));
            }
        }
        let of_commands: HashSet<String> = origins.givers.keys().map(|(metric, _)| metric.clone()).collect();
        let given = self.read_sheets(sheets)?;
        let mut replaced = 0;
        for (source, stored) in stored_ratings.iter().enumerate() {
            let key = |(_, it): &'_ (Scope, Rating)| (it.metric.clone(), it.rated.clone(), it.rater.clone());
            let latest: BTreeMap<_, _> = stored.iter().chain(&given).map(|rating| (key(rating), rating)).collect();
            replaced = replaced.max(stored.len() + given.len() - latest.len());
            if let Some((metric, ..)) = latest.keys().find(|(metric, ..)| of_commands.contains(metric)) {
                refuse!("{metric} is both rated and printed by a command; give one of them another name");
            }
            self.add_ratings(source, &Vec::from_iter(latest.into_values()), &mut origins);
        }
        if replaced > 0 {
            let ratings = counted(replaced, "rating replaces", "ratings replace");
            origins.warnings.push(format!("in --ratings, {ratings} what the same rater had given before"));
        }
        Ok(origins)
    }

    fn read_sheets(&self, sheets: &[impl AsRef<Path>]) -> Result<ScopedRatings> {
        let mut ratings = Vec::new();
        for sheet in sheets.iter().map(AsRef::as_ref) {
            let read = read_ratings(sheet, None)?;
            check_scopes(sheet, &read, &self.trials)?;
            for rating in read {
                let Rated::Suites(scope) = &rating.rated else {
                    refuse!("{} rates a blind sample; take it in with `joust metrics import`", sheet.display());
                };
                ratings.push((scope.clone(), rating));
            }
        }
        Ok(ratings)
    }

    /// Adds a folder's ratings to `ratings`. Returns how many values are of suites that it no longer has.
    fn add_stored(
        &mut self,
        source: usize,
        stored: StoredMetrics,
        origins: &mut MetricOrigins,
        ratings: &mut ScopedRatings,
    ) -> usize {
        let (mut suites, mut outdated) = (HashMap::new(), 0);
        let rows = self.trials.iter_mut().zip(&self.origins).filter(|(_, origin)| origin.source == source);
        for (trial, origin) in rows.filter(|_| !stored.commands.is_empty() || !stored.ratings.is_empty()) {
            let Some((measures, record)) = trial.measures.as_mut().zip(origin.record.as_ref()) else { continue };
            let folder = layout::trial_path(&trial.tool, &trial.subject, trial.budget, trial.run);
            for metric in stored.commands.values() {
                match metric.trials.get(&folder) {
                    Some(printed) if printed.suite == record.measured_suite() => {
                        for name in printed.values.keys() {
                            let givers = origins.givers.entry((name.clone(), trial.tool.clone())).or_default();
                            givers.insert(format!("the command {}", metric.command.join(" ")));
                        }
                        measures.metrics.extend(printed.values.clone());
                    }
                    other => outdated += usize::from(other.is_some()),
                }
            }
            suites.insert(folder, (record.measured_suite(), &trial.subject));
        }
        for rating in stored.ratings {
            match &rating.rated {
                Rated::Suites(scope) => ratings.push((scope.clone(), rating)),
                Rated::Test(id) => match stored.sampled.get(id).and_then(|test| Some((test, suites.get(&test.trial)?)))
                {
                    Some((test, (suite, subject))) if *suite == test.suite => {
                        origins.sampled_subjects.insert(id.clone(), (*subject).clone());
                        ratings.push((Scope::of_tool(&test.tool), rating));
                    }
                    _ => outdated += 1,
                },
            }
        }
        outdated
    }

    fn add_ratings(&mut self, source: usize, ratings: &[&(Scope, Rating)], origins: &mut MetricOrigins) {
        for (scope, rating) in ratings {
            let key = (rating.metric.clone(), scope.tool.clone());
            let mut subject = scope.subject.clone();
            if subject.is_none() {
                origins.of_whole_tools.insert(rating.metric.clone());
            }
            if let Rated::Test(id) = &rating.rated {
                origins.rated_tests.entry(key.clone()).or_default().insert(id.clone());
                subject = origins.sampled_subjects.get(id).cloned();
            }
            if let Some(subject) = subject {
                origins.by_subject.entry([key.0.clone(), key.1.clone(), subject]).or_default().push(rating.value);
            }
            origins.givers.entry(key).or_default().insert(rating.rater.clone());
        }
        let means = RatingMeans::new(ratings.iter().map(|(scope, rating)| (scope.clone(), rating)));
        let own = self.trials.iter_mut().zip(&self.origins).filter(|(_, origin)| origin.source == source);
        for (trial, _) in own.filter(|_| !ratings.is_empty()) {
            let values = means.of(trial);
            if let Some(measures) = trial.measures.as_mut().filter(|it| it.has_working_tests()) {
                measures.metrics.extend(values);
            }
        }
    }
}

impl MetricMean {
    /// By metric, and then by tool.
    pub(super) fn of(trials: &[Trial], origins: &MetricOrigins) -> Vec<Self> {
        let mut values: BTreeMap<(String, String), Vec<f64>> = BTreeMap::new();
        for trial in trials {
            for (metric, value) in trial.measures.iter().flat_map(|measures| &measures.metrics) {
                values.entry((metric.clone(), trial.tool.clone())).or_default().push(*value);
            }
        }
        let mean = |(key, values): ((String, String), Vec<f64>)| Self {
            mean: values.iter().sum::<f64>() / values.len() as f64,
            trials: values.len(),
            rated_tests: origins.rated_tests.get(&key).map_or(0, BTreeSet::len),
            given_by: origins.givers.get(&key).cloned().unwrap_or_default(),
            metric: key.0,
            tool: key.1,
        };
        values.into_iter().map(mean).collect()
    }
}
