//! The gateway of one trial: it starts before the tool, on a thread of its own, and ends after it.

use std::collections::BTreeMap;
use std::net::TcpListener;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::Result;

use super::journal::Journal;
use super::ledger::LedgerAccount;
use super::meter::{Meter, ModelUse};
use super::probe::ServiceAccess;
use super::question::QuestionForm;
use super::relay::{Answerer, Relay};
use super::replay::StoredAnswers;
use super::server::GatewayServer;
use super::service::ToolModel;
use super::upstream::Upstream;

/// All that a gateway needs to answer one trial's requests.
pub struct ModelConnection {
    pub model: ToolModel,
    pub source: AnswerSource,
    pub token_limit: Option<u64>,
    /// The trial's budget, in seconds.
    pub budget: u64,
}

pub enum AnswerSource {
    /// Outside a round, there is no ledger.
    Service {
        access: ServiceAccess,
        account: Option<LedgerAccount>,
    },
    Replay(StoredAnswers),
}

/// Dropping it ends it at once.
pub struct Gateway {
    server: Arc<GatewayServer>,
    thread: Option<JoinHandle<()>>,
    /// What tells the tool of it.
    pub environment: BTreeMap<String, String>,
}

impl Gateway {
    /// `is_private` says that only the tool can reach the listener. The exchanges are stored in `exchanges`.
    pub fn start(
        listener: TcpListener,
        is_private: bool,
        connection: ModelConnection,
        exchanges: &Path,
    ) -> Result<Self> {
        let ModelConnection { model, source, token_limit, budget } = connection;
        let (service, timeout) = (model.service.clone(), model.service.timeout_for(budget));
        let mut meter = Meter::new(token_limit);
        meter.totals.replayed = matches!(source, AnswerSource::Replay(_));
        let (form, answerer, account) = match source {
            AnswerSource::Service { access: ServiceAccess { key, form }, account } => {
                (Some(form), Answerer::Service(Arc::new(Upstream::new(service.clone(), key, timeout)?)), account)
            }
            AnswerSource::Replay(stored) => (stored.form, Answerer::Replay(Mutex::new(stored)), None),
        };
        let relay = Relay::new(answerer, service.allow.clone(), Journal::create(exchanges, model, meter, account)?);

        let stand_in = format!("sk-joust-{:032x}", fastrand::u128(..));
        let mut environment = service.api.environment(listener.local_addr()?, &stand_in, &service.model);
        let form = form.or(QuestionForm::ALL.into_iter().find(|form| form.endpoint().api() == service.api));
        environment.insert(QuestionForm::VARIABLE.into(), serde_json::to_string(&form)?);
        let server = GatewayServer::new(relay, service, (!is_private).then_some(stand_in));

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let running = server.clone();
        let thread = thread::spawn(move || {
            runtime.block_on(run(running, listener, timeout));
            // A look-up of a name may still hang.
            runtime.shutdown_background();
        });
        Ok(Self { server, thread: Some(thread), environment })
    }

    /// Call it when the tool has been stopped. It waits for the answers that are under way, to count their tokens.
    ///
    /// Returns the record's entry and its warnings. `overran` says that the tool exceeded its budget.
    pub fn finish(mut self, overran: bool) -> Result<(ModelUse, Vec<String>)> {
        self.server.relay.trial_ended.cancel();
        if let Some(Err(panic)) = self.thread.take().map(JoinHandle::join) {
            std::panic::resume_unwind(panic);
        }
        self.server.relay.journal().summary(overran)
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        self.server.relay.trial_ended.cancel();
        self.server.relay.abandoned.cancel();
        drop(self.thread.take().map(JoinHandle::join));
    }
}

async fn run(server: Arc<GatewayServer>, listener: tokio::net::TcpListener, timeout: Duration) {
    let Relay { calls, trial_ended, abandoned, .. } = &server.relay;
    trial_ended.run_until_cancelled(server.clone().serve(listener)).await;
    calls.close();
    // Within this time, every call gets an answer or shows that the service is silent.
    if tokio::time::timeout(timeout + Duration::from_secs(1), calls.wait()).await.is_err() {
        abandoned.cancel();
        calls.wait().await;
    }
}
