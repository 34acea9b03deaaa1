//! Admits a tool's request, and gets its answer from the service or from an earlier trial.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::{Notify, mpsc, oneshot};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::allowed;
use super::dialect::Endpoint;
use super::exchange::{Answer, StreamEvent};
use super::forward::Forwarding;
use super::journal::{Journal, OpenExchange};
use super::meter::{Admission, Charge};
use super::refusal::Refusal;
use super::replay::StoredAnswers;
use super::reply::ToolReply;
use super::request::ModelRequest;
use super::upstream::Upstream;

pub enum Answerer {
    Service(Arc<Upstream>),
    Replay(Mutex<StoredAnswers>),
}

pub struct Relay {
    answerer: Answerer,
    /// What the round lets pass, beside what is known.
    allowed: Vec<String>,
    journal: Arc<Mutex<Journal>>,
    /// An answer has been metered, so a request that waits near the limit can be decided.
    settled: Arc<Notify>,
    /// The connections, and the calls of the service. A call goes on when the tool has gone, since its usage is
    /// still to be counted.
    pub calls: TaskTracker,
    /// The tool has been stopped.
    pub trial_ended: CancellationToken,
    /// The time for open calls to end is over too.
    pub abandoned: CancellationToken,
}

impl Relay {
    pub fn new(answerer: Answerer, allowed: Vec<String>, journal: Journal) -> Self {
        let (settled, calls, trial_ended, abandoned) = Default::default();
        Self { answerer, allowed, journal: Arc::new(Mutex::new(journal)), settled, calls, trial_ended, abandoned }
    }

    pub fn journal(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub async fn answer(&self, request: ModelRequest) -> Result<ToolReply, Refusal> {
        let open = self.journal().open(request)?;
        let ModelRequest { endpoint, body, .. } = &open.request;
        if let Err(refusal) = allowed::check(body, endpoint.dialect().vocabulary(), &self.allowed) {
            return Err(self.journal().refuse(open, refusal));
        }
        match &self.answerer {
            Answerer::Service(upstream) => self.forward(upstream, open).await,
            Answerer::Replay(stored) => {
                let mut stored = stored.lock().unwrap_or_else(PoisonError::into_inner);
                let answer = stored.take(*endpoint, body);
                replay(&mut self.journal(), open, answer)
            }
        }
    }

    async fn forward(&self, upstream: &Arc<Upstream>, open: OpenExchange) -> Result<ToolReply, Refusal> {
        let reservation = loop {
            let settled = self.settled.notified();
            if let Some(cause) = &self.journal().meter.totals.outage {
                return Err(Refusal::outage(cause));
            }
            let admission = self.journal().meter.admit(open.request.size);
            match admission {
                Admission::Granted(reservation) => break reservation,
                Admission::Refused(limit) => return Err(self.journal().refuse_for_limit(open, limit)),
                Admission::Later => settled.await,
            }
        };
        let forwarding = Forwarding {
            upstream: upstream.clone(),
            journal: self.journal.clone(),
            trial_ended: self.trial_ended.clone(),
            abandoned: self.abandoned.clone(),
        };
        let ((to_tool, reply), settled) = (oneshot::channel(), self.settled.clone());
        self.calls.spawn(async move {
            let (answer, charge) = forwarding.run(&open.request, to_tool).await;
            forwarding.journal().close(open, reservation, answer, charge);
            settled.notify_waiters();
        });
        reply.await.map_err(|_| Refusal::outage("was not waited for"))
    }
}

/// The limit is not enforced again: which of several requests at once it struck is a matter of timing.
fn replay(journal: &mut Journal, open: OpenExchange, stored: Option<Answer>) -> Result<ToolReply, Refusal> {
    let limit = if stored.is_some() { journal.meter.limit() } else { journal.meter.exhausted_limit() };
    let answer = match (stored, limit) {
        (Some(Answer { refused: true, .. }) | None, Some(limit)) => return Err(journal.refuse_for_limit(open, limit)),
        (Some(answer), _) => Answer { retries: 0, ..answer },
        (None, None) => {
            journal.note_unanswered(&open);
            let refusal = Refusal::new(400, "not_in_replay", "the replayed folder has no answer to this request");
            Answer { unanswered: true, ..Answer::of(&refusal) }
        }
    };
    let text_bytes = answer.body.as_ref().map_or(answer.events.len(), String::len);
    let is_answer = answer.status == 200 && !answer.rejected;
    let charge = if is_answer { open.request.charge(answer.usage, text_bytes) } else { Charge::Nothing };
    let reply = as_first_received(open.request.endpoint, &answer);
    journal.close(open, 0, answer, charge);
    Ok(reply)
}

/// A tool gets no more of an answer than it got the first time, or it would write other tests.
fn as_first_received(endpoint: Endpoint, answer: &Answer) -> ToolReply {
    let cut = Refusal::new(400, "not_received", "in the replayed trial, the tool did not wait for this answer");
    match &answer.body {
        Some(body) if answer.received > 0 => ToolReply::Whole { status: answer.status, body: body.clone() },
        Some(_) => cut.into(),
        None => {
            let (sender, events) = mpsc::unbounded_channel();
            let end = (answer.received < answer.events.len()).then(|| StreamEvent::error(endpoint, &cut));
            for event in answer.events.iter().take(answer.received).cloned().chain(end) {
                sender.send(event).expect("the receiver is at hand");
            }
            ToolReply::Stream(events)
        }
    }
}
