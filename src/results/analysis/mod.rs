//! From stored trials to all that is said of them: the leaderboard, its statistics, and what a what-if moves.

mod combined;
mod empty_suites;
mod metric_pairs;
mod metrics;
mod models;
mod moves;
mod pool;
mod salvage;
mod selection;
mod sweeps;
mod warnings;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use scoring::resolution::Resolution;
use scoring::statistics::{MAX_PAIRED_TOOLS, Settings, Statistics};
use scoring::{Grid, Leaderboard, Missing, Rules, Task};
use serde::Serialize;

pub use combined::{CombinedResults, CombinedSubject};
pub use metric_pairs::MetricPair;
pub use metrics::{MetricMean, check_scopes, read_ratings};
pub use models::ModelTotals;
pub use moves::RankMove;
pub use pool::{Completion, StoredTrial, TrialPool, TrialSource};
pub use salvage::SalvageEffect;
pub use selection::Selection;
pub use sweeps::{SweepResult, SweepResults};

use crate::util::exit::refuse;

/// The statistics give each tool's chance of each place, which grows with the square of their number.
const MAX_RANKED_TOOLS: usize = 1000;

/// What is asked of a pool of trials.
#[derive(Default)]
pub struct AnalysisOptions {
    /// In place of the sources' own.
    pub rules: Option<Rules>,
    /// `KEY=VALUE` changes to those rules.
    pub changes: Vec<String>,
    /// The rules of the leaderboard to compare with.
    pub against: Option<Rules>,
    pub selection: Selection,
    pub missing: Missing,
    pub settings: Settings,
    /// Whether to score the suites as the tools left them.
    pub before_salvage: bool,
    /// Sheets of ratings, beside those that the sources store.
    pub ratings: Vec<PathBuf>,
}

#[derive(Serialize)]
pub struct Analysis {
    pub task: Task,
    #[serde(flatten)]
    pub leaderboard: Leaderboard,
    pub statistics: Statistics,
    /// Only for the task `reveal`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolution: Option<Resolution>,
    /// Only if other rules or a selection were asked for.
    pub what_if: Option<WhatIf>,
    pub complete: bool,
    pub unfinished_trials: usize,
    pub unsandboxed_trials: usize,
    /// One for each tool that has a model.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub models: Vec<ModelTotals>,
    /// One for each tool, if the suites were salvaged.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub salvage: Vec<SalvageEffect>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub before_salvage: bool,
    /// One for each further metric of each tool.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub metrics: Vec<MetricMean>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub metric_pairs: Vec<MetricPair>,
    /// The chosen trials.
    #[serde(skip)]
    pub pool: TrialPool,
}

#[derive(Serialize)]
pub struct WhatIf {
    /// The rules under which all trials give the leaderboard that is compared with.
    pub against: Rules,
    pub selection: String,
    pub moves: Vec<RankMove>,
}

