//! A trial's exchanges as plain text, for a reader.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use serde_json::Value;

use super::dialect::{Part, PartKind};
use super::exchange::{Answer, Exchange, StreamEvent};
use super::failure::error_in;

/// It leaves out what a request repeats from earlier ones, or from their answers.
#[derive(Default)]
pub struct Conversation {
    hasher: RandomState,
    told: HashSet<u64>,
    /// By the ids of their calls.
    functions: HashMap<String, String>,
}

impl Conversation {
    /// The text of the next exchange.
    pub fn tell(&mut self, exchange: &Exchange) -> String {
        let Exchange { endpoint, request, answer, .. } = exchange;
        let (mut text, parts) = (heading(exchange), endpoint.dialect().request_parts(request));
        // The last part is what is asked now, even if it was asked before.
        let is_told = |(index, part)| index + 1 < parts.len() && self.told.contains(&self.hasher.hash_one(part));
        let marked: Vec<(bool, &Part)> = parts.iter().enumerate().map(is_told).zip(&parts).collect();
        for run in marked.chunk_by(|a, b| a.0 && b.0) {
            text += &match run[0] {
                (true, _) => format!("---- {} part(s) as above\n", run.len()),
                (false, part) => self.tell_part(part),
            };
        }
        for part in answer_parts(exchange) {
            text += &self.tell_part(&part);
        }
        let remarks = [
            (answer.is_prompt_cut, "the service seems to have cut this request"),
            (answer.by_order, "this is the answer that the replayed trial got at this step, to another request"),
            (answer.ran_out, "this answer ran out of tokens"),
            (!answer.was_received_whole(), "the tool did not wait for all of this answer"),
        ];
        text.extend(remarks.iter().filter(|(applies, _)| *applies).map(|(_, remark)| format!("---- {remark}\n")));
        text
    }

    fn tell_part(&mut self, part: &Part) -> String {
        self.told.insert(self.hasher.hash_one(part));
        let heading = match &part.kind {
            PartKind::Said(role) => role.clone(),
            PartKind::Reasoning => "reasoning".into(),
            PartKind::Call { id, name } => {
                self.functions.insert(id.clone(), name.clone());
                format!("call of {name}")
            }
            PartKind::Result(id) => format!("result of {}", self.functions.get(id).map_or("a call", String::as_str)),
            PartKind::Choice(number) => format!("choice {number}"),
        };
        format!("---- {heading}\n{}", part.text).trim_end().to_owned() + "\n"
    }
}

fn heading(Exchange { number, endpoint, started_ms, ms, answer, .. }: &Exchange) -> String {
    let tokens = answer.usage.map(|usage| {
        let cached = (usage.cached_tokens > 0).then(|| format!(" ({} cached)", usage.cached_tokens));
        format!(", {} tokens in{}, {} out", usage.input_tokens, cached.unwrap_or_default(), usage.output_tokens)
    });
    let [start, length] = [started_ms, ms].map(|&ms| ms as f64 / 1000.0);
    format!("==== {number}. {} at {start:.1} s, for {length:.1} s{}\n", endpoint.path(), tokens.unwrap_or_default())
}

