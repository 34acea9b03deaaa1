//! Follows a streamed answer: its usage, whether it is complete, and a key that is spread over several events.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::exchange::StreamEvent;
use super::key::ApiKey;
use super::usage::TokenUsage;

/// The fields within a chat's `delta` whose pieces a client joins.
const JOINED_FIELDS: [&str; 5] = ["content", "arguments", "refusal", "reasoning", "reasoning_content"];

pub struct StreamFollower<'a> {
    key: &'a ApiKey,
    /// Whether only joust asked for usage. Its event has no choices, which trips clients that do not expect it.
    hides_usage: bool,
    /// How many answers the tool has asked for, and those that are finished.
    choices: u64,
    finished: BTreeSet<u64>,
    /// Events whose text may be the start of the key.
    held: Vec<(StreamEvent, Value)>,
    pub usage: Option<TokenUsage>,
    pub answered_by: Option<String>,
    /// The length of the answer's text so far.
    pub text_bytes: usize,
    /// The model has said all. Usage may still follow.
    pub is_complete: bool,
    /// Nothing follows.
    pub has_ended: bool,
    pub had_key: bool,
}

impl<'a> StreamFollower<'a> {
    pub fn new(key: &'a ApiKey, hides_usage: bool, choices: u64) -> Self {
        let (finished, held, usage, answered_by, text_bytes, is_complete, has_ended, had_key) = Default::default();
        Self {
            key,
            hides_usage,
            choices,
            finished,
            held,
            usage,
            answered_by,
            text_bytes,
            is_complete,
            has_ended,
            had_key,
        }
    }

    /// Returns the events that the tool may now get, or the error that the service has sent.
    pub fn follow(&mut self, event: StreamEvent) -> Result<Vec<StreamEvent>, String> {
        let name = event.event.map(|name| self.key.hide(&name));
        let data = self.key.hide_in_answer(&event.data);
        self.had_key |= data != event.data;
        let event = StreamEvent { event: name, data };
        let mut json = event.json();
        let is_done = event.data.trim() == "[DONE]";
        let kind = json["type"].as_str().unwrap_or_default();
        if !is_done && (!json.is_object() || !json["error"].is_null() || ["error", "response.failed"].contains(&kind)) {
            return Err(event.data);
        }
        self.has_ended |= is_done || ["response.completed", "response.incomplete"].contains(&kind);
        let choices = json["choices"].as_array();
        self.finished.extend(choices.into_iter().flatten().filter(|it| it["finish_reason"].is_string()).map(index));
        self.is_complete = self.has_ended || self.finished.len() as u64 >= self.choices.max(1);
        self.usage = TokenUsage::reported_in(&json, true).or(self.usage);
        let model = json["model"].as_str().or(json["response"]["model"].as_str()).filter(|name| !name.is_empty());
        self.answered_by = self.answered_by.take().or(model.map(str::to_owned));
        if self.hides_usage && json["usage"].is_object() && choices.is_none_or(Vec::is_empty) {
            return Ok(Vec::new());
        }
        self.text_bytes += pieces(&mut json).iter().map(|piece| piece.len()).sum::<usize>();
        self.held.push((event, json));
        let texts = self.hide_spread_key();
        let may_continue = texts.iter().any(|text| self.key.may_continue(text));
        Ok(if may_continue && !self.is_complete { Vec::new() } else { self.release() })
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
                by_choice.entry(index(choice)).or_default().extend(pieces(choice));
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

fn index(choice: &Value) -> u64 {
    choice["index"].as_u64().unwrap_or_default()
}

/// Whether an error in a stream finds fault with the request, as a status of 400 would.
pub fn is_rejection(event: &str) -> bool {
    let event: Value = serde_json::from_str(event).unwrap_or_default();
    [&event["error"], &event["response"]["error"], &event].into_iter().any(|error| {
        [400, 413, 422].iter().any(|status| error["code"] == *status)
            || ["context_length_exceeded", "invalid_prompt"].iter().any(|code| error["code"] == *code)
            || error["type"] == "invalid_request_error"
    })
}

/// The pieces of the answer's text in one event.
pub fn pieces(event: &mut Value) -> Vec<&mut String> {
    fn within<'a>(name: &str, value: &'a mut Value) -> Vec<&'a mut String> {
        match value {
            Value::String(text) if name == "delta" || JOINED_FIELDS.contains(&name) => vec![text],
            Value::Array(items) => items.iter_mut().flat_map(|item| within("", item)).collect(),
            // The last events of the responses API repeat the whole answer.
            Value::Object(_) if ["response", "item", "part"].contains(&name) => Vec::new(),
            Value::Object(fields) => fields.iter_mut().flat_map(|(name, value)| within(name, value)).collect(),
            _ => Vec::new(),
        }
    }
    let is_repeat = event["type"].as_str().is_some_and(|kind| kind.ends_with(".done"));
    if is_repeat { Vec::new() } else { within("", event) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn chunk(text: &str) -> StreamEvent {
        StreamEvent::data(json!({"choices": [{"delta": {"role": "assistant", "content": text}}]}).to_string())
    }

    #[test]
    fn usage_is_read_and_shown_only_to_a_tool_that_asked() {
        let usage = r#"{"choices": [], "usage": {"prompt_tokens": 3, "completion_tokens": 4}}"#;
        let key = ApiKey::default();
        for hides in [false, true] {
            let mut follower = StreamFollower::new(&key, hides, 1);
            assert_eq!(follower.follow(chunk("a")).unwrap(), [chunk("a")]);
            assert_eq!(follower.follow(StreamEvent::data(usage.into())).unwrap().len(), usize::from(!hides));
            assert!(!follower.is_complete);
            follower.follow(StreamEvent::data("[DONE]".into())).unwrap();
            assert!(follower.is_complete && follower.has_ended);
            assert_eq!(follower.usage.map(TokenUsage::total), Some(7));
        }
    }

    #[test]
    fn an_error_in_a_stream_is_one() {
        for data in [r#"{"error": {"message": "x"}}"#, r#"{"type": "response.failed"}"#, r#"{"choices": ["#] {
            assert!(StreamFollower::new(&ApiKey::default(), false, 1).follow(StreamEvent::data(data.into())).is_err());
        }
    }

    #[test]
    fn only_an_error_about_the_request_is_a_rejection() {
        assert!(is_rejection(r#"{"error": {"code": 400}}"#));
        assert!(is_rejection(r#"{"response": {"error": {"code": "context_length_exceeded"}}}"#));
        assert!(!is_rejection(r#"{"error": {"code": 429}}"#) && !is_rejection("{"));
    }

    #[test]
    fn each_choice_is_followed_to_its_own_end() {
        let key = ApiKey("sk-0123456789".into());
        let mut follower = StreamFollower::new(&key, false, 2);
        let mut follow = |index: u64, text: &str, finish: Option<&str>| {
            let choice = json!({"index": index, "delta": {"content": text}, "finish_reason": finish});
            let released = follower.follow(StreamEvent::data(json!({"choices": [choice]}).to_string())).unwrap();
            (released.iter().map(|event| event.data.clone()).collect::<String>(), follower.is_complete)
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
            let mut follower = StreamFollower::new(&key, false, 1);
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
