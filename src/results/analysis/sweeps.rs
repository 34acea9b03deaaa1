//! Sorts the trials of a pool into its sweeps.

use std::collections::{BTreeMap, HashMap};

use scoring::tuning::{Runs, Tuning, tuning};
use scoring::{Trial, counted};
use serde::Serialize;

use super::pool::TrialPool;
use crate::results::store::PlannedSubject;
use crate::tool::Variant;

/// The variants of one tool at one budget.
#[derive(Serialize)]
pub struct SweepResult {
    pub tool: String,
    pub budget: u64,
    pub default: String,
    /// By the variant's name.
    pub parameters: BTreeMap<String, Variant>,
    #[serde(flatten)]
    pub tuning: Tuning,
}

#[derive(Default, Serialize)]
pub struct SweepResults {
    pub sweeps: Vec<SweepResult>,
    pub warnings: Vec<String>,
}

impl SweepResults {
    pub fn of(pool: &TrialPool, alpha: f64) -> Self {
        let tools = pool.stores().flat_map(|store| &store.plan.tools);
        let variants: HashMap<&str, &Variant> =
            tools.filter_map(|tool| Some((tool.name.as_str(), tool.variant.as_ref()?))).collect();
        let subjects = pool.stores().flat_map(|store| &store.plan.subjects);
        let projects: HashMap<&str, String> = subjects.map(|it| (it.id().as_str(), project(it))).collect();
        let mut groups: BTreeMap<(&str, u64), Vec<&Trial>> = BTreeMap::new();
        for trial in &pool.trials {
            if let Some(variant) = variants.get(trial.tool.as_str()) {
                groups.entry((variant.of.as_str(), trial.budget)).or_default().push(trial);
            }
        }
        let mut all = Self::default();
        for ((tool, budget), trials) in groups {
            let parameters: BTreeMap<String, Variant> =
                trials.iter().map(|trial| (trial.tool.clone(), variants[trial.tool.as_str()].clone())).collect();
            let mut warn = |problem: String| all.warnings.push(format!("the sweep of {tool} at {budget} s {problem}"));
            let names = match default_first(&parameters) {
                Ok(names) => names,
                Err(problem) => {
                    warn(problem);
                    continue;
                }
            };
            let tuning = tuning(&names, &classes(&names, &trials, &projects), alpha);
            if !tuning.left_out.is_empty() {
                warn(format!("leaves out {}: some variant has no measured run", tuning.left_out.join(", ")));
            }
            let empty: Vec<_> = trials.iter().filter(|it| it.measures.as_ref().is_some_and(|m| m.tests == 0)).collect();
            if let Some(first) = empty.first() {
                let trials = counted(empty.len(), "trial", "trials");
                warn(format!(
                    "has {trials} with no tests, such as {first}; its log shows whether a parameter was bad or the budget too short"
                ));
            }
            all.sweeps.push(SweepResult { tool: tool.into(), budget, default: names[0].into(), parameters, tuning });
        }
        all
    }
}

fn default_first(variants: &BTreeMap<String, Variant>) -> Result<Vec<&str>, String> {
    let (default, others): (Vec<&str>, Vec<&str>) =
        variants.keys().map(String::as_str).partition(|&name| variants[name].default);
    if default.len() != 1 || others.is_empty() {
        return Err("is left out: the chosen trials must have one default, and another variant".into());
    }
    Ok([default, others].concat())
}

fn classes(variants: &[&str], trials: &[&Trial], projects: &HashMap<&str, String>) -> Vec<Runs> {
    let columns: HashMap<&str, usize> = variants.iter().copied().zip(0..).collect();
    let mut classes: BTreeMap<&str, Vec<Vec<f64>>> = BTreeMap::new();
    for trial in trials {
        let row = classes.entry(&trial.subject).or_insert_with(|| vec![Vec::new(); variants.len()]);
        row[columns[trial.tool.as_str()]].extend(trial.measures.as_ref().map(|it| it.branches.count as f64));
    }
    let runs = |(subject, branches): (&str, _)| {
        let project = projects.get(subject).map_or(subject, String::as_str).to_owned();
        Runs { subject: subject.into(), project, branches }
    };
    classes.into_iter().map(runs).collect()
}

/// `Lang` for `Lang-45`. Otherwise the release, or for the same classes the same name.
fn project(subject: &PlannedSubject) -> String {
    let numbered = subject.id().as_str().rsplit_once('-').filter(|(_, number)| number.parse::<u32>().is_ok());
    match (numbered, subject.frozen().map(|frozen| frozen.origin())) {
        (Some((project, _)), _) => project.to_owned(),
        (None, Some((release, checksum))) => release.map_or_else(|| format!("build {checksum:.8}"), str::to_owned),
        (None, None) => subject.id().to_string(),
    }
}
