//! Answers requests from the exchanges that an earlier trial has stored.

use std::collections::{HashMap, VecDeque};

use anyhow::Result;
use serde_json::Value;

use super::dialect::Endpoint;
use super::exchange::{Answer, Exchange};
use super::question::QuestionForm;
use crate::util::files;

/// Each is given once.
#[derive(Default)]
pub struct StoredAnswers {
    answers: Vec<Option<Answer>>,
    /// For each of a request's [`likenesses`], the indexes of the answers to requests that have it.
    by_likeness: HashMap<String, VecDeque<usize>>,
    /// That of the first request.
    pub(super) form: Option<QuestionForm>,
}

impl StoredAnswers {
    pub fn new(exchanges: impl IntoIterator<Item = Result<Exchange>>) -> Result<Self> {
        let mut stored = Self::default();
        for exchange in exchanges {
            let Exchange { endpoint, request, answer, .. } = exchange?;
            stored.form = stored.form.or(QuestionForm::of(endpoint, &request));
            // The gateway itself refuses a bad request again.
            if !(answer.unanswered || answer.refused && answer.status == 400) {
                for likeness in likenesses(endpoint, &request) {
                    stored.by_likeness.entry(likeness).or_default().push_back(stored.answers.len());
                }
                stored.answers.push(Some(answer));
            }
        }
        Ok(stored)
    }

    /// The first that is left, of those whose requests were most like this one.
    pub(super) fn take(&mut self, endpoint: Endpoint, request: &Value) -> Option<Answer> {
        likenesses(endpoint, request).iter().enumerate().find_map(|(distance, likeness)| {
            let waiting = self.by_likeness.get_mut(likeness)?;
            let answer = std::iter::from_fn(|| waiting.pop_front()).find_map(|index| self.answers[index].take())?;
            Some(Answer { by_order: distance > 0, ..answer })
        })
    }
}

/// What a request has in common with an equal one, with one at the same step of its conversation, and with any whose
/// answer it could read. The second keeps apart the conversations that an agent holds at once.
fn likenesses(endpoint: Endpoint, request: &Value) -> Vec<String> {
    // The name that the tool asks for makes no difference, since no service ever sees it.
    let fields = request.as_object().into_iter().flatten().filter(|(name, _)| *name != "model");
    let equal = files::fingerprint(&(endpoint, fields.collect::<Vec<_>>()));
    // The embedding of another text is no answer at all.
    if endpoint == Endpoint::Embeddings {
        return vec![equal];
    }
    let length = |field| request[field].as_array().map_or(0, Vec::len);
    let readable = format!("{endpoint:?} {}", request["stream"] == true);
    let step = format!("{readable} {} {}", length(endpoint.dialect().vocabulary().history), length("tools"));
    vec![equal, step, readable]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each answer's status is its number.
    fn stored(endpoint: Endpoint, inputs: &[Value]) -> StoredAnswers {
        let exchange = |(input, status)| {
            let (request, answer) = (json!({"model": "a", "input": input}), Answer { status, ..Answer::default() });
            Ok(Exchange { number: 0, endpoint, request, repeats: None, started_ms: 0, ms: 0, answer })
        };
        StoredAnswers::new(inputs.iter().zip(1..).map(exchange)).unwrap()
    }

    #[test]
    fn an_equal_request_comes_first_and_then_the_order() {
        let inputs = [json!(["x"]), json!(["y"]), json!(["x"]), json!(["x", "z"]), json!(["x", "z", "z"])];
        let mut answers = stored(Endpoint::Responses, &inputs);
        assert!(answers.take(Endpoint::Responses, &json!({"input": ["x"], "stream": true})).is_none());
        let take = |input: &[&str]| {
            answers.take(Endpoint::Responses, &json!({"input": input, "model": "b"})).map(|it| (it.status, it.by_order))
        };
        let asked: [&[&str]; 6] = [&["y"], &["x", "other"], &["x"], &["other"], &["x"], &["x"]];
        let expected = [Some((2, false)), Some((4, true)), Some((1, false)), Some((3, true)), Some((5, true)), None];
        assert_eq!(asked.map(take), expected);
    }

    #[test]
    fn an_embedding_is_only_for_its_own_text() {
        let mut answers = stored(Endpoint::Embeddings, &[json!("x")]);
        let is_answered = |text| answers.take(Endpoint::Embeddings, &json!({"input": text})).is_some();
        assert_eq!(["y", "x"].map(is_answered), [false, true]);
    }
}
