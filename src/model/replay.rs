//! Answers requests from the exchanges that an earlier trial has stored.

use std::collections::{HashMap, VecDeque};

use anyhow::Result;
use serde_json::Value;

use super::exchange::{Answer, Exchange};
use super::request::Endpoint;
use crate::util::files;

/// A request that was made several times gets its answers in their order, each once.
#[derive(Default)]
pub struct StoredAnswers(HashMap<String, VecDeque<Answer>>);

impl StoredAnswers {
    pub fn new(exchanges: impl IntoIterator<Item = Result<Exchange>>) -> Result<Self> {
        let mut answers = Self::default();
        for exchange in exchanges {
            let Exchange { endpoint, request, answer, .. } = exchange?;
            if !answer.unanswered {
                answers.0.entry(identity(endpoint, &request)).or_default().push_back(answer);
            }
        }
        Ok(answers)
    }

    pub(super) fn take(&mut self, endpoint: Endpoint, request: &Value) -> Option<Answer> {
        self.0.get_mut(&identity(endpoint, request))?.pop_front()
    }
}

/// The name that the tool asks for makes no difference, since no service ever sees it.
fn identity(endpoint: Endpoint, request: &Value) -> String {
    let fields = request.as_object().into_iter().flatten().filter(|(name, _)| *name != "model");
    files::fingerprint(&(endpoint, fields.collect::<Vec<_>>()))
}

#[test]
fn a_request_gets_only_the_answers_to_the_same_request() {
    use serde_json::json;
    let exchange = |input, status| Exchange {
        number: 0,
        endpoint: Endpoint::Responses,
        request: json!({"model": "a", "input": input}),
        started_ms: 0,
        ms: 0,
        answer: Answer { status, ..Answer::default() },
    };
    let mut answers = StoredAnswers::new([exchange("x", 1), exchange("y", 2), exchange("x", 3)].map(Ok)).unwrap();
    assert!(answers.take(Endpoint::Embeddings, &json!({"input": "x"})).is_none());
    assert!(answers.take(Endpoint::Responses, &json!({"input": "x", "temperature": 1})).is_none());
    let mut status =
        |input| answers.take(Endpoint::Responses, &json!({"input": input, "model": "b"})).map(|it| it.status);
    assert_eq!(["y", "x", "x", "x"].map(&mut status), [Some(2), Some(1), Some(3), None]);
}
