//! The endpoints at which a model says nothing.

use serde_json::Value;

use super::interface::{Dialect, Part, Vocabulary, items};
use super::messages::Messages;
use crate::model::usage::TokenUsage;

pub struct Embeddings;

impl Dialect for Embeddings {
    fn vocabulary(&self) -> &'static Vocabulary {
        static VOCABULARY: Vocabulary = Vocabulary {
            history: "input",
            fields: "input model dimensions encoding_format user",
            kinds: "",
            tools: "",
            joined: &[],
        };
        &VOCABULARY
    }

    fn usage(&self, counts: &Value) -> Option<TokenUsage> {
        TokenUsage::of_openai(counts, false)
    }

    fn request_parts(&self, request: &Value) -> Vec<Part> {
        Vec::from_iter(Part::said("input", &request["input"]))
    }

    fn answer_parts(&self, answer: &Value) -> Vec<Part> {
        Vec::from_iter(Part::said("answer", &format!("{} embedding(s)", items(&answer["data"]).len()).into()))
    }
}

pub struct CountTokens;

impl Dialect for CountTokens {
    fn vocabulary(&self) -> &'static Vocabulary {
        Messages.vocabulary()
    }

    fn request_parts(&self, request: &Value) -> Vec<Part> {
        Messages.request_parts(request)
    }

    fn answer_parts(&self, answer: &Value) -> Vec<Part> {
        Vec::from_iter(Part::said("answer", &format!("{} tokens", answer["input_tokens"]).into()))
    }
}
