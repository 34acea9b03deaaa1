//! A tool's request: what is allowed in it, and what the service gets in its place.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use super::refusal::Refusal;
use super::service::ModelService;

/// With these, a service would use another model, read the web, or work where nothing is metered.
const FORBIDDEN_FIELDS: [&str; 5] = ["models", "plugins", "web_search_options", "search_parameters", "background"];
/// The kinds of tool that the caller runs itself. The service would run any other, such as a web search.
const CALLERS_TOOLS: [&str; 2] = ["function", "custom"];
/// A deeper request could be stored, but not read again.
const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Endpoint {
    #[serde(rename = "chat/completions")]
    Chat,
    #[serde(rename = "responses")]
    Responses,
    #[serde(rename = "embeddings")]
    Embeddings,
}

impl Endpoint {
    pub const ALL: [Self; 3] = [Self::Chat, Self::Responses, Self::Embeddings];

    pub fn path(self) -> &'static str {
        match self {
            Self::Chat => "chat/completions",
            Self::Responses => "responses",
            Self::Embeddings => "embeddings",
        }
    }
}

pub struct ModelRequest {
    pub endpoint: Endpoint,
    /// As the tool wrote it.
    pub body: Value,
    /// The same, field by field. The order within a field is kept, since that of a JSON schema shapes the answer.
    fields: BTreeMap<String, Box<RawValue>>,
    pub size: usize,
}

impl ModelRequest {
    pub fn parse(endpoint: Endpoint, bytes: &[u8]) -> Result<Self, Refusal> {
        let malformed = |error| Refusal::bad_request(format!("the request is not a JSON object: {error}"));
        let fields = serde_json::from_slice(bytes).map_err(malformed)?;
        let body: Value = serde_json::from_slice(bytes).map_err(malformed)?;
        if depth(&body) > MAX_DEPTH {
            return Err(Refusal::bad_request(format!("the request has over {MAX_DEPTH} levels of nesting")));
        }
        let is_set = |name: &&&str| !matches!(body[**name], Value::Null | Value::Bool(false));
        if let Some(name) = FORBIDDEN_FIELDS.iter().find(is_set) {
            return Err(Refusal::bad_request(format!("`{name}` reaches beyond the round's model; leave it out")));
        }
        let mut kinds = body["tools"].as_array().into_iter().flatten().filter_map(|tool| tool["type"].as_str());
        if kinds.any(|kind| !CALLERS_TOOLS.contains(&kind)) {
            return Err(Refusal::bad_request("a tool that the service runs reaches beyond the model; use functions"));
        }
        if endpoint == Endpoint::Chat && !body["messages"].is_array() {
            return Err(Refusal::bad_request("the request has no list of `messages`"));
        }
        Ok(Self { endpoint, body, fields, size: bytes.len() })
    }

    pub fn is_streamed(&self) -> bool {
        self.body["stream"] == true
    }

    /// Whether it is a stream that would report no usage as it stands.
    pub fn lacks_usage(&self) -> bool {
        self.endpoint == Endpoint::Chat && self.is_streamed() && self.body["stream_options"]["include_usage"] != true
    }

    /// With the service's name for the model.
    pub fn for_service(&self, service: &ModelService, add_usage: bool) -> Vec<u8> {
        let raw = |value: Value| to_raw_value(&value).expect("a value has a JSON form");
        let mut fields = self.fields.clone();
        let for_embeddings = service.embedding_model.as_ref().filter(|_| self.endpoint == Endpoint::Embeddings);
        fields.insert("model".into(), raw(json!(for_embeddings.unwrap_or(&service.model))));
        if add_usage {
            let mut options = self.body["stream_options"].as_object().cloned().unwrap_or_default();
            options.insert("include_usage".into(), true.into());
            fields.insert("stream_options".into(), raw(options.into()));
        }
        serde_json::to_vec(&fields).expect("the fields have a JSON form")
    }
}

fn depth(value: &Value) -> usize {
    let items = value.as_array().into_iter().flatten();
    let fields = value.as_object().into_iter().flat_map(|fields| fields.values());
    items.chain(fields).map(|inner| 1 + depth(inner)).max().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn forwarded(endpoint: Endpoint, text: &str) -> Result<String, Refusal> {
        let service = serde_yaml::from_str("{url: 'http://h', model: big, embedding_model: small}").unwrap();
        let request = ModelRequest::parse(endpoint, text.as_bytes())?;
        Ok(String::from_utf8(request.for_service(&service, request.lacks_usage())).unwrap())
    }

    #[test]
    fn only_the_model_and_the_wish_for_usage_change() {
        assert_eq!(
            forwarded(Endpoint::Chat, r#"{"model":"x","messages":[{"z":1.50,"a":2}],"stream":true}"#).unwrap(),
            r#"{"messages":[{"z":1.50,"a":2}],"model":"big","stream":true,"stream_options":{"include_usage":true}}"#
        );
        assert_eq!(forwarded(Endpoint::Embeddings, r#"{"input":"a"}"#).unwrap(), r#"{"input":"a","model":"small"}"#);
        let twice = r#"{"model":"x","mod\u0065l":"y","stream":true}"#;
        assert_eq!(forwarded(Endpoint::Responses, twice).unwrap(), r#"{"model":"big","stream":true}"#);
    }

    #[test]
    fn what_would_leave_the_model_is_refused() {
        let is_allowed = |text| forwarded(Endpoint::Responses, text).is_ok();
        assert!(is_allowed(r#"{"background": false, "tools": [{"type": "function"}]}"#));
        for text in [r#"{"background": true}"#, r#"{"tools": [{"type": "mcp"}]}"#, r#"{"models": []}"#, "[]", "{"] {
            assert!(!is_allowed(text), "{text}");
        }
    }

    #[test]
    fn nesting_is_limited() {
        let nested = |levels: usize| format!(r#"{{"a": {}1{}}}"#, "[".repeat(levels - 1), "]".repeat(levels - 1));
        assert_eq!([100, 101].map(|levels| forwarded(Endpoint::Responses, &nested(levels)).is_ok()), [true, false]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_reaches_the_service_as_it_is(text in ".*", asked in ".*") {
            let sent = json!({"model": asked, "messages": [{"role": "user", "content": text}]});
            let got: Value = serde_json::from_str(&forwarded(Endpoint::Chat, &sent.to_string()).unwrap()).unwrap();
            prop_assert_eq!(got, json!({"model": "big", "messages": sent["messages"]}));
        }
    }
}
