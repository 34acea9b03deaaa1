//! Takes one request to the service, with retries, and its answer to the tool.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::dialect::Endpoint;
use super::exchange::{Answer, StreamEvent};
use super::failure::{ServiceFailure, is_rejection};
use super::journal::Journal;
use super::meter::Charge;
use super::refusal::Refusal;
use super::reply::ToolReply;
use super::request::ModelRequest;
use super::stream::StreamFollower;
use super::upstream::{ServiceReply, Upstream};
use crate::util::pause;

pub struct Forwarding {
    pub upstream: Arc<Upstream>,
    pub journal: Arc<Mutex<Journal>>,
    pub trial_ended: CancellationToken,
    pub abandoned: CancellationToken,
}

impl Forwarding {
    pub fn journal(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub async fn run(&self, request: &ModelRequest, to_tool: oneshot::Sender<ToolReply>) -> (Answer, Charge) {
        let (outcome, retries) = self.call_with_retries(request).await;
        let (answer, charge) = self.pass_on(request, outcome, to_tool).await;
        if retries > 0 && !answer.was_received_whole() {
            self.journal().note_outage("failed at first, and its answer to a retry came too late for the tool");
        }
        let is_prompt_cut = answer.usage.is_some_and(|usage| request.seems_cut_to(usage.input_tokens));
        (Answer { retries, is_prompt_cut, ..answer }, charge)
    }

    async fn pass_on(
        &self,
        request: &ModelRequest,
        outcome: Result<ServiceReply, ServiceFailure>,
        to_tool: oneshot::Sender<ToolReply>,
    ) -> (Answer, Charge) {
        let rejected = matches!(outcome, Ok(ServiceReply::Rejected { .. }));
        let ran_out = matches!(&outcome, Ok(ServiceReply::Whole { facts, .. }) if facts.ran_out);
        let (status, body, charge) = match outcome {
            Ok(ServiceReply::Stream { first, rest }) => {
                let events = stream::iter([Ok(first)]).chain(rest).boxed();
                return self.pass_on_stream(request, events, to_tool).await;
            }
            Ok(ServiceReply::Whole { body, facts, had_key }) => {
                self.journal().meter.totals.with_key += u64::from(had_key);
                self.journal().meter.note_answered_by(facts.model.as_deref());
                let usage = request.endpoint.dialect().usage(&facts.counts);
                let answer_bytes = if request.endpoint == Endpoint::Embeddings { 0 } else { body.len() };
                (200, body, request.charge(usage, answer_bytes))
            }
            Ok(ServiceReply::Rejected { status, body }) => {
                self.journal().rejected.note(|| format!("{status}, {}", self.upstream.quote(&body)));
                (status, body, Charge::Nothing)
            }
            Err(failure) => {
                self.journal().note_outage(&failure.cause);
                let refusal = Refusal::outage(&failure.cause);
                (refusal.status, refusal.body(), Charge::Nothing)
            }
        };
        let received = usize::from(to_tool.send(ToolReply::Whole { status, body: body.clone() }).is_ok());
        let (body, usage) = (Some(body), charge.reported());
        (Answer { status, body, received, usage, rejected, ran_out, ..Answer::default() }, charge)
    }

    /// Also returns the number of retries. There are none once the trial has ended.
    async fn call_with_retries(&self, request: &ModelRequest) -> (Result<ServiceReply, ServiceFailure>, u32) {
        let (mut retries, mut add_usage) = (0, request.lacks_usage());
        loop {
            let call = self.upstream.call(request, add_usage);
            let outcome = self.abandoned.run_until_cancelled(call).await;
            let failure = match outcome.unwrap_or_else(|| Err(ServiceFailure::timed_out(self.upstream.timeout))) {
                // Some services know no `stream_options`. That must not cost the tool its answer.
                Ok(ServiceReply::Rejected { status: 400 | 422, .. }) if add_usage => {
                    add_usage = false;
                    continue;
                }
                Ok(reply) => return (Ok(reply), retries),
                Err(failure) => failure,
            };
            if failure.may_be_billed() {
                self.journal().spend(request.charge(None, 0));
            }
            let Some(pause) = failure.pause_after(retries) else { return (Err(failure), retries) };
            if self.trial_ended.run_until_cancelled(tokio::time::sleep(pause::length(pause))).await.is_none() {
                return (Err(failure), retries);
            }
            if retries == 0 {
                self.journal().retried.note(|| failure.cause);
            }
            retries += 1;
        }
    }

    /// A stream that breaks cannot be tried again, because the tool has a part of it.
    async fn pass_on_stream(
        &self,
        request: &ModelRequest,
        mut events: BoxStream<'_, Result<StreamEvent, ServiceFailure>>,
        to_tool: oneshot::Sender<ToolReply>,
    ) -> (Answer, Charge) {
        let (sender, receiver) = mpsc::unbounded_channel();
        // If the tool has gone, so has the receiver, and no event counts as received.
        drop(to_tool.send(ToolReply::Stream(receiver)));
        let mut answer = Answer { status: 200, ..Answer::default() };
        let mut pass_on = |events: Vec<StreamEvent>| {
            for event in events {
                answer.received += usize::from(sender.send(event.clone()).is_ok());
                answer.events.push(event);
            }
        };
        let choices = request.body["n"].as_u64().unwrap_or(1);
        let mut follower =
            StreamFollower::new(request.endpoint.dialect(), &self.upstream.key, request.lacks_usage(), choices);
        let (mut failure, mut rejected) = (None, false);
        while !follower.facts.has_ended && failure.is_none() {
            // A service that is still sending when joust stops listening has not failed.
            let Some(next) = self.abandoned.run_until_cancelled(events.next()).await else { break };
            match next.map(|event| event.map(|event| follower.follow(event))) {
                Some(Ok(Ok(ready))) => pass_on(ready),
                Some(Ok(Err(error))) if is_rejection(&error.json()) => {
                    self.journal().rejected.note(|| self.upstream.quote(&error.data));
                    pass_on(vec![StreamEvent { data: self.upstream.key.hide_in_error(&error.data), ..error }]);
                    rejected = true;
                    break;
                }
                Some(Ok(Err(error))) => {
                    failure = Some(format!("broke off a stream: {}", self.upstream.quote(&error.data)));
                }
                _ if follower.is_complete() => break,
                Some(Err(broken)) => failure = Some(format!("cut a stream short: it {}", broken.cause)),
                None => failure = Some("cut a stream short".to_owned()),
            }
        }
        match failure {
            // What is held back may be the start of the key.
            Some(cause) => {
                self.journal().note_outage(&cause);
                pass_on(vec![StreamEvent::error(request.endpoint, &Refusal::outage(&cause))]);
            }
            None if rejected => {}
            None => pass_on(follower.release()),
        }
        self.journal().meter.note_answered_by(follower.facts.model.as_deref());
        self.journal().meter.totals.with_key += u64::from(follower.had_key);
        let answer = Answer { usage: follower.usage(), rejected, ran_out: follower.facts.ran_out, ..answer };
        let charge = if rejected { Charge::Nothing } else { request.charge(answer.usage, follower.text_bytes) };
        (answer, charge)
    }
}
