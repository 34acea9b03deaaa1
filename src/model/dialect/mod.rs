//! The formats of requests and answers. Each endpoint has a [`Dialect`], and no other code knows its shapes.

mod chat;
mod interface;
mod messages;
mod plain;
mod responses;

use serde::{Deserialize, Serialize};

pub use interface::{AnswerFacts, Dialect, Part, PartKind, Vocabulary};

use super::api::Api;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Endpoint {
    #[serde(rename = "chat/completions")]
    Chat,
    #[serde(rename = "responses")]
    Responses,
    #[serde(rename = "embeddings")]
    Embeddings,
    #[serde(rename = "messages")]
    Messages,
    #[serde(rename = "messages/count_tokens")]
    CountTokens,
}

impl Endpoint {
    pub fn all_of(api: Api) -> &'static [Self] {
        match api {
            Api::OpenAi => &[Self::Chat, Self::Responses, Self::Embeddings],
            Api::Anthropic => &[Self::Messages, Self::CountTokens],
        }
    }

    pub fn api(self) -> Api {
        if Self::all_of(Api::OpenAi).contains(&self) { Api::OpenAi } else { Api::Anthropic }
    }

    pub fn path(self) -> &'static str {
        match self {
            Self::Chat => "chat/completions",
            Self::Responses => "responses",
            Self::Embeddings => "embeddings",
            Self::Messages => "messages",
            Self::CountTokens => "messages/count_tokens",
        }
    }

    /// Whether every service of its API has it.
    pub(super) fn is_basic(self) -> bool {
        self == Self::all_of(self.api())[0]
    }

    pub(super) fn is_free(self) -> bool {
        self == Self::CountTokens
    }

    pub(super) fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Chat => &chat::Chat,
            Self::Responses => &responses::Responses,
            Self::Embeddings => &plain::Embeddings,
            Self::Messages => &messages::Messages,
            Self::CountTokens => &plain::CountTokens,
        }
    }
}
