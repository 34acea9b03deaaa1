//! How a service fails, when it is to be asked again, and which of its errors are the request's own fault.

use std::error::Error;
use std::io;
use std::time::{Duration, SystemTime};

use http_body_util::LengthLimitError;
use hyper::HeaderMap;
use serde_json::Value;

pub const MAX_REPLY: usize = 32 << 20;
const RETRIES: u32 = 4;
/// It doubles with each retry.
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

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
    /// The service gave up in the middle of its answer, and may bill for that too.
    BrokenOff,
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

    pub fn may_be_billed(&self) -> bool {
        matches!(
            self.kind,
            ServiceFailureKind::TimedOut | ServiceFailureKind::BrokenOff | ServiceFailureKind::Oversized
        )
    }

    /// `None` if there is to be no further try.
    pub fn pause_after(&self, retries: u32) -> Option<Duration> {
        let asked = match self.kind {
            ServiceFailureKind::Passing(asked) => asked,
            ServiceFailureKind::TimedOut | ServiceFailureKind::BrokenOff => None,
            _ => return None,
        };
        (retries < RETRIES).then(|| asked.unwrap_or_default().max(FIRST_PAUSE * (1 << retries)).min(LONGEST_PAUSE))
    }

    pub fn of_transport(error: &(dyn Error + 'static), timeout: Duration) -> Self {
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

/// The error in a reply, or in an event of a stream. Gemini puts it in a list.
pub fn error_in(reply: &Value) -> &Value {
    let places = [&reply["error"], &reply["response"]["error"], &reply[0]["error"], &reply["choices"][0]["error"]];
    places.into_iter().find(|error| !error.is_null()).unwrap_or(reply)
}

/// Whether an error that has no status of its own finds fault with the request.
pub fn is_rejection(reply: &Value) -> bool {
    let error = error_in(reply);
    [400, 413, 422].iter().any(|status| error["code"] == *status)
        || ["context_length_exceeded", "invalid_prompt"].iter().any(|code| error["code"] == *code)
        || error["type"] == "invalid_request_error"
        || is_lasting(reply)
}

/// Whether it is a fault of the request that some service sends with the status of an outage: OpenAI's 429 for a
/// request beyond the account's limit, llama.cpp's 500 for a full context, or OpenRouter's 403 for flagged input.
pub fn is_lasting(reply: &Value) -> bool {
    let error = error_in(reply);
    let message = error["message"].as_str().unwrap_or_default().to_lowercase();
    ["request too large", "context size"].iter().any(|words| message.contains(words))
        || !error["metadata"]["flagged_input"].is_null()
}

/// How long the service asks its caller to wait.
pub fn asked_pause(headers: &HeaderMap, reply: &Value) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    let until = |date: &str| httpdate::parse_http_date(date).ok()?.duration_since(SystemTime::now()).ok();
    let mut details = error_in(reply)["details"].as_array().into_iter().flatten();
    (header("retry-after-ms").and_then(seconds).map(|time| time / 1000))
        .or_else(|| header("retry-after").and_then(|text| seconds(text).or_else(|| until(text))))
        .or_else(|| details.find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_an_error_about_the_request_is_a_rejection() {
        assert!(is_rejection(&json!({"error": {"code": 400}})));
        assert!(is_rejection(&json!({"response": {"error": {"code": "context_length_exceeded"}}})));
        assert!(!is_rejection(&json!({"error": {"code": 429}})) && !is_rejection(&Value::Null));
    }

    #[test]
    fn a_pause_is_read_however_a_service_asks_for_it() {
        let asked = |name: &'static str, value: &str| {
            let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
            asked_pause(&headers, &Value::Null).map(|pause| pause.as_millis())
        };
        assert_eq!([asked("retry-after", "2"), asked("retry-after-ms", "1500")], [Some(2000), Some(1500)]);
        let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
        assert!((1_800_000..=3_600_000).contains(&asked("retry-after", &date).unwrap()));
        let gemini = json!([{"error": {"details": [{"violations": []}, {"retryDelay": "26.5s"}]}}]);
        assert_eq!(asked_pause(&HeaderMap::new(), &gemini), Some(Duration::from_millis(26_500)));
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
