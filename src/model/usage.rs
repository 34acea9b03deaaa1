//! The tokens of one request, as a service reports them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Text and code take about this many bytes for each token.
const BYTES_PER_TOKEN: u64 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TokenUsage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The parts of the input that were for embeddings, that were read from the service's cache, and written to it.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub embedding_tokens: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cached_tokens: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cache_write_tokens: u64,
    /// A part of the output.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub reasoning_tokens: u64,
    /// What the service says that all these tokens cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub billed: Option<f64>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl TokenUsage {
    /// From the `usage` of an answer. `has_output` is false for embeddings.
    pub fn of_openai(counts: &Value, has_output: bool) -> Option<Self> {
        let count = |names: [&str; 2]| names.into_iter().find_map(|name| counts[name].as_u64());
        let detail = |groups: [&str; 2], name: &str| groups.into_iter().find_map(|it| counts[it][name].as_u64());
        let of_input = |name| detail(["prompt_tokens_details", "input_tokens_details"], name);
        // No request has no input. A server that cannot count writes zeros.
        let input_tokens = count(["prompt_tokens", "input_tokens"]).filter(|&count| count > 0)?;
        // Some services leave reasoning out of the completion's count, but bill it, and have it in the total.
        let rest = counts["total_tokens"].as_u64().and_then(|total| total.checked_sub(input_tokens));
        let completion = count(["completion_tokens", "output_tokens"]);
        let output_tokens = completion.max(rest).or((!has_output).then_some(0))?;
        let reasoning = detail(["completion_tokens_details", "output_tokens_details"], "reasoning_tokens");
        Some(Self {
            input_tokens,
            output_tokens,
            embedding_tokens: if has_output { 0 } else { input_tokens },
            // The second is DeepSeek's.
            cached_tokens: of_input("cached_tokens").or(counts["prompt_cache_hit_tokens"].as_u64()).unwrap_or(0),
            cache_write_tokens: of_input("cache_write_tokens").unwrap_or(0),
            reasoning_tokens: reasoning.max(completion.map(|count| output_tokens - count)).unwrap_or(0),
            billed: Self::billed_in(counts),
        })
    }

    /// As OpenRouter reports it. Where the user has brought a provider's key, its `cost` is only its fee.
    pub fn billed_in(counts: &Value) -> Option<f64> {
        let is_own_key = counts["is_byok"] == true;
        let of_provider = if is_own_key { counts["cost_details"]["upstream_inference_cost"].as_f64()? } else { 0.0 };
        Some(counts["cost"].as_f64()? + of_provider).filter(|cost| *cost >= 0.0)
    }

    /// A guess, which enforces limits and is never reported as a count.
    pub fn estimate(request_bytes: usize, answer_bytes: usize) -> Self {
        let tokens = |bytes| (bytes as u64).div_ceil(BYTES_PER_TOKEN);
        Self { input_tokens: tokens(request_bytes), output_tokens: tokens(answer_bytes), ..Self::default() }
    }

    pub fn total(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    pub fn add(&mut self, other: Self) {
        let billed = match (self.total(), other.total()) {
            (_, 0) => self.billed,
            (0, _) => other.billed,
            _ => self.billed.zip(other.billed).map(|(own, more)| own + more),
        };
        *self = self.combined(other, u64::saturating_add, billed);
    }

    /// What this has more than the other, of each kind.
    pub fn beyond(self, other: Self) -> Self {
        let billed = self.billed.map(|billed| (billed - other.billed.unwrap_or(0.0)).max(0.0));
        self.combined(other, u64::saturating_sub, billed)
    }

    fn combined(self, other: Self, by: fn(u64, u64) -> u64, billed: Option<f64>) -> Self {
        Self {
            input_tokens: by(self.input_tokens, other.input_tokens),
            output_tokens: by(self.output_tokens, other.output_tokens),
            embedding_tokens: by(self.embedding_tokens, other.embedding_tokens),
            cached_tokens: by(self.cached_tokens, other.cached_tokens),
            cache_write_tokens: by(self.cache_write_tokens, other.cache_write_tokens),
            reasoning_tokens: by(self.reasoning_tokens, other.reasoning_tokens),
            billed,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// In, cached, written, out and reasoning.
    fn read(counts: Value, has_output: bool) -> Option<[u64; 5]> {
        let it = TokenUsage::of_openai(&counts, has_output)?;
        Some([it.input_tokens, it.cached_tokens, it.cache_write_tokens, it.output_tokens, it.reasoning_tokens])
    }

    #[test]
    fn each_services_counts_are_read() {
        let chat = json!({"prompt_tokens": 9, "prompt_tokens_details": {"cached_tokens": 4, "cache_write_tokens": 3},
            "completion_tokens": 2, "completion_tokens_details": {"reasoning_tokens": 1}});
        assert_eq!(read(chat, true), Some([9, 4, 3, 2, 1]));
        let responses = json!({"input_tokens": 5, "input_tokens_details": {"cached_tokens": 4}, "output_tokens": 0});
        assert_eq!(read(responses, true), Some([5, 4, 0, 0, 0]));
        let other =
            json!({"prompt_tokens": 5, "prompt_cache_hit_tokens": 1, "completion_tokens": 2, "total_tokens": 20});
        assert_eq!(read(other, true), Some([5, 1, 0, 15, 13]));
        assert_eq!(read(json!({"prompt_tokens": 5}), false), Some([5, 0, 0, 0, 0]));
    }

    #[test]
    fn a_missing_count_is_not_zero() {
        for counts in [json!(null), json!({"prompt_tokens": 5}), json!({"prompt_tokens": 0, "completion_tokens": 0})] {
            assert_eq!(read(counts, true), None);
        }
    }

    #[test]
    fn a_sum_is_billed_only_if_each_answer_is() {
        let own_key = json!({"cost": 0.25, "is_byok": true, "cost_details": {"upstream_inference_cost": 2.0}});
        let answer =
            |counts| TokenUsage { input_tokens: 1, billed: TokenUsage::billed_in(&counts), ..Default::default() };
        let mut sum = TokenUsage::default();
        [answer(json!({"cost": 0.5})), TokenUsage::default(), answer(own_key)].into_iter().for_each(|it| sum.add(it));
        assert_eq!(sum.billed, Some(2.75));
        [answer(json!({})), answer(json!({"cost": 1}))].into_iter().for_each(|it| sum.add(it));
        assert_eq!(sum.billed, None);
    }
}
