//! A model that reasons, and then speaks or calls a function, in each dialect, streamed or not.

use serde_json::{Value, json};

use crate::fake_service::{Reply, Seen, chunk};

pub enum Step {
    Say(&'static str),
    Call(String, Value),
}

/// Each answer has 100 tokens in, of which 60 are cached and 30 written to the cache, and 10 out, of which 4 are
/// reasoning. At these prices it costs [`COST`].
pub const PRICE: &str = "{input: 1000000, cached_input: 250000, cache_write: 1500000, output: 2000000}";
pub const COST: f64 = 10.0 + 15.0 + 45.0 + 20.0;

const THOUGHT: &str = "Let me think.";

pub fn takes(request: &Seen, step: Step) -> Reply {
    let id = format!("{:x}", fastrand::u64(..));
    let (mut whole, events) = match request.path.rsplit('/').next().unwrap() {
        "count_tokens" => (json!({"input_tokens": 77}), Vec::new()),
        "messages" => message(&id, step),
        "responses" => response(&id, step),
        _ => chat(&id, step),
    };
    whole["model"] = request.body["model"].clone();
    if request.body["stream"] == true { Reply::Stream(events) } else { Reply::Body(200, whole.to_string()) }
}

fn chat(id: &str, step: Step) -> (Value, Vec<String>) {
    let usage = json!({
        "prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30},
        "completion_tokens": 10, "completion_tokens_details": {"reasoning_tokens": 4}, "total_tokens": 110,
    });
    let (mut message, reason) = match step {
        Step::Say(text) => (json!({"role": "assistant", "content": text}), "stop"),
        Step::Call(name, arguments) => {
            let function = json!({"name": name, "arguments": arguments.to_string()});
            let call = json!({"index": 0, "id": format!("call_{id}"), "type": "function", "function": function});
            (json!({"role": "assistant", "content": null, "tool_calls": [call]}), "tool_calls")
        }
    };
    message["reasoning_content"] = THOUGHT.into();
    let events =
        [chunk(message.clone(), Some(reason)), json!({"choices": [], "usage": usage}).to_string(), "[DONE]".into()];
    let choice = json!({"index": 0, "message": message, "finish_reason": reason});
    (json!({"id": id, "object": "chat.completion", "created": 0, "choices": [choice], "usage": usage}), events.into())
}

fn response(id: &str, step: Step) -> (Value, Vec<String>) {
    let usage = json!({
        "input_tokens": 100, "input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30},
        "output_tokens": 10, "output_tokens_details": {"reasoning_tokens": 4}, "total_tokens": 110,
    });
    let summary = json!([{"type": "summary_text", "text": THOUGHT}]);
    let output = [
        json!({"type": "reasoning", "id": format!("rs_{id}"), "summary": summary, "encrypted_content": id}),
        match step {
            Step::Say(text) => {
                json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]})
            }
            Step::Call(name, arguments) => {
                json!({"type": "function_call", "call_id": format!("call_{id}"), "name": name, "arguments": arguments.to_string()})
            }
        },
    ];
    let whole = json!({"id": id, "object": "response", "status": "completed", "output": output, "usage": usage});
    let mut events = vec![json!({"type": "response.created", "response": {"id": id, "output": []}})];
    for (index, item) in output.iter().enumerate() {
        let event =
            |stage| json!({"type": format!("response.output_item.{stage}"), "output_index": index, "item": item});
        events.extend(["added", "done"].map(event));
    }
    events.push(json!({"type": "response.completed", "response": whole}));
    (whole, events.iter().map(Value::to_string).collect())
}

fn message(id: &str, step: Step) -> (Value, Vec<String>) {
    let (block, empty, delta, reason) = match step {
        Step::Say(text) => {
            let block = |text| json!({"type": "text", "text": text});
            (block(text), block(""), json!({"type": "text_delta", "text": text}), "end_turn")
        }
        Step::Call(name, input) => {
            let block = |input| json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": input});
            let delta = json!({"type": "input_json_delta", "partial_json": input.to_string()});
            (block(input), block(json!({})), delta, "tool_use")
        }
    };
    let mut whole = json!({
        "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": "real", "content": [], "stop_reason": null,
        "usage": {"input_tokens": 10, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 30, "output_tokens": 1},
    });
    let output = json!({"output_tokens": 10, "output_tokens_details": {"thinking_tokens": 4}});
    let events = [
        json!({"type": "message_start", "message": whole}),
        json!({"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": "", "signature": ""}}),
        json!({"type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": THOUGHT}}),
        json!({"type": "content_block_delta", "index": 0, "delta": {"type": "signature_delta", "signature": id}}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "ping"}),
        json!({"type": "content_block_start", "index": 1, "content_block": empty}),
        json!({"type": "content_block_delta", "index": 1, "delta": delta}),
        json!({"type": "content_block_stop", "index": 1}),
        json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": output}),
        json!({"type": "message_stop"}),
    ];
    whole["content"] = json!([{"type": "thinking", "thinking": THOUGHT, "signature": id}, block]);
    whole["stop_reason"] = reason.into();
    whole["usage"].as_object_mut().unwrap().extend(output.as_object().unwrap().clone());
    (whole, events.iter().map(Value::to_string).collect())
}
