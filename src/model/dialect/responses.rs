//! OpenAI's responses.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::interface::{AnswerFacts, Dialect, Part, Vocabulary, append, items};

pub struct Responses;

static VOCABULARY: Vocabulary = Vocabulary {
    history: "input",
    fields: "input instructions model stream tools tool_choice background client_metadata include max_output_tokens \
             max_tool_calls metadata parallel_tool_calls prompt_cache_key prompt_cache_options prompt_cache_retention \
             reasoning safety_identifier service_tier store stream_options temperature text top_logprobs top_p \
             truncation user",
    kinds: "message input_text output_text reasoning function_call* custom_tool_call* input_image input_file refusal \
            reasoning_text text additional_tools tool_search_call tool_search_output local_shell_call* shell_call* \
            apply_patch_call* computer_call* computer_screenshot",
    tools: "function custom namespace tool_search local_shell shell apply_patch computer computer_use_preview",
    joined: &["delta"],
};

impl Dialect for Responses {
    fn vocabulary(&self) -> &'static Vocabulary {
        &VOCABULARY
    }

    fn note(&self, reply: &Value, facts: &mut AnswerFacts) {
        let response = reply.get("response").unwrap_or(reply);
        facts.note_model_and_counts(response);
        facts.has_ended |= reply["type"] == "response.completed" || reply["type"] == "response.incomplete";
        facts.ran_out |= response["incomplete_details"]["reason"] == "max_output_tokens";
        facts.has_failed |= reply["type"] == "response.failed" || response["status"] == "failed";
    }

    fn assemble(&self, events: &[Value]) -> Value {
        let mut output: BTreeMap<u64, Value> = BTreeMap::new();
        for event in events {
            let index = event["output_index"].as_u64().unwrap_or(output.len() as u64);
            let field = match event["type"].as_str().unwrap_or_default().trim_start_matches("response.") {
                "completed" | "incomplete" if !items(&event["response"]["output"]).is_empty() => {
                    return event["response"].clone();
                }
                "output_item.added" | "output_item.done" => {
                    output.insert(index, event["item"].clone());
                    continue;
                }
                "output_text.delta" | "refusal.delta" | "reasoning_text.delta" => "content",
                "reasoning_summary_text.delta" => "summary",
                "function_call_arguments.delta" => "arguments",
                "custom_tool_call_input.delta" => "input",
                _ => continue,
            };
            append(output.entry(index).or_default(), field, &event["delta"]);
        }
        json!({"output": Value::from_iter(output.into_values())})
    }

    fn request_parts(&self, request: &Value) -> Vec<Part> {
        let of_input = items(&request["input"]).iter().filter_map(part);
        Part::said("system", &request["instructions"]).into_iter().chain(of_input).collect()
    }

    fn answer_parts(&self, answer: &Value) -> Vec<Part> {
        items(&answer["output"]).iter().filter_map(part).collect()
    }
}

fn part(item: &Value) -> Option<Part> {
    let first_of = |fields: &[&str]| fields.iter().find_map(|field| item.get(field)).unwrap_or(&Value::Null);
    match item["type"].as_str().unwrap_or_default() {
        _ if item.is_string() => Part::said("user", item),
        "reasoning" => Part::reasoning(&item["content"]).or_else(|| Part::reasoning(&item["summary"])),
        kind if kind.ends_with("_output") => Some(Part::result(&item["call_id"], first_of(&["output", "tools"]))),
        kind if kind.ends_with("_call") => {
            let arguments = first_of(&["arguments", "input", "action", "operation"]);
            Some(Part::call(&item["call_id"], first_of(&["name", "type"]), arguments))
        }
        _ => Part::said(item["role"].as_str().unwrap_or("assistant"), &item["content"]),
    }
}
