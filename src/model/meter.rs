//! Adds up what one trial asks of its model.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::service::{ModelService, ToolModel};
use super::usage::TokenUsage;
use crate::util::units::millis;

/// What is set aside for an answer that is under way, so that many requests at once cannot run far past the limit.
const RESERVED_OUTPUT: u64 = 1000;
const MAX_NAMES: usize = 10;

/// What a trial's record says of its model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelUse {
    /// The model's key under `models`.
    pub name: String,
    /// The name that was sent, and those in the answers.
    pub model: String,
    pub answered_by: BTreeSet<String>,
    /// Those that the service or the replayed folder was asked to answer.
    pub requests: u64,
    /// Those that the gateway refused.
    pub refused: u64,
    /// Those that the service found fault with.
    pub rejected: u64,
    pub retries: u64,
    /// The answers in which the key was hidden.
    pub with_key: u64,
    /// These four are `None` unless every answer came with its usage. `cost` is at the prices of the time.
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub cost: Option<f64>,
    /// The part of the input that was for embeddings.
    #[serde(deserialize_with = "Option::deserialize")]
    pub embedding_tokens: Option<u64>,
    /// The parts of the input that were read from the service's cache and written to it, and the part of the output
    /// that was reasoning. `None` if they are unknown.
    pub cached_tokens: Option<u64>,
    pub cache_write_tokens: Option<u64>,
    pub reasoning_tokens: Option<u64>,
    /// The service's own figure for the cost, if every answer had one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub billed: Option<f64>,
    /// The requests that the service seems to have cut, and the answers that ran out of tokens.
    pub cut_prompts: u64,
    pub cut_answers: u64,
    /// The answers without usage. If there are any, `at_least` is the sum of the others.
    pub without_usage: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_least: Option<TokenUsage>,
    /// The time in which the tool had at least one request open.
    pub wait_ms: u64,
    /// Whether a request was refused for `limits.tokens`.
    pub limit_reached: bool,
    /// Whether the answers came from an earlier folder, and how many requests that had no answer for.
    pub replayed: bool,
    pub unanswered: u64,
    /// The requests that equalled no stored one, and got an answer by their order.
    pub answered_by_order: u64,
    /// Whether such a replay gave another suite than the earlier trial.
    pub suite_differs: bool,
    /// How the service failed. Only an attempt that was set aside has this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outage: Option<String>,
    pub exchanges_sha256: String,
}

impl ModelUse {
    /// `None` unless every answer came with its usage.
    pub fn usage(&self) -> Option<TokenUsage> {
        Some(TokenUsage {
            input_tokens: self.input_tokens?,
            output_tokens: self.output_tokens?,
            embedding_tokens: self.embedding_tokens?,
            cached_tokens: self.cached_tokens.unwrap_or_default(),
            cache_write_tokens: self.cache_write_tokens.unwrap_or_default(),
            reasoning_tokens: self.reasoning_tokens.unwrap_or_default(),
            billed: self.billed,
        })
    }

    /// At the prices of this service. `None` if those depend on a count that is unknown.
    pub fn cost_at(&self, service: &ModelService) -> Option<f64> {
        let has_cache_prices = service.price.is_some_and(|price| price.cached_input.or(price.cache_write).is_some());
        service.cost(self.usage()?).filter(|_| self.cached_tokens.is_some() || !has_cache_prices)
    }

    /// Whether the gateway refused all that the tool asked of its model.
    pub fn was_shut_out(&self) -> bool {
        self.refused > 0 && self.rejected == 0 && self.input_tokens == Some(0)
    }
}

/// What an answer has used.
#[derive(Clone, Copy)]
pub enum Charge {
    /// The service did no work for it.
    Nothing,
    Reported(TokenUsage),
    Estimated(TokenUsage),
}

impl Charge {
    pub fn reported(self) -> Option<TokenUsage> {
        if let Self::Reported(usage) = self { Some(usage) } else { None }
    }
}

#[derive(Debug, PartialEq)]
pub enum Admission {
    /// So many tokens are reserved, until [`Meter::settle`].
    Granted(u64),
    /// It depends on the answers that are under way.
    Later,
    /// This limit is used up.
    Refused(u64),
}

#[derive(Default)]
pub struct Meter {
    pub totals: ModelUse,
    limit: Option<u64>,
    reported: TokenUsage,
    /// With estimates for the answers without usage.
    used: u64,
    reserved: u64,
    open_requests: u32,
    waiting_since: Option<Instant>,
    waited: Duration,
}

impl Meter {
    pub fn new(limit: Option<u64>) -> Self {
        Self { limit, ..Self::default() }
    }

    pub fn admit(&mut self, request_bytes: usize) -> Admission {
        match self.limit {
            Some(limit) if self.used >= limit => Admission::Refused(limit),
            Some(limit) if self.used + self.reserved >= limit => Admission::Later,
            _ => {
                let reservation = TokenUsage::estimate(request_bytes, 0).total() + RESERVED_OUTPUT;
                self.reserved += reservation;
                Admission::Granted(reservation)
            }
        }
    }

