//! One request with its answer, as a trial's folder keeps it: one line of JSON each.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::request::Endpoint;
use super::usage::TokenUsage;
use crate::util::files;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exchange {
    /// From 1, in the order in which the requests came.
    pub number: u64,
    pub endpoint: Endpoint,
    /// As the tool wrote it.
    pub request: Value,
    /// From the tool's start.
    pub started_ms: u64,
    pub ms: u64,
    #[serde(flatten)]
    pub answer: Answer,
}

/// As the tool got it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Answer {
    pub status: u16,
    /// Absent for a stream.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<StreamEvent>,
    /// How many of the events the tool waited for. A body counts as one.
    pub received: usize,
    pub usage: Option<TokenUsage>,
    pub retries: u32,
    /// Whether the service found fault with the request.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub rejected: bool,
    /// Whether the gateway refused the request, so that no service saw it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub refused: bool,
    /// Whether the trial was a replay, and the earlier folder had no answer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unanswered: bool,
}

impl Answer {
    pub fn was_received_whole(&self) -> bool {
        self.received >= self.events.len().max(1)
    }
}

/// A server-sent event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StreamEvent {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<String>,
    pub data: String,
}

impl StreamEvent {
    pub fn data(data: String) -> Self {
        Self { event: None, data }
    }

    /// Null for an event that is not JSON, such as `[DONE]`.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.data).unwrap_or_default()
    }

    pub fn on_the_wire(&self) -> String {
        let name = self.event.as_ref().map(|name| format!("event: {name}\n")).unwrap_or_default();
        format!("{name}data: {}\n\n", self.data.replace('\n', "\ndata: "))
    }
}

/// In the order of their numbers. Fails unless the file has this checksum.
pub fn read_exchanges(path: &Path, sha256: &str) -> Result<Vec<Exchange>> {
    // A folder may come from anyone, and a link would lead to a file of the reader's.
    ensure!(path.symlink_metadata().is_ok_and(|file| file.is_file()), "{} is missing", path.display());
    ensure!(files::checksum(path)? == sha256, "{} is not as joust wrote it", path.display());
    let read = || -> Result<Vec<Exchange>> {
        BufReader::new(File::open(path)?).lines().map(|line| Ok(serde_json::from_str(&line?)?)).collect()
    };
    let mut exchanges = read().with_context(|| files::cannot("read", path))?;
    // Older files say only by the endpoint that the tokens were for embeddings.
    let of_embeddings = exchanges.iter_mut().filter(|exchange| exchange.endpoint == Endpoint::Embeddings);
    of_embeddings.flat_map(|exchange| &mut exchange.answer.usage).for_each(|it| it.embedding_tokens = it.input_tokens);
    exchanges.sort_by_key(|exchange| exchange.number);
    Ok(exchanges)
}
