//! Calls a service, and tells its failures from the tool's mistakes.

use std::error::Error;
use std::io;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Bytes;
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Client, redirect};
use serde_json::Value;
use sse_stream::SseStream;

use super::exchange::StreamEvent;
use super::key::ApiKey;
use super::request::Endpoint;
use super::service::ModelService;

const MAX_REPLY: usize = 32 << 20;
const CONNECT_TIME: Duration = Duration::from_secs(20);
const RETRIES: u32 = 4;
/// It doubles with each retry.
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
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
        json: Value,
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

/// The service's failure, or the organiser's. It is never the tool's.
#[derive(Debug)]
pub struct ServiceFailure {
    /// It follows the words "the service".
    pub cause: String,
    pub kind: ServiceFailureKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ServiceFailureKind {
    /// Another try may succeed. The service may say when.
    Passing(Option<Duration>),
    /// No answer came in time, though the service may have worked, and may bill for it.
    TimedOut,
    Oversized,
    /// The key, or the account behind it.
    Unauthorised,
    /// The address or the model's name.
    NotFound,
}

impl ServiceFailure {
    pub fn passing(cause: String) -> Self {
        Self { cause, kind: ServiceFailureKind::Passing(None) }
    }

    pub fn timed_out(timeout: Duration) -> Self {
        let cause = format!("was silent for {} s (if it is only slow, raise its `timeout`)", timeout.as_secs());
        Self { cause, kind: ServiceFailureKind::TimedOut }
    }

    /// `None` if there is to be no further try.
    pub fn pause_after(&self, retries: u32) -> Option<Duration> {
        let asked = match self.kind {
            ServiceFailureKind::Passing(asked) => asked,
            ServiceFailureKind::TimedOut => None,
            _ => return None,
        };
        (retries < RETRIES).then(|| asked.unwrap_or_default().max(FIRST_PAUSE * (1 << retries)).min(LONGEST_PAUSE))
    }

    fn of_transport(error: &(dyn Error + 'static), timeout: Duration) -> Self {
        // An I/O error's `source` skips the error that it wraps.
        let causes = std::iter::successors(Some(error), |&error| match error.downcast_ref::<io::Error>() {
            Some(wrapper) => wrapper.get_ref().map(|inner| inner as &(dyn Error + 'static)),
            None => error.source(),
        });
        let causes: Vec<_> = causes.collect();
        let is_silence = |error: &reqwest::Error| error.is_timeout() && !error.is_connect();
        if causes.iter().any(|cause| cause.is::<LengthLimitError>()) {
            let cause = format!("sent a reply of over {} MiB", MAX_REPLY >> 20);
            Self { cause, kind: ServiceFailureKind::Oversized }
        } else if causes.iter().filter_map(|cause| cause.downcast_ref()).any(is_silence) {
            Self::timed_out(timeout)
        } else {
            Self::passing(format!("gave no whole answer: {}", causes[causes.len() - 1]))
        }
    }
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
    pub async fn call(&self, endpoint: Endpoint, body: Vec<u8>) -> Result<ServiceReply, ServiceFailure> {
        let timeout = self.timeout;
        let mut request = self.client.post(self.service.url.join(endpoint.path()));
        if !self.key.0.is_empty() {
            request = request.bearer_auth(&self.key.0);
        }
        let sent = request.header(CONTENT_TYPE, "application/json").body(body).send().await;
        let response = sent.map_err(|error| ServiceFailure::of_transport(&error, timeout))?;
        let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let (status, is_stream) = (response.status().as_u16(), header(CONTENT_TYPE).starts_with("text/event-stream"));
        let asked_pause =
            header(RETRY_AFTER).parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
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
        self.classify(endpoint, status, asked_pause, &String::from_utf8_lossy(&bytes))
    }

    fn classify(
        &self,
        endpoint: Endpoint,
        status: u16,
        asked_pause: Option<Duration>,
        text: &str,
    ) -> Result<ServiceReply, ServiceFailure> {
        let body = self.key.hide_in_answer(text);
        let json: Value = serde_json::from_str(&body).unwrap_or_default();
        let is_answer =
            json.is_object() && json["error"].is_null() && (endpoint != Endpoint::Chat || json["choices"].is_array());
        let rejection = || Ok(ServiceReply::Rejected { status, body: self.key.hide_in_error(text) });
        let kind = match status {
            200..300 if is_answer => return Ok(ServiceReply::Whole { had_key: body != text, body, json }),
            200..300 => return Err(ServiceFailure::passing(format!("sent a malformed reply: {}", self.quote(text)))),
            // Many services have chat alone, or a key for it alone. A tool that asks for more learns that from them.
            403 | 501 if endpoint != Endpoint::Chat => return rejection(),
            401..=403 | 407 => ServiceFailureKind::Unauthorised,
            408 | 409 | 429 | 500.. => ServiceFailureKind::Passing(asked_pause),
            _ if json["error"]["code"] == "model_not_found" => ServiceFailureKind::NotFound,
            404 if endpoint == Endpoint::Chat => ServiceFailureKind::NotFound,
            400..500 => return rejection(),
            _ => ServiceFailureKind::NotFound,
        };
        Err(ServiceFailure { cause: format!("answered {status}: {}", self.quote(text)), kind })
    }

    /// The message in a service's error, short, on one line, and without the key.
    pub fn quote(&self, body: &str) -> String {
        let body = self.key.hide_in_error(body);
        let json: Value = serde_json::from_str(&body).unwrap_or_default();
        let places = [&json["error"]["message"], &json["error"], &json["message"], &json["detail"]];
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
        match upstream.classify(endpoint, status, None, body) {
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
    fn pauses_double_unless_the_service_asks_for_more() {
        let pauses = |kind| {
            let failure = ServiceFailure { cause: String::new(), kind };
            (0..9).map_while(|retries| failure.pause_after(retries)).map(|it| it.as_secs_f64()).collect::<Vec<_>>()
        };
        assert_eq!(pauses(ServiceFailureKind::TimedOut), [0.5, 1.0, 2.0, 4.0]);
        assert_eq!(pauses(ServiceFailureKind::Passing(Some(Duration::from_secs(3)))), [3.0, 3.0, 3.0, 4.0]);
        assert_eq!(pauses(ServiceFailureKind::Passing(Some(Duration::from_secs(999))))[0], 60.0);
        assert!(pauses(ServiceFailureKind::Unauthorised).is_empty());
    }
}