    pub fn settle(&mut self, reservation: u64, charge: Charge) {
        self.reserved -= reservation;
        self.totals.requests += 1;
        let usage = match charge {
            Charge::Nothing => return,
            Charge::Reported(usage) => {
                self.reported.add(usage);
                usage
            }
            Charge::Estimated(usage) => {
                self.totals.without_usage += 1;
                usage
            }
        };
        self.used = self.used.saturating_add(usage.total());
    }

    pub fn limit(&self) -> Option<u64> {
        self.limit
    }

    /// The limit, if it is used up.
    pub fn exhausted_limit(&self) -> Option<u64> {
        self.limit.filter(|&limit| self.used >= limit)
    }

    pub fn note_answered_by(&mut self, name: Option<&str>) {
        if self.totals.answered_by.len() < MAX_NAMES {
            self.totals.answered_by.extend(name.map(|name| name.chars().take(200).collect()));
        }
    }

    pub fn begin_wait(&mut self, now: Instant) {
        self.open_requests += 1;
        self.waiting_since.get_or_insert(now);
    }

    pub fn end_wait(&mut self, now: Instant) {
        self.open_requests -= 1;
        if let Some(since) = self.waiting_since.take_if(|_| self.open_requests == 0) {
            self.waited += now - since;
        }
    }

    pub fn summary(&self, model: &ToolModel) -> ModelUse {
        let whole = (self.totals.without_usage == 0).then_some(self.reported);
        ModelUse {
            name: model.name.to_string(),
            model: model.service.model.clone(),
            input_tokens: whole.map(|usage| usage.input_tokens),
            output_tokens: whole.map(|usage| usage.output_tokens),
            cost: whole.and_then(|usage| model.service.cost(usage)),
            embedding_tokens: whole.map(|usage| usage.embedding_tokens),
            cached_tokens: whole.map(|usage| usage.cached_tokens),
            cache_write_tokens: whole.map(|usage| usage.cache_write_tokens),
            reasoning_tokens: whole.map(|usage| usage.reasoning_tokens),
            billed: whole.and_then(|usage| usage.billed),
            at_least: whole.is_none().then_some(self.reported),
            wait_ms: millis(self.waited),
            ..self.totals.clone()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(meter: &Meter) -> ModelUse {
        let model = "{name: m, service: {url: 'http://h', model: x, price: {input: 1000000, output: 2000000}}}";
        meter.summary(&serde_yaml::from_str(model).unwrap())
    }

    #[test]
    fn requests_wait_near_the_limit_and_are_refused_only_at_it() {
        let mut meter = Meter::new(Some(1500));
        assert_eq!(
            [400, 0, 0].map(|size| meter.admit(size)),
            [Admission::Granted(1100), Admission::Granted(1000), Admission::Later]
        );
        meter.settle(
            1100,
            Charge::Reported(TokenUsage { input_tokens: 1400, output_tokens: 99, ..TokenUsage::default() }),
        );
        meter.settle(1000, Charge::Nothing);
        assert_eq!(meter.admit(0), Admission::Granted(1000));
        meter.settle(1000, Charge::Reported(TokenUsage { input_tokens: 1, ..TokenUsage::default() }));
        assert_eq!(meter.admit(0), Admission::Refused(1500));
        let ModelUse { requests, input_tokens, output_tokens, cost, .. } = summary(&meter);
        assert_eq!((requests, input_tokens, output_tokens, cost), (3, Some(1401), Some(99), Some(1599.0)));
    }

    #[test]
    fn an_answer_without_usage_makes_the_totals_unknown_and_still_counts_against_the_limit() {
        let (mut meter, known) =
            (Meter::new(Some(20)), TokenUsage { input_tokens: 5, output_tokens: 5, ..TokenUsage::default() });
        meter.settle(0, Charge::Reported(known));
        meter.settle(0, Charge::Estimated(TokenUsage::estimate(20, 20)));
        assert_eq!(meter.admit(0), Admission::Refused(20));
        let ModelUse { input_tokens, cost, without_usage, at_least, .. } = summary(&meter);
        assert_eq!((input_tokens, cost, without_usage, at_least), (None, None, 1, Some(known)));
    }

    #[test]
    fn waits_that_overlap_count_once() {
        let (mut meter, start) = (Meter::new(None), Instant::now());
        let at = |seconds| start + Duration::from_secs(seconds);
        meter.begin_wait(at(0));
        meter.begin_wait(at(1));
        meter.end_wait(at(2));
        meter.end_wait(at(3));
        meter.begin_wait(at(10));
        meter.end_wait(at(11));
        assert_eq!(summary(&meter).wait_ms, 4000);
    }
}
