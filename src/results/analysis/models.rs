//! What each tool has asked of its model.

use std::collections::{BTreeMap, BTreeSet};

use scoring::{Trial, counted};
use serde::Serialize;

use super::pool::{StoredTrial, TrialPool};
use crate::model::ModelUse;

/// Summed over the trials that count. What attempts that were set aside have cost is in the round's ledger.
#[derive(Default, Serialize)]
pub struct ModelTotals {
    pub tool: String,
    /// The names that were sent to the services.
    pub models: BTreeSet<String>,
    pub trials: u64,
    pub requests: u64,
    /// `None` if any answer came without its usage.
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    /// The parts of those that were read from a cache, written to it, and reasoning.
    pub cached_tokens: Option<u64>,
    pub cache_write_tokens: Option<u64>,
    pub reasoning_tokens: Option<u64>,
    /// At the plan's prices, so that a corrected price applies to all trials. `None` without one.
    pub cost: Option<f64>,
    pub wait_ms: u64,
    /// The trials that reached `limits.tokens`.
    pub at_limit: u64,
    /// The trials whose answers came from an earlier folder.
    pub replayed: u64,
    /// Those of them that got a suite other than the earlier one.
    pub differing_suites: u64,
    /// The trials in which the gateway refused every request.
    pub refused: u64,
}

impl ModelTotals {
    /// In the order of the tools' names.
    pub fn of(pool: &TrialPool) -> Vec<Self> {
        let mut all: BTreeMap<&str, Self> = BTreeMap::new();
        for (trial, origin) in pool.rows() {
            let Some(used) = origin.record.as_ref().and_then(|record| record.generation.model.as_deref()) else {
                continue;
            };
            let totals = all.entry(&trial.tool).or_insert_with(|| Self::empty(&trial.tool));
            totals.add(used, pool.stored(trial, origin).and_then(|stored| stored.cost()));
        }
        all.into_values().collect()
    }

    fn empty(tool: &str) -> Self {
        let [input_tokens, output_tokens, cached_tokens, cache_write_tokens, reasoning_tokens] = [Some(0); 5];
        let (tool, cost) = (tool.into(), Some(0.0));
        Self {
            tool,
            input_tokens,
            output_tokens,
            cached_tokens,
            cache_write_tokens,
            reasoning_tokens,
            cost,
            ..Self::default()
        }
    }

    fn add(&mut self, used: &ModelUse, cost: Option<f64>) {
        let sum = |a: Option<u64>, b: Option<u64>| Some(a?.saturating_add(b?));
        self.models.insert(used.model.clone());
        self.trials += 1;
        self.requests += used.requests;
        self.input_tokens = sum(self.input_tokens, used.input_tokens);
        self.output_tokens = sum(self.output_tokens, used.output_tokens);
        self.cached_tokens = sum(self.cached_tokens, used.cached_tokens);
        self.cache_write_tokens = sum(self.cache_write_tokens, used.cache_write_tokens);
        self.reasoning_tokens = sum(self.reasoning_tokens, used.reasoning_tokens);
        self.differing_suites += u64::from(used.suite_differs);
        self.refused += u64::from(used.was_shut_out());
        self.cost = self.cost.zip(cost).map(|(a, b)| a + b);
        self.wait_ms += used.wait_ms;
        self.at_limit += u64::from(used.limit_reached);
        self.replayed += u64::from(used.replayed);
    }

    pub fn tokens(&self) -> Option<u64> {
        Some(self.input_tokens?.saturating_add(self.output_tokens?))
    }
}

impl StoredTrial<'_> {
    /// At the plan's prices, so that a corrected price applies to every trial.
    pub fn cost(&self) -> Option<f64> {
        let (used, service) = (self.record.generation.model.as_deref()?, &self.planned.tool.model.as_ref()?.service);
        used.cost_at(service)
    }
}

/// A count in a trial's record that a reader should know of, what it counts (one, and many), and the words after that.
type Concern = (fn(&ModelUse) -> u64, [&'static str; 2], &'static str);

const CONCERNS: [Concern; 9] = [
    (|used| used.refused, ["request was", "requests were"], "refused by the gateway"),
    (|used| used.cut_prompts, ["request seems", "requests seem"], "to have been cut by a model's service"),
    (|used| used.cut_answers, ["answer", "answers"], "ran out of tokens"),
    (|used| used.unanswered, ["request", "requests"], "had no answer in the replayed folder"),
    (|used| used.suite_differs.into(), ["suite differs", "suites differ"], "from those in the replayed folder"),
    (
        |used| used.without_usage,
        ["answer", "answers"],
        "came without usage, so their tools' tokens and cost are unknown",
    ),
    (|used| used.retries, ["retry", "retries"], "of a model's service took time from the tools' budgets"),
    (|used| used.rejected, ["request was", "requests were"], "rejected by a model's service"),
    (
        |used| used.with_key,
        ["answer", "answers"],
        "held the key, which the tools got as asterisks (if it is a plain word, choose another)",
    ),
];

pub fn warnings(pool: &TrialPool) -> Vec<String> {
    let uses: Vec<(&Trial, &ModelUse)> = pool
        .rows()
        .filter_map(|(trial, origin)| Some((trial, origin.record.as_ref()?.generation.model.as_deref()?)))
        .collect();
    let warning = |(count, [one, many], words): Concern| {
        let affected: Vec<_> = uses.iter().filter(|(_, used)| count(used) > 0).collect();
        let ((first, _), total) = (affected.first()?, affected.iter().map(|(_, used)| count(used)).sum::<u64>());
        let trials = counted(affected.len(), "trial", "trials");
        Some(format!("{} {words}; see the records of {trials}, such as {first}", counted(total, one, many)))
    };
    CONCERNS.into_iter().filter_map(warning).chain(unpriced_caches(pool)).collect()
}

fn unpriced_caches(pool: &TrialPool) -> BTreeSet<String> {
    let warning = |stored: StoredTrial| {
        let (used, model) = (stored.record.generation.model.as_deref()?, stored.planned.tool.model.as_ref()?);
        (model.service.cached_without_price(used.usage()?) > 0).then(|| {
            format!(
                "the service of {} has used its cache, and those tokens are priced as ordinary input; for the true cost, \
                 add `cached_input` and `cache_write` to its `price`, and run the round again",
                model.name
            )
        })
    };
    let with_model =
        pool.rows().filter(|(_, origin)| origin.record.as_ref().is_some_and(|it| it.generation.model.is_some()));
    with_model.filter_map(|(trial, origin)| warning(pool.stored(trial, origin)?)).collect()
}

#[test]
fn one_trial_without_usage_makes_a_tools_totals_unknown() {
    let used = |tokens| ModelUse { requests: 2, input_tokens: tokens, output_tokens: tokens, ..ModelUse::default() };
    let mut totals = ModelTotals::empty("t");
    totals.add(&used(Some(3)), Some(0.5));
    totals.add(&used(Some(4)), Some(0.25));
    assert_eq!((totals.tokens(), totals.cost), (Some(14), Some(0.75)));
    totals.add(&used(None), None);
    totals.add(&used(Some(1)), Some(1.0));
    assert_eq!((totals.requests, totals.tokens(), totals.cost), (8, None, None));
}