fn answer_parts(Exchange { endpoint, answer, .. }: &Exchange) -> Vec<Part> {
    let Answer { status, body, events, rejected, .. } = answer;
    let error = |text: &str| {
        let reply: Value = serde_json::from_str(text).unwrap_or_default();
        let message = error_in(&reply)["message"].as_str().unwrap_or(text);
        Part { kind: PartKind::Said(format!("error {status}")), text: message.into() }
    };
    let dialect = endpoint.dialect();
    match body {
        Some(body) if *status != 200 || *rejected => vec![error(body)],
        Some(body) => dialect.answer_parts(&serde_json::from_str(body).unwrap_or_default()),
        None => {
            let said = dialect.answer_parts(&dialect.assemble(&Vec::from_iter(events.iter().map(StreamEvent::json))));
            said.into_iter().chain(events.last().filter(|_| *rejected).map(|event| error(&event.data))).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// An answer is a body, or a list of events. The headings of the exchanges are left out.
    fn told(endpoint: &str, exchanges: &[(&Value, &Value)]) -> String {
        let mut conversation = Conversation::default();
        let tell = |(request, answer): &(&Value, &Value)| {
            let mut line = json!({
                "number": 1, "endpoint": endpoint, "request": request, "started_ms": 0, "ms": 0, "status": 200,
                "received": 99, "retries": 0,
            });
            match answer.as_array() {
                Some(events) => line["events"] = events.iter().map(|it| json!({"data": it.to_string()})).collect(),
                None => line["body"] = answer.to_string().into(),
            }
            conversation.tell(&serde_json::from_value(line).unwrap()).split_once('\n').unwrap().1.to_owned()
        };
        exchanges.iter().map(tell).collect()
    }

    /// The model thinks, speaks and calls, and the next request has the result.
    fn assert_reads_as_one(endpoint: &str, [first, second]: [Value; 2], answers: [Value; 2], repeated: usize) {
        let expected = format!(
            "---- user\nWhy?\n---- reasoning\nHm, so.\n---- assistant\nLook.\n---- call of run\nline: ls\n\
             ---- {repeated} part(s) as above\n---- result of run\nA.java\n"
        );
        for answer in answers {
            assert_eq!(told(endpoint, &[(&first, &answer), (&second, &json!({}))]), expected, "{answer}");
        }
    }

    #[test]
    fn a_chat_reads_the_same_streamed_or_not() {
        let question = json!({"role": "user", "content": [{"type": "text", "text": "Why?"}]});
        let call = json!({"id": "c", "function": {"name": "run", "arguments": "{\"line\": \"ls\"}"}});
        let mut said = json!({"role": "assistant", "content": "Look.", "tool_calls": [call]});
        let later = json!({"messages": [question, said, {"role": "tool", "tool_call_id": "c", "content": "A.java"}]});
        said["reasoning_content"] = "Hm, so.".into();
        let deltas = [
            json!({"reasoning_content": "Hm, "}),
            json!({"reasoning_content": "so.", "content": "Look."}),
            json!({"tool_calls": [{"index": 0, "id": "c", "function": {"name": "run", "arguments": "{\"line\""}}]}),
            json!({"tool_calls": [{"index": 0, "function": {"arguments": ": \"ls\"}"}}]}),
        ];
        let answers =
            [json!({"choices": [{"message": said}]}), json!(deltas.map(|it| json!({"choices": [{"delta": it}]})))];
        assert_reads_as_one("chat/completions", [json!({"messages": [question]}), later], answers, 3);
    }

    #[test]
    fn choices_are_kept_apart() {
        let pieces = [(1, "B"), (0, "A"), (1, "b"), (0, "a")];
        let events = pieces.map(|(index, text)| json!({"choices": [{"index": index, "delta": {"content": text}}]}));
        assert_eq!(
            told("chat/completions", &[(&json!({}), &json!(events))]),
            "---- choice 1\n---- assistant\nAa\n---- choice 2\n---- assistant\nBb\n"
        );
    }

    #[test]
    fn a_response_reads_the_same_streamed_or_not() {
        let output = [
            json!({"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm, so."}]}),
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Look."}]}),
            json!({"type": "function_call", "call_id": "c", "name": "run", "arguments": "{\"line\":\"ls\"}"}),
        ];
        let result = json!({"type": "function_call_output", "call_id": "c", "output": "A.java"});
        let later = json!({"input": [{"role": "user", "content": "Why?"}, output[0], output[1], output[2], result]});
        let events = json!([
            {"type": "response.output_item.done", "output_index": 0, "item": output[0]},
            {"type": "response.output_item.added", "output_index": 1, "item": {"type": "message", "content": []}},
            {"type": "response.output_text.delta", "output_index": 1, "delta": "Lo"},
            {"type": "response.output_text.delta", "output_index": 1, "delta": "ok."},
            {"type": "response.output_item.done", "output_index": 2, "item": output[2]},
        ]);
        assert_reads_as_one("responses", [json!({"input": "Why?"}), later], [json!({"output": output}), events], 4);
    }

    #[test]
    fn messages_read_the_same_streamed_or_not() {
        let question = json!({"role": "user", "content": "Why?"});
        let said = json!({"role": "assistant", "content": [
            {"type": "thinking", "thinking": "Hm, so."},
            {"type": "text", "text": "Look."},
            {"type": "tool_use", "id": "c", "name": "run", "input": {"line": "ls"}},
        ]});
        let result =
            json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "A.java"}]});
        let events = json!([
            {"index": 0, "content_block": {"type": "thinking", "thinking": ""}},
            {"index": 0, "delta": {"thinking": "Hm, so."}},
            {"index": 1, "content_block": {"type": "text", "text": "Lo"}},
            {"index": 1, "delta": {"text": "ok."}},
            {"index": 2, "content_block": {"type": "tool_use", "id": "c", "name": "run", "input": {}}},
            {"index": 2, "delta": {"partial_json": "{\"line\""}},
            {"index": 2, "delta": {"partial_json": ": \"ls\"}"}},
        ]);
        let requests = [json!({"messages": [question]}), json!({"messages": [question, said, result]})];
        assert_reads_as_one("messages", requests, [said, events], 4);
    }
}
