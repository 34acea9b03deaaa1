//! OpenAI's chat completions.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::interface::{AnswerFacts, Dialect, Part, PartKind, Vocabulary, append, items};

pub struct Chat;

/// The later fields are those of OpenRouter, DeepSeek, vLLM, llama.cpp and Ollama.
static VOCABULARY: Vocabulary = Vocabulary {
    history: "messages",
    fields: "messages model stream stream_options tools temperature top_p max_tokens max_completion_tokens tool_choice \
             frequency_penalty function_call functions logit_bias logprobs metadata n parallel_tool_calls prediction \
             presence_penalty prompt_cache_key prompt_cache_options prompt_cache_retention reasoning_effort \
             response_format safety_identifier seed service_tier stop store top_logprobs user verbosity \
             cache_control cache_prompt chat_template_kwargs enable_thinking grammar include_reasoning json_schema \
             min_p min_tokens reasoning repeat_penalty repetition_penalty think thinking top_a top_k typical_p usage",
    kinds: "text image_url file refusal thinking ephemeral",
    tools: "function custom",
    joined: &["content", "arguments", "refusal", "reasoning", "reasoning_content"],
};

impl Dialect for Chat {
    fn vocabulary(&self) -> &'static Vocabulary {
        &VOCABULARY
    }

    fn is_answer(&self, reply: &Value) -> bool {
        reply["choices"].is_array()
    }

    fn note(&self, reply: &Value, facts: &mut AnswerFacts) {
        facts.note_model_and_counts(reply);
        for choice in items(&reply["choices"]) {
            let Some(reason) = choice["finish_reason"].as_str() else { continue };
            facts.finished.insert(index(choice));
            facts.ran_out |= reason == "length";
            // The first is OpenRouter's, and the second DeepSeek's.
            facts.has_failed |= ["error", "insufficient_system_resource"].contains(&reason);
        }
    }

    fn assemble(&self, events: &[Value]) -> Value {
        let mut choices: BTreeMap<u64, (Value, BTreeMap<u64, [Value; 2]>)> = BTreeMap::new();
        for choice in events.iter().flat_map(|event| items(&event["choices"])) {
            let ((message, calls), delta) = (choices.entry(index(choice)).or_default(), &choice["delta"]);
            VOCABULARY.joined.iter().for_each(|field| append(message, field, &delta[field]));
            for piece in items(&delta["tool_calls"]) {
                // Gemini sends each call whole, and without an index.
                let [id, function] = calls.entry(piece["index"].as_u64().unwrap_or(calls.len() as u64)).or_default();
                if id.is_null() {
                    *id = piece["id"].clone();
                }
                for field in ["name", "arguments", "input"] {
                    append(function, field, &function_of(piece)[field]);
                }
            }
        }
        let whole = |(mut message, calls): (Value, BTreeMap<u64, [Value; 2]>)| {
            let calls = calls.into_values().map(|[id, function]| json!({"id": id, "function": function}));
            message["tool_calls"] = calls.collect();
            json!({"message": message})
        };
        json!({"choices": Value::from_iter(choices.into_values().map(whole))})
    }

    fn request_parts(&self, request: &Value) -> Vec<Part> {
        items(&request["messages"]).iter().flat_map(parts).collect()
    }

    fn answer_parts(&self, answer: &Value) -> Vec<Part> {
        let choices = items(&answer["choices"]);
        let of_choice = |(choice, number): (&Value, usize)| {
            let heading = (choices.len() > 1).then(|| Part { kind: PartKind::Choice(number), text: String::new() });
            heading.into_iter().chain(parts(&choice["message"]))
        };
        choices.iter().zip(1..).flat_map(of_choice).collect()
    }
}

fn index(choice: &Value) -> u64 {
    choice["index"].as_u64().unwrap_or_default()
}

fn function_of(call: &Value) -> &Value {
    call.get("function").unwrap_or(&call["custom"])
}

fn parts(message: &Value) -> Vec<Part> {
    let role = message["role"].as_str().unwrap_or("assistant");
    if role == "tool" {
        return vec![Part::result(&message["tool_call_id"], &message["content"])];
    }
    let reasoning = Part::reasoning(&message["reasoning_content"]).or_else(|| Part::reasoning(&message["reasoning"]));
    let calls = items(&message["tool_calls"]).iter().map(|call| {
        let function = function_of(call);
        Part::call(&call["id"], &function["name"], function.get("arguments").unwrap_or(&function["input"]))
    });
    let words = [reasoning, Part::said(role, &message["content"]), Part::said(role, &message["refusal"])];
    words.into_iter().flatten().chain(calls).collect()
}
