//! The errors with which the gateway itself answers a tool.

use serde_json::json;

/// No client retries one, because its status is below 500 or it comes with `x-should-retry: false`.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub status: u16,
    pub code: &'static str,
    pub message: String,
}

impl Refusal {
    pub fn new(status: u16, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into() }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(400, "invalid_request", message)
    }

    /// The status is not 429, which clients retry.
    pub fn token_limit(limit: u64) -> Self {
        let message = format!("this trial has used its {limit} tokens (limits.tokens); its tests so far still count");
        Self::new(403, "token_limit_reached", message)
    }

    pub fn outage(cause: &str) -> Self {
        Self::new(503, "model_outage", format!("the model's service {cause}; this trial will not count"))
    }

    /// In the form of OpenAI's errors, and of Anthropic's.
    pub fn body(&self) -> String {
        let message = format!("joust: {}", self.message);
        let error = json!({"message": message, "type": "joust_gateway", "param": null, "code": self.code});
        json!({"type": "error", "error": error}).to_string()
    }
}
