//! joust's own questions to a model: those of a probe, and of the built-in `llm`.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::dialect::{Endpoint, PartKind};

/// Anthropic's API has no default for the length of an answer.
const USUAL_MAX_TOKENS: u64 = 8192;

/// Models differ in their endpoint, and in how the length of an answer is limited. A probe finds what works.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum QuestionForm {
    Chat,
    ChatWithReasoning,
    Responses,
    Messages,
}

impl QuestionForm {
    pub(super) const ALL: [Self; 4] = [Self::Chat, Self::ChatWithReasoning, Self::Responses, Self::Messages];
    /// It holds the form in a tool's sandbox, as JSON.
    pub const VARIABLE: &str = "JOUST_QUESTION_FORM";

    pub(super) fn of(endpoint: Endpoint, request: &Value) -> Option<Self> {
        let of_endpoint = || Self::ALL.into_iter().filter(|form| form.endpoint() == endpoint);
        of_endpoint().find(|form| !request[form.limit_field()].is_null()).or(of_endpoint().next())
    }

    pub fn endpoint(self) -> Endpoint {
        match self {
            Self::Chat | Self::ChatWithReasoning => Endpoint::Chat,
            Self::Responses => Endpoint::Responses,
            Self::Messages => Endpoint::Messages,
        }
    }

    fn limit_field(self) -> &'static str {
        match self {
            Self::Chat | Self::Messages => "max_tokens",
            Self::ChatWithReasoning => "max_completion_tokens",
            Self::Responses => "max_output_tokens",
        }
    }

    /// The messages are the user's and the model's in turn.
    pub fn request(self, messages: &[String], max_tokens: Option<u64>) -> Value {
        let roles = ["user", "assistant"].into_iter().cycle();
        let messages: Value = roles.zip(messages).map(|(role, text)| json!({"role": role, "content": text})).collect();
        let mut request = json!({self.endpoint().dialect().vocabulary().history: messages});
        if let Some(most) = max_tokens.or((self == Self::Messages).then_some(USUAL_MAX_TOKENS)) {
            request[self.limit_field()] = most.into();
        }
        request
    }

    /// A model that spends all its tokens on reasoning gives none.
    pub fn text_of(self, answer: &Value) -> String {
        let parts = self.endpoint().dialect().answer_parts(answer);
        parts.into_iter().filter(|part| matches!(part.kind, PartKind::Said(_))).map(|part| part.text).collect()
    }
}
