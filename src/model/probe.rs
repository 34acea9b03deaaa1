//! Asks a service for a few tokens, to find a wrong key, model or address before any budget is spent.

use std::time::Duration;

use anyhow::Result;
use tracing::warn;

use super::dialect::{AnswerFacts, Endpoint};
use super::failure::{ServiceFailure, ServiceFailureKind};
use super::key::ApiKey;
use super::question::QuestionForm;
use super::request::ModelRequest;
use super::service::ToolModel;
use super::upstream::{ServiceReply, Upstream};
use crate::util::exit::{BadInput, Problem};
use crate::util::pause;
use crate::util::text::escape_line;
use crate::util::units::Seconds;

/// A local server may first have to load the model.
const USUAL_TIMEOUT: Duration = Duration::from_secs(120);

/// What has worked in a probe.
#[derive(Clone)]
pub struct ServiceAccess {
    pub(super) key: ApiKey,
    pub(super) form: QuestionForm,
}

/// The error is a [`BadInput`] if the user must change something, and else an outage.
pub fn probe(model: &ToolModel) -> Result<ServiceAccess> {
    let ToolModel { name, service, endpoint } = model;
    let key = service.key_env.as_ref().map(|variable| variable.read()).transpose();
    let key = key.map_err(|problem| BadInput(format!("model {name}: {problem}")))?.unwrap_or_default();
    let upstream = Upstream::new(service.clone(), key, service.timeout.map_or(USUAL_TIMEOUT, Seconds::duration))?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let answers = async {
        let form = first_answer(&upstream, model).await.map_err(|failure| (&service.model, failure))?;
        let Some(name) = &service.embedding_model else { return Ok(form) };
        first_embedding(&upstream).await.map(|()| form).map_err(|failure| (name, failure))
    };
    let (asked_for, failure) = match runtime.block_on(answers) {
        Ok(form) => return Ok(ServiceAccess { key: upstream.key, form }),
        Err(failure) => failure,
    };

    let cause = format!("model {name}: the service at {} {}", service.url, failure.cause);
    let remedy = match (failure.kind, &service.key_env) {
        (ServiceFailureKind::Unauthorised, Some(variable)) => format!("check the key in {variable}, and its account"),
        (ServiceFailureKind::Unauthorised, None) => "name the variable that holds its key in `key_env`".into(),
        (ServiceFailureKind::NotFound, _) => {
            let at =
                endpoint.map(|needed| format!(" at /{}, which the agent needs", needed.path())).unwrap_or_default();
            format!("check that it has the model {asked_for:?}{at}, its `api`, and the `url`, which mostly ends in /v1")
        }
        _ => return Err(Problem::new(cause, "check that it runs, and the proxy variables; then try again").into()),
    };
    Err(BadInput(format!("{cause}; {remedy}")).into())
}

async fn first_answer(upstream: &Upstream, model: &ToolModel) -> Result<QuestionForm, ServiceFailure> {
    let fits = |form: &QuestionForm| {
        form.endpoint().api() == model.service.api && model.endpoint.is_none_or(|needed| needed == form.endpoint())
    };
    let mut first_refusal = None;
    for form in QuestionForm::ALL.into_iter().filter(fits) {
        let body = form.request(&["Say OK.".into()], Some(16)).to_string();
        let request = ModelRequest::parse(form.endpoint(), body.as_bytes()).expect("the question is valid");
        let cause = match ask(upstream, &request).await {
            Ok(ServiceReply::Whole { facts, .. }) => {
                warn_of_surprises(model, form, &facts);
                return Ok(form);
            }
            Ok(ServiceReply::Stream { .. }) => return Ok(form),
            Ok(ServiceReply::Rejected { status, body }) => format!("answered {status}: {}", upstream.quote(&body)),
            Err(failure) if failure.kind == ServiceFailureKind::NotFound => failure.cause,
            Err(failure) => return Err(failure),
        };
        first_refusal.get_or_insert(cause);
    }
    Err(ServiceFailure { cause: first_refusal.unwrap_or_default(), kind: ServiceFailureKind::NotFound })
}

async fn first_embedding(upstream: &Upstream) -> Result<(), ServiceFailure> {
    let request = ModelRequest::parse(Endpoint::Embeddings, br#"{"input": "OK"}"#).expect("the question is valid");
    let ServiceReply::Rejected { status, body } = ask(upstream, &request).await? else { return Ok(()) };
    let cause = format!("answered {status}: {}", upstream.quote(&body));
    Err(ServiceFailure { cause, kind: ServiceFailureKind::NotFound })
}

async fn ask(upstream: &Upstream, request: &ModelRequest) -> Result<ServiceReply, ServiceFailure> {
    let mut retries = 0;
    loop {
        let outcome = upstream.call(request, false).await;
        // One time-out is a long enough wait for someone at a terminal.
        let failure = outcome.as_ref().err().filter(|failure| failure.kind != ServiceFailureKind::TimedOut);
        let Some(pause) = failure.and_then(|failure| failure.pause_after(retries)) else { return outcome };
        tokio::time::sleep(pause::length(pause)).await;
        retries += 1;
    }
}

fn warn_of_surprises(ToolModel { name, service, .. }: &ToolModel, form: QuestionForm, facts: &AnswerFacts) {
    // A service may add a date to the name. A server with one model answers to any name.
    if let Some(other) = facts.model.as_ref().filter(|it| !it.contains(&service.model)) {
        warn!(once = true, "model {name}: the service answers as {}, not as {}", escape_line(other), service.model);
    }
    if form.endpoint().dialect().usage(&facts.counts).is_none() {
        warn!(once = true, "model {name}: the service reports no usage, so tokens and cost will be unknown");
    }
}
