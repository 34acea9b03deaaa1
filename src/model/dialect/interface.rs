//! What a dialect supplies. The defaults are those of one without streams.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::model::usage::TokenUsage;

pub trait Dialect: Sync {
    fn vocabulary(&self) -> &'static Vocabulary;

    /// Whether a reply with the status 200 has the form of an answer.
    fn is_answer(&self, _reply: &Value) -> bool {
        true
    }

    /// Takes a whole answer, or the next event of a stream.
    fn note(&self, reply: &Value, facts: &mut AnswerFacts) {
        facts.note_model_and_counts(reply);
    }

    /// From [`AnswerFacts::counts`].
    fn usage(&self, counts: &Value) -> Option<TokenUsage> {
        TokenUsage::of_openai(counts, true)
    }

    /// The answer as it would be without streaming, as far as [`Self::answer_parts`] reads it.
    fn assemble(&self, _events: &[Value]) -> Value {
        Value::Null
    }

    fn request_parts(&self, request: &Value) -> Vec<Part>;

    fn answer_parts(&self, answer: &Value) -> Vec<Part>;
}

/// The names that a dialect knows. Spaces part them, and one that ends in `*` stands for all that begin so.
pub struct Vocabulary {
    /// The field of a request that lists its messages.
    pub history: &'static str,
    /// The fields of a request.
    pub fields: &'static str,
    /// The `type`s of its messages, and of their parts.
    pub kinds: &'static str,
    /// The `type`s of the tools that the caller runs itself.
    pub tools: &'static str,
    /// The fields of a stream's events whose pieces a client joins.
    pub joined: &'static [&'static str],
}

/// What an answer says of itself.
#[derive(Default)]
pub struct AnswerFacts {
    pub model: Option<String>,
    /// The service's `usage`. A stream may bring it in pieces.
    pub counts: Value,
    /// The choices in which the model has said all.
    pub finished: BTreeSet<u64>,
    /// No event follows.
    pub has_ended: bool,
    /// It ends because it may have no more tokens.
    pub ran_out: bool,
    /// It ends because the service has failed.
    pub has_failed: bool,
}

impl AnswerFacts {
    pub fn of(dialect: &dyn Dialect, answer: &Value) -> Self {
        let mut facts = Self::default();
        dialect.note(answer, &mut facts);
        facts
    }

    pub(super) fn note_model_and_counts(&mut self, answer: &Value) {
        if self.model.is_none() {
            self.model = answer["model"].as_str().filter(|name| !name.is_empty()).map(str::to_owned);
        }
        for (name, count) in answer["usage"].as_object().into_iter().flatten() {
            // An event may have nulls or zeros for what an earlier one has counted.
            if self.counts[name].is_null() || !count.is_null() && *count != 0 {
                self.counts[name] = count.clone();
            }
        }
    }
}

/// One step of a conversation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub kind: PartKind,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PartKind {
    /// Words, by their role.
    Said(String),
    Reasoning,
    Call {
        id: String,
        name: String,
    },
    /// By the id of its call.
    Result(String),
    /// What follows is the choice of this number, from 1.
    Choice(usize),
}

impl Part {
    /// Nothing if it has no text.
    pub(super) fn said(role: &str, content: &Value) -> Option<Self> {
        Some(Self { kind: PartKind::Said(role.into()), text: text_of(content) }).filter(|it| !it.text.is_empty())
    }

    pub(super) fn reasoning(content: &Value) -> Option<Self> {
        Self::said("", content).map(|part| Self { kind: PartKind::Reasoning, ..part })
    }

    /// The arguments may be JSON within a string. Each gets a line, so that a script reads as one.
    pub(super) fn call(id: &Value, name: &Value, arguments: &Value) -> Self {
        let parsed: Option<Value> = arguments.as_str().and_then(|text| serde_json::from_str(text).ok());
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let text = match parsed.as_ref().unwrap_or(arguments) {
            Value::Object(fields) => fields.iter().map(|(name, value)| format!("{name}: {}\n", plain(value))).collect(),
            other => plain(other),
        };
        Self { kind: PartKind::Call { id: text_of(id), name: text_of(name) }, text }
    }

    pub(super) fn result(id: &Value, content: &Value) -> Self {
        Self { kind: PartKind::Result(text_of(id)), text: text_of(content) }
    }
}

/// Of a string, or of parts. A part without text, such as an image, is named.
pub(super) fn text_of(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().map(text_of).collect::<Vec<_>>().join("\n"),
        Value::Object(_) => (content["text"].as_str().or(content["refusal"].as_str()))
            .map_or_else(|| format!("({})", text_of(&content["type"])), str::to_owned),
        _ => String::new(),
    }
}

/// Those of a list, or else the value itself, if it is set.
pub(super) fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

/// Appends a piece of text from a stream to a field.
pub(super) fn append(object: &mut Value, field: &str, piece: &Value) {
    let Some(piece) = piece.as_str() else { return };
    if !object.is_object() {
        *object = Value::Null;
    }
    match &mut object[field] {
        Value::String(text) => text.push_str(piece),
        other => *other = piece.into(),
    }
}
