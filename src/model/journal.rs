//! What a gateway notes during one trial: the meter, the stored exchanges, the ledger, and what went wrong.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::Value;

use super::exchange::{Answer, Exchange};
use super::history::RecentRequests;
use super::ledger::LedgerAccount;
use super::meter::{Charge, Meter, ModelUse};
use super::refusal::Refusal;
use super::request::ModelRequest;
use super::service::ToolModel;
use crate::util::files;
use crate::util::units::millis;

/// For the exchanges of one trial.
const MAX_STORED: usize = 256 << 20;
/// A tool may go on asking in a loop when its tokens are used up.
const MAX_STORED_REFUSALS: u64 = 100;
/// The stored exchanges mark them all.
const MAX_UNANSWERED_WARNINGS: usize = 100;

/// A request that has got its number.
pub struct OpenExchange {
    pub request: ModelRequest,
    pub number: u64,
    started: Instant,
}

/// How often something happened, and its first case.
#[derive(Default)]
pub struct Occurrences(Option<(u64, String)>);

impl Occurrences {
    pub fn note(&mut self, case: impl FnOnce() -> String) {
        self.0.get_or_insert_with(|| (0, case())).0 += 1;
    }

    fn count(&self) -> u64 {
        self.0.as_ref().map_or(0, |(count, _)| *count)
    }

    fn warning(&self, what: &str) -> Option<String> {
        self.0.as_ref().map(|(count, first)| format!("{count} request(s) {what}: {first}"))
    }
}

pub struct Journal {
    pub meter: Meter,
    /// Requests that the service found fault with, and those that it failed at first.
    pub rejected: Occurrences,
    pub retried: Occurrences,
    refused: Occurrences,
    /// A warning for each request that a replayed folder has no answer for.
    unanswered: Vec<String>,
    model: ToolModel,
    account: Option<LedgerAccount>,
    path: PathBuf,
    file: File,
    recent: RecentRequests,
    stored_bytes: usize,
    last_number: u64,
    began: Instant,
    /// A failure to write. It is the harness's, so the trial does not count.
    error: Option<anyhow::Error>,
}

impl Journal {
    pub fn create(path: &Path, model: ToolModel, meter: Meter, account: Option<LedgerAccount>) -> Result<Self> {
        let file = File::create(path).with_context(|| files::cannot("write", path))?;
        let (rejected, retried, unanswered, refused, stored_bytes, last_number, error) = Default::default();
        let (path, began) = (path.to_owned(), Instant::now());
        Ok(Self {
            meter,
            rejected,
            retried,
            unanswered,
            refused,
            model,
            account,
            path,
            file,
            recent: RecentRequests::default(),
            stored_bytes,
            last_number,
            began,
            error,
        })
    }

    /// Refuses a request that could not be stored, or that comes after an outage.
    pub fn open(&mut self, request: ModelRequest) -> Result<OpenExchange, Refusal> {
        if let Some(cause) = &self.meter.totals.outage {
            return Err(Refusal::outage(cause));
        }
        if self.error.is_some() {
            return Err(Refusal::new(503, "harness_failure", "the results cannot be written"));
        }
        if self.stored_bytes + request.size > MAX_STORED {
            let message = format!("this trial's requests and answers exceed {} MiB", MAX_STORED >> 20);
            return Err(Refusal::new(403, "storage_limit_reached", message));
        }
        self.last_number += 1;
        Ok(OpenExchange { request, number: self.last_number, started: Instant::now() })
    }

    pub fn note_refusal(&mut self, refusal: &Refusal) {
        self.refused.note(|| refusal.message.clone());
    }

    /// Stores a request that no service is to see.
    pub fn refuse(&mut self, open: OpenExchange, refusal: Refusal) -> Refusal {
        if self.refused.count() < MAX_STORED_REFUSALS {
            self.store(open, Answer { refused: true, ..Answer::of(&refusal) });
        }
        refusal
    }