impl Analysis {
    pub fn new(mut pool: TrialPool, options: &AnalysisOptions) -> Result<Self> {
        let mut own: Vec<&Rules> = pool.stores().map(|store| &store.plan.rules).collect();
        own.dedup();
        if options.rules.is_none() && own.len() > 1 {
            refuse!("these rounds have different rules; choose one set with --rules");
        }
        let own = own.first().copied().filter(|_| own.len() == 1).cloned();
        let named = options.rules.clone().or(own.clone()).unwrap_or_else(|| pool.task.rules());
        let rules = changed(&named, &options.changes)?;
        let against = options.against.clone().or(own).unwrap_or(named);

        if options.before_salvage && !pool.is_salvaged() {
            refuse!("--before-salvage: none of these trials was salvaged; leave the option out");
        }
        let metric_origins = pool.add_metrics(&options.ratings)?;
        let selection = options.selection.to_string();
        let before = (against != rules || !selection.is_empty() || options.before_salvage)
            .then(|| scoring::leaderboard(&pool.trials, &against, options.missing));
        pool.retain(&options.selection.choose(&pool.trials)?);
        let tools = pool.trials.iter().map(|trial| &trial.tool).collect::<HashSet<_>>().len();
        if tools > MAX_RANKED_TOOLS {
            refuse!("a leaderboard ranks up to {MAX_RANKED_TOOLS} tools, not {tools}; choose some with --tools");
        }
        let salvage = SalvageEffect::of(&pool, &rules, options.missing);
        if options.before_salvage {
            pool.trials = pool.trials_before_salvage();
        }
        let mut leaderboard = scoring::leaderboard(&pool.trials, &rules, options.missing);
        leaderboard.warnings.extend(pool.warnings());
        let metrics = MetricMean::of(&pool.trials, &metric_origins);
        let metric_pairs = MetricPair::of(&pool.trials, &metric_origins, options.settings.alpha);
        let mut of_each_subject = rules.clone();
        of_each_subject.metrics.retain(|name, _| !metric_origins.of_whole_tools.contains(name));
        let [grid, own] = [&rules, &of_each_subject].map(|rules| Grid::new(&pool.trials, rules, options.missing));
        let statistics = Statistics::with_shared_points(&grid, &own, options.settings);
        leaderboard.warnings.extend(metric_origins.warnings);
        leaderboard.warnings.extend(pool.mixed_salvage().filter(|_| !options.before_salvage));
        if leaderboard.tools.len() > MAX_PAIRED_TOOLS {
            leaderboard
                .warnings
                .push(format!("pairs are compared for up to {MAX_PAIRED_TOOLS} tools; choose some with --tools"));
        }
        let unfinished_trials = pool.unfinished();
        Ok(Self {
            task: pool.task,
            resolution: (pool.task == Task::Reveal)
                .then(|| Resolution::of(&pool.trials, &leaderboard, options.settings.alpha)),
            statistics,
            what_if: before.map(|before| WhatIf { moves: moves::between(&before, &leaderboard), against, selection }),
            complete: unfinished_trials == 0,
            unfinished_trials,
            unsandboxed_trials: pool.records().filter(|record| !record.was_sandboxed()).count(),
            models: ModelTotals::of(&pool),
            salvage,
            metrics,
            metric_pairs,
            before_salvage: options.before_salvage,
            leaderboard,
            pool,
        })
    }

    /// Of a results folder, under its own rules.
    pub fn of(folder: &Path) -> Result<Self> {
        Self::new(TrialPool::read(&[folder.to_owned()], &[])?, &AnalysisOptions::default())
    }

    pub fn subject_count(&self) -> usize {
        self.pool.trials.iter().map(|trial| &trial.subject).collect::<HashSet<_>>().len()
    }

    pub fn grid(&self) -> Grid<'_> {
        Grid::new(&self.pool.trials, &self.leaderboard.rules, self.leaderboard.missing)
    }

    /// The tools' indexes in the grid, best score first.
    pub fn order(&self, grid: &Grid) -> Vec<usize> {
        self.leaderboard.tools.iter().filter_map(|tool| grid.tools.binary_search(&tool.name.as_str()).ok()).collect()
    }
}

fn changed(rules: &Rules, changes: &[String]) -> Result<Rules> {
    let mut result = rules.clone();
    for change in changes {
        let Some((key, value)) = change.split_once('=') else {
            refuse!("--set {change}: write it as KEY=VALUE, as in mutants=2");
        };
        let mut fields = serde_json::to_value(&result)?;
        fields["name"] = format!("{}, {change}", result.name).into();
        // A weight of a metric is named as in `metrics.readability.weight`.
        let mut field = &mut fields;
        for step in key.trim().to_lowercase().split('.') {
            if !field.is_object() {
                *field = serde_json::json!({});
            }
            field = &mut field[step];
        }
        *field = value.into();
        match serde_json::from_value(fields) {
            Ok(rules) => result = rules,
            Err(problem) => refuse!("--set {change}: {problem}"),
        }
    }
    Ok(result)
}
