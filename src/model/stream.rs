//! Follows a streamed answer: its usage, whether it is complete, and a key that is spread over several events.

use std::collections::BTreeMap;

use serde_json::Value;

use super::dialect::{AnswerFacts, Dialect};
use super::exchange::StreamEvent;
use super::key::ApiKey;
use super::usage::TokenUsage;

pub struct StreamFollower<'a> {
    dialect: &'static dyn Dialect,
    key: &'a ApiKey,
    /// Whether only joust asked for usage. Its event has no choices, which trips clients that do not expect it.
    hides_usage: bool,
    /// How many answers the tool has asked for.
    choices: u64,
    /// Events whose text may be the start of the key.
    held: Vec<(StreamEvent, Value)>,
    pub facts: AnswerFacts,
    /// The length of the answer's text so far.
    pub text_bytes: usize,
    pub had_key: bool,
}

impl<'a> StreamFollower<'a> {
    pub fn new(dialect: &'static dyn Dialect, key: &'a ApiKey, hides_usage: bool, choices: u64) -> Self {
        let (held, facts, text_bytes, had_key) = Default::default();
        Self { dialect, key, hides_usage, choices, held, facts, text_bytes, had_key }
    }

    /// The model has said all. Usage may still follow.
    pub fn is_complete(&self) -> bool {
        self.facts.has_ended || self.facts.finished.len() as u64 >= self.choices.max(1)
    }

    /// Counts that come before the end are only those so far.
    pub fn usage(&self) -> Option<TokenUsage> {
        self.dialect.usage(&self.facts.counts).filter(|_| self.is_complete())
    }

    /// Returns the events that the tool may now get, or the error that the service has sent.
    pub fn follow(&mut self, event: StreamEvent) -> Result<Vec<StreamEvent>, StreamEvent> {
        let name = event.event.map(|name| self.key.hide(&name));
        let data = self.key.hide_in_answer(&event.data);
        self.had_key |= data != event.data;
        let event = StreamEvent { event: name, data };
        let mut json = event.json();
        let is_done = event.data.trim() == "[DONE]";
        self.dialect.note(&json, &mut self.facts);
        if self.facts.has_failed
            || !is_done && (!json.is_object() || !json["error"].is_null() || json["type"] == "error")
        {
            return Err(event);
        }
        self.facts.has_ended |= is_done;
        if self.hides_usage && json["usage"].is_object() && json["choices"].as_array().is_none_or(Vec::is_empty) {
            return Ok(Vec::new());
        }
        self.text_bytes += pieces(self.dialect, &mut json).iter().map(|piece| piece.len()).sum::<usize>();
        self.held.push((event, json));
        let texts = self.hide_spread_key();
        let may_continue = texts.iter().any(|text| self.key.may_continue(text));
        Ok(if may_continue && !self.is_complete() { Vec::new() } else { self.release() })
    }

    /// The events that are held back.
    pub fn release(&mut self) -> Vec<StreamEvent> {
        self.held.drain(..).map(|(event, _)| event).collect()
    }

    /// Returns the text of each choice in the held events, without the key.
    fn hide_spread_key(&mut self) -> Vec<String> {
        let mut by_choice: BTreeMap<u64, Vec<&mut String>> = BTreeMap::new();
        for (_, json) in &mut self.held {
            let has_choices = json["choices"].is_array();
            let choices =
                if has_choices { json["choices"].as_array_mut().into_iter().flatten().collect() } else { vec![json] };
            for choice in choices {
                // Only one of Anthropic's blocks is open at a time, so those count as one text.
                let index = choice["index"].as_u64().filter(|_| has_choices).unwrap_or_default();
                by_choice.entry(index).or_default().extend(pieces(self.dialect, choice));
            }
        }
        let (mut texts, mut found) = (Vec::new(), false);
        for pieces in by_choice.into_values() {
            let text: String = pieces.iter().map(|piece| piece.as_str()).collect();
            let hidden = self.key.hide(&text);
            found |= hidden != text;
            let mut rest = hidden.as_str();
            for piece in pieces {
                let (own, later) = rest.split_at(piece.len());
                (*piece, rest) = (own.to_owned(), later);
            }
            texts.push(hidden);
        }
        for (event, json) in self.held.iter_mut().filter(|(_, json)| found && json.is_object()) {
            event.data = json.to_string();
        }
        self.had_key |= found;
        texts
    }
}

