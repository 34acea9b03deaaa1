//! The two families of services, and how their clients are told an address and a key.

use std::collections::BTreeMap;
use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;

use reqwest::RequestBuilder;
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    #[default]
    OpenAi,
    Anthropic,
}

subjects::deserialize_by_parsing!(Api);

impl Api {
    /// Each placeholder of a tool's entry, with the variable that holds its value.
    pub fn placeholders(self) -> [(&'static str, &'static str); 3] {
        let (url, key) = match self {
            Self::OpenAi => ("OPENAI_BASE_URL", "OPENAI_API_KEY"),
            Self::Anthropic => ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
        };
        [("model_url", url), ("model_key", key), ("model", "JOUST_MODEL")]
    }

    pub(super) fn environment(self, gateway: SocketAddr, key: &str, model: &str) -> BTreeMap<String, String> {
        // LiteLLM and older clients read the second variable.
        let (url, other_variable) = match self {
            Self::OpenAi => (format!("http://{gateway}/v1"), "OPENAI_API_BASE"),
            Self::Anthropic => (format!("http://{gateway}"), "ANTHROPIC_API_BASE"),
        };
        let variables = self.placeholders().map(|(_, variable)| variable).into_iter().chain([other_variable]);
        variables.zip([&url, key, model, &url]).map(|(name, value)| (name.into(), value.into())).collect()
    }

    /// The headers of a tool's request that the service gets too.
    pub(super) fn passed_headers(self) -> &'static [&'static str] {
        match self {
            Self::OpenAi => &[],
            Self::Anthropic => &["anthropic-version", "anthropic-beta"],
        }
    }

    /// Adds the headers that every request needs.
    pub(super) fn sign(self, request: RequestBuilder, key: &str) -> RequestBuilder {
        let request = if self == Self::Anthropic { request.header("anthropic-version", "2023-06-01") } else { request };
        match self {
            _ if key.is_empty() => request,
            Self::OpenAi => request.bearer_auth(key),
            Self::Anthropic => request.header("x-api-key", key),
        }
    }

    /// The name that a stream's event must have, for clients to take it as an error.
    pub(super) fn error_event(self) -> Option<String> {
        (self == Self::Anthropic).then(|| "error".into())
    }
}

impl FromStr for Api {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = [Self::OpenAi, Self::Anthropic].into_iter().find(|it| it.to_string() == text.trim().to_lowercase());
        known.ok_or_else(|| format!("there is no API {text:?}; write openai or anthropic"))
    }
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
        })
    }
}
