//! A tool's request, and what the service gets in its place.

use std::collections::BTreeMap;

use hyper::HeaderMap;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use super::dialect::{Endpoint, PartKind};
use super::meter::Charge;
use super::refusal::Refusal;
use super::service::ModelService;
use super::usage::TokenUsage;

/// A deeper request could be stored, but not read again.
const MAX_DEPTH: usize = 100;
/// A service that cuts a prompt keeps more than this.
const SMALLEST_CONTEXT: u64 = 1000;

pub struct ModelRequest {
    pub endpoint: Endpoint,
    /// As the tool wrote it.
    pub body: Value,
    /// The same, field by field. The order within a field is kept, since that of a JSON schema shapes the answer.
    fields: BTreeMap<String, Box<RawValue>>,
    pub size: usize,
    /// Those that the service is to get.
    pub headers: HeaderMap,
}

impl ModelRequest {
    pub fn parse(endpoint: Endpoint, bytes: &[u8]) -> Result<Self, Refusal> {
        let malformed = |error| Refusal::bad_request(format!("the request is not a JSON object: {error}"));
        let fields = serde_json::from_slice(bytes).map_err(malformed)?;
        let body: Value = serde_json::from_slice(bytes).map_err(malformed)?;
        if depth(&body) > MAX_DEPTH {
            return Err(Refusal::bad_request(format!("the request has over {MAX_DEPTH} levels of nesting")));
        }
        if endpoint.is_basic() && !body["messages"].is_array() {
            return Err(Refusal::bad_request("the request has no list of `messages`"));
        }
        Ok(Self { endpoint, body, fields, size: bytes.len(), headers: HeaderMap::new() })
    }

    pub fn with_headers(mut self, given: &HeaderMap) -> Self {
        for &name in self.endpoint.api().passed_headers() {
            for value in given.get_all(name) {
                self.headers.append(name, value.clone());
            }
        }
        self
    }

    pub fn is_streamed(&self) -> bool {
        self.body["stream"] == true
    }

    /// What an answer to it has used. Without `usage`, that is estimated from the sizes.
    pub fn charge(&self, usage: Option<TokenUsage>, answer_bytes: usize) -> Charge {
        match usage {
            _ if self.endpoint.is_free() => Charge::Nothing,
            Some(usage) => Charge::Reported(usage),
            None => Charge::Estimated(TokenUsage::estimate(self.size, answer_bytes)),
        }
    }

    /// Whether its text is too long to be so few tokens. Code has 3 to 4 characters to a token, and English 4 to 5. A
    /// context mostly ends at a power of two, so less of a sign is needed there.
    pub fn seems_cut_to(&self, tokens: u64) -> bool {
        if tokens < SMALLEST_CONTEXT || self.size as u64 / 4 < tokens {
            return false;
        }
        let parts = self.endpoint.dialect().request_parts(&self.body);
        // Services drop the reasoning of earlier turns.
        let words = parts.iter().filter(|it| it.kind != PartKind::Reasoning).flat_map(|it| it.text.split_whitespace());
        let characters: u64 = words.map(|word| word.chars().count() as u64 + 1).sum();
        characters > tokens * if (tokens - 4..=tokens + 4).any(u64::is_power_of_two) { 4 } else { 6 }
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
    fn a_prompt_seems_cut_only_if_its_words_cannot_be_so_few_tokens() {
        let is_cut = |text: &str, tokens| {
            let body = json!({"messages": [{"role": "user", "content": text.repeat(4000)}]}).to_string();
            ModelRequest::parse(Endpoint::Chat, body.as_bytes()).unwrap().seems_cut_to(tokens)
        };
        assert_eq!([3000, 4096, 4200, 6000].map(|tokens| is_cut("word ", tokens)), [true, true, false, false]);
        assert!(!is_cut("a                       ", 4000) && !is_cut("слово ", 4200));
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
