//! One request with its answer, as a trial's folder keeps it: one line of JSON each.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::dialect::Endpoint;
use super::history::Repetition;
use super::refusal::Refusal;
use super::usage::TokenUsage;
use crate::util::files;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Exchange {
    /// From 1, in the order in which the requests came.
    pub number: u64,
    pub endpoint: Endpoint,
    /// As the tool wrote it.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub request: Value,
    /// In the file, it may stand in place of `request`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) repeats: Option<Repetition>,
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
    /// Whether it was a replay, and this is the answer to another request.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_order: bool,
    /// Whether the service seems to have cut the request, and whether the answer ran out of tokens.
    #[serde(default, rename = "prompt_cut", skip_serializing_if = "std::ops::Not::not")]
    pub is_prompt_cut: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ran_out: bool,
}

impl Answer {
    pub(super) fn of(refusal: &Refusal) -> Self {
        Self { status: refusal.status, body: Some(refusal.body()), received: 1, ..Self::default() }
    }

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
    #[cfg(test)]
    pub fn data(data: String) -> Self {
        Self { event: None, data }
    }

    pub(super) fn error(endpoint: Endpoint, refusal: &Refusal) -> Self {
        Self { event: endpoint.api().error_event(), data: refusal.body() }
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

/// One at a time, in the order of their numbers. Fails unless the file has this checksum.
pub fn read_exchanges(path: &Path, sha256: &str) -> Result<impl Iterator<Item = Result<Exchange>> + use<>> {
    // A folder may come from anyone, and a link would lead to a file of the reader's.
    ensure!(path.symlink_metadata().is_ok_and(|file| file.is_file()), "{} is missing", path.display());
    ensure!(files::checksum(path)? == sha256, "{} is not as joust wrote it", path.display());
    let problem = files::cannot("read", path);
    let mut file = BufReader::new(File::open(path).context(problem.clone())?);
    let places = line_places(&mut file).context(problem.clone())?;
    let last_uses: HashMap<u64, u64> =
        places.iter().filter_map(|it| Some((it.repeats.as_ref()?.of, it.number))).collect();
    // Only the requests that a later one still repeats.
    let mut kept: HashMap<u64, Value> = HashMap::new();
    let mut read = move |start| -> Result<Exchange> {
        let mut exchange = read_at(&mut file, start)?;
        let number = exchange.number;
        if let Some(repetition) = exchange.repeats.take() {
            let of = repetition.of;
            let whole = kept.get(&of).and_then(|earlier| repetition.whole(earlier));
            exchange.request = whole.with_context(|| format!("request {number} does not fit request {of}"))?;
            if last_uses.get(&of) == Some(&number) {
                kept.remove(&of);
            }
        }
        kept.extend(last_uses.contains_key(&number).then(|| (number, exchange.request.clone())));
        Ok(exchange)
    };
    Ok(places.into_iter().map(move |place| read(place.start).context(problem.clone())))
}

#[derive(Deserialize)]
struct LinePlace {
    number: u64,
    repeats: Option<Repeated>,
    #[serde(skip)]
    start: u64,
}

#[derive(Deserialize)]
struct Repeated {
    of: u64,
}

/// By number. The lines are in the order in which the answers ended.
fn line_places(file: &mut impl BufRead) -> Result<Vec<LinePlace>> {
    let (mut places, mut start) = (Vec::new(), 0);
    for line in file.split(b'\n') {
        let line = line?;
        places.push(LinePlace { start, ..serde_json::from_slice(&line)? });
        start += line.len() as u64 + 1;
    }
    places.sort_unstable_by_key(|place| place.number);
    Ok(places)
}

fn read_at(file: &mut BufReader<File>, start: u64) -> Result<Exchange> {
    let mut line = String::new();
    file.seek(SeekFrom::Start(start))?;
    file.read_line(&mut line)?;
    let mut exchange: Exchange = serde_json::from_str(&line)?;
    // Older files say only by the endpoint that the tokens were for embeddings.
    if let (Endpoint::Embeddings, Some(usage)) = (exchange.endpoint, &mut exchange.answer.usage) {
        usage.embedding_tokens = usage.input_tokens;
    }
    Ok(exchange)
}

#[test]
fn exchanges_come_in_the_order_of_their_numbers() {
    let line = |number: u64| {
        let (request, answer) = ("é".repeat(number as usize).into(), Answer::default());
        let exchange =
            Exchange { number, endpoint: Endpoint::Chat, request, repeats: None, started_ms: 0, ms: 0, answer };
        serde_json::to_string(&exchange).unwrap() + "\n"
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    files::write(file.path(), [2, 3, 1].map(line).concat()).unwrap();
    let read = read_exchanges(file.path(), &files::checksum(file.path()).unwrap()).unwrap();
    assert_eq!(Vec::from_iter(read.map(|it| it.unwrap().request)), ["é", "éé", "ééé"]);
}
