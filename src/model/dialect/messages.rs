//! Anthropic's messages.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::interface::{AnswerFacts, Dialect, Part, Vocabulary, append, items};
use crate::model::usage::TokenUsage;

pub struct Messages;

static VOCABULARY: Vocabulary = Vocabulary {
    history: "messages",
    fields: "messages model max_tokens system tools stream thinking cache_control context_management metadata \
             output_config output_format service_tier stop_sequences temperature tool_choice top_k top_p",
    kinds: "text tool_use tool_result thinking redacted_thinking ephemeral image document search_result \
            tool_reference base64 content clear_thinking_* clear_tool_uses_*",
    tools: "custom bash_* text_editor_* computer_* memory_*",
    joined: &["text", "thinking", "partial_json"],
};

impl Dialect for Messages {
    fn vocabulary(&self) -> &'static Vocabulary {
        &VOCABULARY
    }

    fn is_answer(&self, reply: &Value) -> bool {
        reply["content"].is_array()
    }

    fn note(&self, reply: &Value, facts: &mut AnswerFacts) {
        facts.note_model_and_counts(reply.get("message").unwrap_or(reply));
        facts.has_ended |= reply["type"] == "message_stop";
        if let Some(reason) = reply.get("delta").unwrap_or(reply)["stop_reason"].as_str() {
            facts.finished.insert(0);
            facts.ran_out |= ["max_tokens", "model_context_window_exceeded"].contains(&reason);
        }
    }

    /// Its `input_tokens` leaves out what was read from the cache, or written to it.
    fn usage(&self, counts: &Value) -> Option<TokenUsage> {
        let [cached_tokens, cache_write_tokens] = ["cache_read_input_tokens", "cache_creation_input_tokens"]
            .map(|name| counts[name].as_u64().unwrap_or_default());
        let input = counts["input_tokens"].as_u64()?.saturating_add(cached_tokens).saturating_add(cache_write_tokens);
        Some(TokenUsage {
            input_tokens: Some(input).filter(|&count| count > 0)?,
            output_tokens: counts["output_tokens"].as_u64()?,
            cached_tokens,
            cache_write_tokens,
            reasoning_tokens: counts["output_tokens_details"]["thinking_tokens"].as_u64().unwrap_or_default(),
            billed: TokenUsage::billed_in(counts),
            embedding_tokens: 0,
        })
    }

    fn assemble(&self, events: &[Value]) -> Value {
        let mut blocks: BTreeMap<u64, Value> = BTreeMap::new();
        for (index, event) in events.iter().filter_map(|event| Some((event["index"].as_u64()?, event))) {
            let block = blocks.entry(index).or_insert_with(|| event["content_block"].clone());
            for (field, piece) in ["text", "thinking", "input"].into_iter().zip(VOCABULARY.joined) {
                // A call without arguments has one empty piece.
                if event["delta"][piece] != "" {
                    append(block, field, &event["delta"][piece]);
                }
            }
        }
        json!({"content": Value::from_iter(blocks.into_values())})
    }

    fn request_parts(&self, request: &Value) -> Vec<Part> {
        let of_messages = items(&request["messages"]).iter().flat_map(parts);
        Part::said("system", &request["system"]).into_iter().chain(of_messages).collect()
    }

    fn answer_parts(&self, answer: &Value) -> Vec<Part> {
        parts(answer)
    }
}

fn parts(message: &Value) -> Vec<Part> {
    let part = |block: &Value| match block["type"].as_str().unwrap_or_default() {
        "thinking" | "redacted_thinking" => Part::reasoning(&block["thinking"]),
        "tool_use" => Some(Part::call(&block["id"], &block["name"], &block["input"])),
        "tool_result" => Some(Part::result(&block["tool_use_id"], &block["content"])),
        _ => Part::said(message["role"].as_str().unwrap_or("assistant"), block),
    };
    items(&message["content"]).iter().filter_map(part).collect()
}
