//! A trial's exchanges as plain text, for a reader.

use serde_json::Value;

use super::exchange::{Answer, Exchange};
use super::request::Endpoint;
use super::stream::pieces;

/// It leaves out the messages that a request repeats from the one before it.
#[derive(Default)]
pub struct Conversation {
    earlier: Vec<(String, String)>,
}

impl Conversation {
    /// The text of the next exchange.
    pub fn tell(&mut self, Exchange { number, endpoint, request, started_ms, ms, answer }: &Exchange) -> String {
        let tokens = answer.usage.map(|it| format!(", {} tokens in, {} out", it.input_tokens, it.output_tokens));
        let [start, length] = [started_ms, ms].map(|&ms| ms as f64 / 1000.0);
        let mut text = format!(
            "==== {number}. {} at {start:.1} s, for {length:.1} s{}\n",
            endpoint.path(),
            tokens.unwrap_or_default()
        );
        let mut messages = messages(request);
        let repeated = messages.iter().zip(&self.earlier).take_while(|(now, before)| now == before).count();
        if repeated > 0 {
            text += &format!("---- the first {repeated} message(s) are as above\n");
        }
        messages.push(reply(*endpoint, answer));
        for (role, content) in &messages[repeated..] {
            text += &format!("---- {role}\n{}\n", content.trim_end());
        }
        if !answer.was_received_whole() {
            text += "---- the tool did not wait for all of this answer\n";
        }
        self.earlier = messages;
        text
    }
}

pub(super) fn last_message(request: &Value) -> String {
    messages(request).pop().unwrap_or_default().1
}

/// Each with its role.
fn messages(request: &Value) -> Vec<(String, String)> {
    let instructions = request["instructions"].as_str().map(|text| ("system".to_owned(), text.to_owned()));
    let given = if request["messages"].is_null() { &request["input"] } else { &request["messages"] };
    let items = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
    let message = |item: &Value| (item["role"].as_str().unwrap_or("input").to_owned(), text_of(item));
    instructions.into_iter().chain(items.iter().map(message)).collect()
}

fn reply(endpoint: Endpoint, answer: &Answer) -> (String, String) {
    let body = answer.body.as_deref().unwrap_or_default();
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    if answer.status != 200 {
        return (format!("error {}", answer.status), json["error"]["message"].as_str().unwrap_or(body).to_owned());
    }
    let text = match endpoint {
        _ if answer.body.is_none() => {
            let mut events: Vec<Value> = answer.events.iter().map(|event| event.json()).collect();
            events.iter_mut().flat_map(pieces).map(|piece| piece.as_str()).collect()
        }
        Endpoint::Chat => text_of(&json["choices"]),
        Endpoint::Responses => text_of(&json["output"]),
        Endpoint::Embeddings => format!("({} embedding(s))", json["data"].as_array().map_or(0, Vec::len)),
    };
    ("assistant".into(), text)
}

/// The words and the calls in a message, or in any part of one.
fn text_of(value: &Value) -> String {
    let parts: Vec<String> = match value {
        Value::String(text) => return text.clone(),
        Value::Array(items) => items.iter().map(text_of).collect(),
        Value::Object(fields) if fields.contains_key("arguments") => {
            return format!("calls {}({})", text_of(&value["name"]), text_of(&value["arguments"]));
        }
        Value::Object(_) => ["message", "content", "text", "refusal", "tool_calls", "function", "output"]
            .map(|it| text_of(&value[it]))
            .into(),
        _ => Vec::new(),
    };
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

#[test]
fn a_conversation_shows_each_message_once() {
    use serde_json::json;
    let exchange = |number, messages: Value, answer: Value| {
        let mut fields = json!({
            "number": number, "endpoint": "chat/completions", "request": {"messages": messages}, "started_ms": 1500,
            "ms": 200, "status": 200, "received": 2, "retries": 0,
        });
        fields.as_object_mut().unwrap().extend(answer.as_object().unwrap().clone());
        serde_json::from_value(fields).unwrap()
    };
    let question = json!({"role": "user", "content": [{"type": "text", "text": "Why?"}]});
    let call = json!({"role": "assistant", "tool_calls": [{"function": {"name": "f", "arguments": "{}"}}]});
    let chunk = |text| json!({"data": json!({"choices": [{"delta": {"content": text}}]}).to_string()});
    let exchanges = [
        exchange(1, json!([question]), json!({"body": json!({"choices": [{"message": call}]}).to_string()})),
        exchange(
            2,
            json!([question, call, {"role": "tool", "content": "7"}]),
            json!({"events": [chunk("Be"), chunk("cause")]}),
        ),
    ];
    let mut conversation = Conversation::default();
    assert_eq!(
        exchanges.map(|exchange| conversation.tell(&exchange)).concat(),
        "==== 1. chat/completions at 1.5 s, for 0.2 s\n---- user\nWhy?\n---- assistant\ncalls f({})\n\
         ==== 2. chat/completions at 1.5 s, for 0.2 s\n---- the first 2 message(s) are as above\n---- tool\n7\n\
         ---- assistant\nBecause\n"
    );
}
