//! The tokens of one request, as a service reports them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Text and code take about this many bytes for each token.
const BYTES_PER_TOKEN: u64 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TokenUsage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The part of the input that was for embeddings.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub embedding_tokens: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl TokenUsage {
    /// From a reply, or an event of a stream. `has_output` is false for embeddings.
    pub fn reported_in(reply: &Value, has_output: bool) -> Option<Self> {
        let usage = [&reply["usage"], &reply["response"]["usage"]].into_iter().find(|usage| usage.is_object())?;
        let count = |names: [&str; 2]| names.into_iter().find_map(|name| usage[name].as_u64());
        // No request has no input. A server that cannot count writes zeros.
        let input_tokens = count(["prompt_tokens", "input_tokens"]).filter(|&count| count > 0)?;
        // Some services leave reasoning out of the completion's count, but bill it, and have it in the total.
        let rest = usage["total_tokens"].as_u64().and_then(|total| total.checked_sub(input_tokens));
        let output_tokens = count(["completion_tokens", "output_tokens"]).max(rest).or((!has_output).then_some(0))?;
        Some(Self { input_tokens, output_tokens, embedding_tokens: if has_output { 0 } else { input_tokens } })
    }

    /// A guess, which enforces limits and is never reported as a count.
    pub fn estimate(request_bytes: usize, answer_bytes: usize) -> Self {
        let tokens = |bytes| (bytes as u64).div_ceil(BYTES_PER_TOKEN);
        Self { input_tokens: tokens(request_bytes), output_tokens: tokens(answer_bytes), embedding_tokens: 0 }
    }

    pub fn total(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    pub fn add(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.embedding_tokens = self.embedding_tokens.saturating_add(other.embedding_tokens);
    }

    /// What this has more than the other, of each kind.
    pub fn beyond(self, other: Self) -> Self {
        Self {
            input_tokens: self.input_tokens.saturating_sub(other.input_tokens),
            output_tokens: self.output_tokens.saturating_sub(other.output_tokens),
            embedding_tokens: self.embedding_tokens.saturating_sub(other.embedding_tokens),
        }
    }
}

#[test]
fn each_dialect_is_read_and_a_missing_count_is_not_zero() {
    let read = |text: &str, has_output| {
        TokenUsage::reported_in(&serde_json::from_str(text).unwrap(), has_output)
            .map(|usage| (usage.input_tokens, usage.output_tokens))
    };
    assert_eq!(read(r#"{"usage": {"prompt_tokens": 5, "completion_tokens": 2}}"#, true), Some((5, 2)));
    assert_eq!(read(r#"{"response": {"usage": {"input_tokens": 5, "output_tokens": 0}}}"#, true), Some((5, 0)));
    let with_reasoning = r#"{"usage": {"prompt_tokens": 5, "completion_tokens": 2, "total_tokens": 20}}"#;
    assert_eq!(read(with_reasoning, true), Some((5, 15)));
    assert_eq!(read(r#"{"usage": {"prompt_tokens": 5}}"#, false), Some((5, 0)));
    for usage in ["null", "{}", r#"{"prompt_tokens": 5}"#, r#"{"prompt_tokens": 0, "completion_tokens": 0}"#] {
        assert_eq!(read(&format!(r#"{{"usage": {usage}}}"#), true), None, "{usage}");
    }
}