/// The pieces of the answer's text in one event.
fn pieces<'a>(dialect: &dyn Dialect, event: &'a mut Value) -> Vec<&'a mut String> {
    fn within<'a>(joined: &[&str], name: &str, value: &'a mut Value) -> Vec<&'a mut String> {
        match value {
            Value::String(text) if joined.contains(&name) => vec![text],
            Value::Array(items) => items.iter_mut().flat_map(|item| within(joined, "", item)).collect(),
            Value::Object(fields) => fields.iter_mut().flat_map(|(name, value)| within(joined, name, value)).collect(),
            _ => Vec::new(),
        }
    }
    within(dialect.vocabulary().joined, "", event)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;
    use crate::model::dialect::Endpoint;

    fn chunk(text: &str) -> StreamEvent {
        StreamEvent::data(json!({"choices": [{"delta": {"role": "assistant", "content": text}}]}).to_string())
    }

    #[test]
    fn usage_is_read_and_shown_only_to_a_tool_that_asked() {
        let usage = r#"{"choices": [], "usage": {"prompt_tokens": 3, "completion_tokens": 4}}"#;
        let key = ApiKey::default();
        for hides in [false, true] {
            let mut follower = StreamFollower::new(Endpoint::Chat.dialect(), &key, hides, 1);
            assert_eq!(follower.follow(chunk("a")).unwrap(), [chunk("a")]);
            assert_eq!(follower.follow(StreamEvent::data(usage.into())).unwrap().len(), usize::from(!hides));
            assert!(!follower.is_complete());
            follower.follow(StreamEvent::data("[DONE]".into())).unwrap();
            assert!(follower.is_complete() && follower.facts.has_ended);
            assert_eq!(follower.usage().map(TokenUsage::total), Some(7));
        }
    }

    #[test]
    fn an_error_in_a_stream_is_one() {
        let cases = [
            (Endpoint::Chat, r#"{"error": {"message": "x"}}"#),
            (Endpoint::Chat, r#"{"choices": ["#),
            (Endpoint::Chat, r#"{"choices": [{"finish_reason": "insufficient_system_resource"}]}"#),
            (Endpoint::Responses, r#"{"type": "response.failed"}"#),
            (Endpoint::Messages, r#"{"type": "error", "error": {"type": "overloaded_error"}}"#),
        ];
        for (endpoint, data) in cases {
            let key = ApiKey::default();
            assert!(
                StreamFollower::new(endpoint.dialect(), &key, false, 1).follow(StreamEvent::data(data.into())).is_err()
            );
        }
    }

    #[test]
    fn anthropics_counts_come_in_two_events_and_its_thinking_loses_the_key() {
        let key = ApiKey("sk-0123456789".into());
        let mut follower = StreamFollower::new(Endpoint::Messages.dialect(), &key, false, 1);
        let mut follow = |event: Value| {
            let released = follower.follow(StreamEvent::data(event.to_string())).unwrap();
            (released.iter().map(|event| event.data.clone()).collect::<String>(), follower.usage())
        };
        let counts = json!({"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300, "output_tokens": 1});
        assert_eq!(follow(json!({"type": "message_start", "message": {"usage": counts}})).1, None);
        assert_eq!(follow(json!({"index": 0, "delta": {"thinking": "sk-012"}})).0, "");
        assert!(!follow(json!({"index": 0, "delta": {"thinking": "3456789"}})).0.contains("012"));
        let end = json!({"delta": {"stop_reason": "max_tokens"}, "usage": {"input_tokens": null, "output_tokens": 7}});
        let usage = follow(end).1.unwrap();
        assert_eq!(
            [usage.input_tokens, usage.cached_tokens, usage.cache_write_tokens, usage.output_tokens],
            [321, 20, 300, 7]
        );
        assert!(follower.facts.ran_out);
    }

    #[test]
    fn each_choice_is_followed_to_its_own_end() {
        let key = ApiKey("sk-0123456789".into());
        let mut follower = StreamFollower::new(Endpoint::Chat.dialect(), &key, false, 2);
        let mut follow = |index: u64, text: &str, finish: Option<&str>| {
            let choice = json!({"index": index, "delta": {"content": text}, "finish_reason": finish});
            let released = follower.follow(StreamEvent::data(json!({"choices": [choice]}).to_string())).unwrap();
            (released.iter().map(|event| event.data.clone()).collect::<String>(), follower.is_complete())
        };
        assert_eq!(follow(1, "sk-012", None), (String::new(), false));
        assert_eq!(follow(0, "other", Some("stop")), (String::new(), false));
        let (released, is_complete) = follow(1, "3456789", Some("stop"));
        assert!(is_complete && released.contains("other") && !released.contains("012"), "{released}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_key_is_hidden_however_it_is_cut(before in "[sk é-]{0,6}", after in "[sk é]{0,6}", size in 1usize..12) {
            let key = ApiKey("sk-0123456789".into());
            let letters: Vec<char> = format!("{before}{}{after}", key.0).chars().collect();
            let mut follower = StreamFollower::new(Endpoint::Chat.dialect(), &key, false, 1);
            let mut events = Vec::new();
            for piece in letters.chunks(size) {
                events.extend(follower.follow(chunk(&piece.iter().collect::<String>())).unwrap());
            }
            events.extend(follower.release());
            let piece = |event: &StreamEvent| event.json()["choices"][0]["delta"]["content"].as_str().unwrap().to_owned();
            prop_assert_eq!(events.iter().map(piece).collect::<String>(), format!("{before}*************{after}"));
        }
    }
}