    pub fn refuse_for_limit(&mut self, open: OpenExchange, limit: u64) -> Refusal {
        self.meter.totals.limit_reached = true;
        self.refuse(open, Refusal::token_limit(limit))
    }

    pub fn note_unanswered(&mut self, OpenExchange { request, number, .. }: &OpenExchange) {
        self.meter.totals.unanswered += 1;
        if self.unanswered.len() < MAX_UNANSWERED_WARNINGS {
            let last = request.endpoint.dialect().request_parts(&request.body).pop();
            let start: String = last.iter().flat_map(|part| part.text.chars()).take(80).collect();
            self.unanswered.push(format!("request {number} has no answer in the replayed folder: {start:?}"));
        }
    }

    /// The first cause is kept.
    pub fn note_outage(&mut self, cause: &str) {
        self.meter.totals.outage.get_or_insert_with(|| cause.to_owned());
    }

    /// Enters a cost in the round's ledger. The meter is not touched.
    pub fn spend(&mut self, charge: Charge) {
        let entered = self.account.as_ref().map_or(Ok(()), |account| account.enter(charge, &self.model));
        self.error = self.error.take().or(entered.err());
    }

    /// Meters, pays for and stores an answer.
    pub fn close(&mut self, open: OpenExchange, reservation: u64, answer: Answer, charge: Charge) {
        self.meter.settle(reservation, charge);
        self.meter.totals.retries += u64::from(answer.retries);
        self.meter.totals.rejected += u64::from(answer.rejected);
        self.meter.totals.cut_prompts += u64::from(answer.is_prompt_cut);
        self.meter.totals.cut_answers += u64::from(answer.ran_out);
        self.meter.totals.answered_by_order += u64::from(answer.by_order);
        self.spend(charge);
        self.store(open, answer);
    }

    fn store(&mut self, OpenExchange { request, number, started }: OpenExchange, answer: Answer) {
        let (started_ms, ms) = (millis(started - self.began), millis(started.elapsed()));
        let ModelRequest { endpoint, body, .. } = request;
        let repeats = self.recent.repetition(number, &body, endpoint.dialect().vocabulary().history);
        let request = if repeats.is_some() { Value::Null } else { body.clone() };
        self.recent.remember(number, body);
        let exchange = Exchange { number, endpoint, request, repeats, started_ms, ms, answer };
        let line = serde_json::to_string(&exchange).expect("an exchange has a JSON form") + "\n";
        self.stored_bytes += line.len();
        let written = self.file.write_all(line.as_bytes()).with_context(|| files::cannot("write", &self.path));
        self.error = self.error.take().or(written.err());
    }

    /// Returns the record's entry and its warnings. `overran` says that the tool exceeded its budget.
    pub fn summary(&mut self, overran: bool) -> Result<(ModelUse, Vec<String>)> {
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        // The time penalty may be the service's doing, so it must not be the tool's result.
        if let Some((_, first)) = self.retried.0.clone().filter(|_| overran) {
            self.note_outage(&format!("{first}, and with the retries the tool exceeded its budget"));
        }
        let used = ModelUse {
            refused: self.refused.count(),
            exchanges_sha256: files::checksum(&self.path)?,
            ..self.meter.summary(&self.model)
        };
        let counted = |count: u64, what: &str| (count > 0).then(|| format!("{count} {what}"));
        let warnings = [
            self.refused.warning("were refused by the gateway; the first"),
            self.rejected.warning("were rejected by the service; the first"),
            self.retried.warning("needed retries; at the first, the service"),
            counted(used.without_usage, "answer(s) came without usage, so its tokens and cost are unknown"),
            counted(used.with_key, "answer(s) held the key, which the tool got as asterisks"),
            counted(
                used.cut_prompts,
                "request(s) seem to have been cut by the service; give the model a larger context",
            ),
            counted(used.cut_answers, "answer(s) ran out of tokens"),
        ];
        Ok((used, self.unanswered.drain(..).chain(warnings.into_iter().flatten()).collect()))
    }
}
