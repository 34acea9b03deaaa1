//! Calls a service, and tells its failures from the tool's mistakes.

use std::io;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Limited};
use hyper::HeaderMap;
use hyper::body::Bytes;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, redirect};
use serde_json::Value;
use sse_stream::SseStream;

use super::dialect::{AnswerFacts, Endpoint};
use super::exchange::StreamEvent;
use super::failure::{self, MAX_REPLY, ServiceFailure, ServiceFailureKind};
use super::key::ApiKey;
use super::request::ModelRequest;
use super::service::ModelService;

const CONNECT_TIME: Duration = Duration::from_secs(20);
const QUOTED_CHARACTERS: usize = 300;

pub struct Upstream {
    client: Client,
    pub service: ModelService,
    pub key: ApiKey,
    pub timeout: Duration,
}

/// No part of it but a stream's events can hold the key.
pub enum ServiceReply {
    Whole {
        body: String,
        facts: AnswerFacts,
        had_key: bool,
    },
    Stream {
        first: StreamEvent,
        rest: BoxStream<'static, Result<StreamEvent, ServiceFailure>>,
    },
    /// The service finds fault with the request, such as a prompt that is too long.
    Rejected {
        status: u16,
        body: String,
    },
}

impl Upstream {
    /// The client honours `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY`, `NO_PROXY` and `SSL_CERT_FILE`.
    pub fn new(service: ModelService, key: ApiKey, timeout: Duration) -> Result<Self> {
        let client = Client::builder()
            .user_agent(concat!("joust/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIME)
            .read_timeout(timeout)
            .build()
            .context("cannot set up HTTP; check the proxy variables and SSL_CERT_FILE")?;
        Ok(Self { client, service, key, timeout })
    }

    /// One try. For a stream, it waits for the first event.
    pub async fn call(&self, request: &ModelRequest, add_usage: bool) -> Result<ServiceReply, ServiceFailure> {
        let (endpoint, timeout) = (request.endpoint, self.timeout);
        let post = self.client.post(self.service.url.join(endpoint.path())).header(CONTENT_TYPE, "application/json");
        let post = self.service.api.sign(post, &self.key.0).headers(request.headers.clone());
        let sent = post.body(request.for_service(&self.service, add_usage)).send().await;
        let mut response = sent.map_err(|error| ServiceFailure::of_transport(&error, timeout))?;
        let (status, headers) = (response.status().as_u16(), std::mem::take(response.headers_mut()));
        let is_stream = headers.get(CONTENT_TYPE).is_some_and(|it| it.as_bytes().starts_with(b"text/event-stream"));
        let body = limited(response);

        if is_stream && status == 200 {
            let with_data = move |event: Result<sse_stream::Sse, _>| async move {
                let event = event.map_err(|error| ServiceFailure::of_transport(&error, timeout));
                event.map(|it| it.data.map(|data| StreamEvent { event: it.event, data })).transpose()
            };
            // A service that sends only keep-alive comments is silent too.
            let in_time = move |mut events: BoxStream<'static, _>| async move {
                let next = tokio::time::timeout(timeout, events.next()).await;
                Some((next.unwrap_or_else(|_| Some(Err(ServiceFailure::timed_out(timeout))))?, events))
            };
            let mut rest = stream::unfold(SseStream::new(body).filter_map(with_data).boxed(), in_time).boxed();
            let first = rest.next().await.ok_or_else(|| ServiceFailure::passing("sent an empty stream".into()))??;
            return Ok(ServiceReply::Stream { first, rest });
        }
        let bytes = body.collect().await.map_err(|error| ServiceFailure::of_transport(&error, timeout))?.to_bytes();
        self.classify(endpoint, status, &headers, &String::from_utf8_lossy(&bytes))
    }

    fn classify(
        &self,
        endpoint: Endpoint,
        status: u16,
        headers: &HeaderMap,
        text: &str,
    ) -> Result<ServiceReply, ServiceFailure> {
        let body = self.key.hide_in_answer(text);
        let json: Value = serde_json::from_str(&body).unwrap_or_default();
        let facts = AnswerFacts::of(endpoint.dialect(), &json);
        let is_answer = json.is_object() && json["error"].is_null() && endpoint.dialect().is_answer(&json);
        let rejection = || Ok(ServiceReply::Rejected { status, body: self.key.hide_in_error(text) });
        let kind = match status {
            200..300 if is_answer && !facts.has_failed => {
                return Ok(ServiceReply::Whole { had_key: body != text, body, facts });
            }
            200..300 if failure::is_rejection(&json) => return rejection(),
            200..300 if facts.has_failed => {
                let cause = format!("broke off its answer: {}", self.quote(text));
                return Err(ServiceFailure { cause, kind: ServiceFailureKind::BrokenOff });
            }
            200..300 => return Err(ServiceFailure::passing(format!("sent a malformed reply: {}", self.quote(text)))),
            _ if failure::is_lasting(&json) => return rejection(),
            // Many services have chat alone, or a key for it alone. A tool that asks for more learns that from them.
            403 | 501 if !endpoint.is_basic() => return rejection(),
            401..=403 | 407 => ServiceFailureKind::Unauthorised,
            408 | 409 | 429 | 500.. => ServiceFailureKind::Passing(failure::asked_pause(headers, &json)),
            _ if json["error"]["code"] == "model_not_found" => ServiceFailureKind::NotFound,
            404 if endpoint.is_basic() => ServiceFailureKind::NotFound,
            400..500 => return rejection(),
            _ => ServiceFailureKind::NotFound,
        };
        Err(ServiceFailure { cause: format!("answered {status}: {}", self.quote(text)), kind })
    }

    /// The message in a service's error, short, on one line, and without the key.
    pub fn quote(&self, body: &str) -> String {
        let body = self.key.hide_in_error(body);
        let json: Value = serde_json::from_str(&body).unwrap_or_default();
        let error = failure::error_in(&json);
        let places = [&error["message"], error, &json["detail"], &json["choices"][0]["finish_reason"]];
        let message = places.into_iter().find_map(Value::as_str).unwrap_or(&body);
        let start: String = message.chars().take(QUOTED_CHARACTERS).collect();
        format!("{:?}", start.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

fn limited(response: reqwest::Response) -> UnsyncBoxBody<Bytes, io::Error> {
    Limited::new(reqwest::Body::from(response), MAX_REPLY).map_err(io::Error::other).boxed_unsync()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(endpoint: Endpoint, status: u16, body: &str) -> String {
        let service = serde_yaml::from_str("{url: 'http://h', model: m}").unwrap();
        let upstream = Upstream::new(service, ApiKey::default(), Duration::ZERO).unwrap();
        match upstream.classify(endpoint, status, &HeaderMap::new(), body) {
            Ok(ServiceReply::Rejected { .. }) => "the tool's".into(),
            Ok(_) => "answer".into(),
            Err(failure) => format!("{:?}", failure.kind),
        }
    }

    #[test]
    fn only_a_fault_in_the_request_is_the_tools() {
        let chat = |status, body| outcome(Endpoint::Chat, status, body);
        assert_eq!(chat(200, r#"{"choices": []}"#), "answer");
        assert_eq!([400, 413, 422].map(|status| chat(status, "")), ["the tool's"; 3]);
        assert_eq!([408, 429, 500, 529].map(|status| chat(status, "")), ["Passing(None)"; 4]);
        assert_eq!(["<html>", "{}", r#"{"error": {}}"#].map(|body| chat(200, body)), ["Passing(None)"; 3]);
        assert_eq!([401, 402, 403].map(|status| chat(status, "")), ["Unauthorised"; 3]);
        let no_model = chat(400, r#"{"error": {"code": "model_not_found"}}"#);
        assert_eq!([chat(301, ""), chat(404, ""), no_model], ["NotFound"; 3]);
        assert_eq!([403, 404, 501].map(|status| outcome(Endpoint::Responses, status, "")), ["the tool's"; 3]);
    }

    #[test]
    fn a_status_that_misleads_does_not_decide() {
        let chat = |(status, body)| outcome(Endpoint::Chat, status, body);
        let lasting = [
            (
                429,
                r#"{"error": {"message": "Request too large for m on tokens per min", "code": "rate_limit_exceeded"}}"#,
            ),
            (200, r#"{"error": {"code": 400, "message": "too long"}}"#),
            (403, r#"{"error": {"code": 403, "metadata": {"reasons": ["x"], "flagged_input": "y"}}}"#),
            (500, r#"{"error": {"code": 500, "message": "Context size has been exceeded.", "type": "server_error"}}"#),
        ];
        assert_eq!(lasting.map(chat), ["the tool's"; 4]);
        for reason in ["error", "insufficient_system_resource"] {
            let body = format!(r#"{{"choices": [{{"finish_reason": "{reason}"}}]}}"#);
            assert_eq!(outcome(Endpoint::Chat, 200, &body), "BrokenOff");
        }
        assert_eq!(outcome(Endpoint::Responses, 200, r#"{"status": "failed"}"#), "BrokenOff");
        assert_eq!(chat((401, r#"{"error": {"type": "invalid_request_error"}}"#)), "Unauthorised");
    }
}
