//! Gives each trial of a round its model: the service while that works and the cap allows, or an earlier folder.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use subjects::Name;
use tracing::{info, warn};

use super::definition::Round;
use crate::model::{
    self, AnswerSource, Endpoint, Ledger, LedgerAccount, ModelConnection, ServiceAccess, StoredAnswers, ToolModel,
};
use crate::results::store::layout::SPENDING;
use crate::results::store::{PlannedTrial, Store};
use crate::tool::generation::Generation;
use crate::util::exit::refuse;
use crate::util::files;

/// For so long after a service has failed a probe, its trials are left without another.
const REST: Duration = Duration::from_secs(60);

/// A trial is left unfinished, and no retry would help just now.
#[derive(Debug, thiserror::Error)]
pub enum Postponed {
    #[error("{0}")]
    Outage(String),
    #[error("the round has spent its `max_cost` of {0}; to go on, raise that and run the same command again")]
    CostCap(f64),
}

enum ServiceState {
    Working(ServiceAccess),
    Down { since: Instant, cause: String },
}

/// By [`ToolModel::use_of_service`].
type Services = HashMap<(Name, Option<Endpoint>), ServiceState>;

pub struct ModelAccess {
    replayed: Option<Store>,
    ledger: Arc<Ledger>,
    is_ledger_complete: Mutex<bool>,
    /// A service that is not here has not been probed, or has failed a trial since.
    services: Mutex<Services>,
}

impl ModelAccess {
    /// For the round in `results`. With `replayed`, no service is called and no key is read.
    pub fn new(results: &Path, replayed: Option<&Path>) -> Result<Self> {
        let replayed = replayed.map(|folder| Store::read(&files::real(folder))).transpose()?;
        Ok(Self {
            replayed,
            ledger: Arc::new(Store::ledger(results)),
            is_ledger_complete: Mutex::default(),
            services: Mutex::default(),
        })
    }

    pub fn replayed_folder(&self) -> Option<&Path> {
        self.replayed.as_ref().map(|store| store.root.as_path())
    }

    /// Refuses to replay a folder whose answers are not those that this round asks for.
    pub fn check_replay(&self, round: &Round) -> Result<()> {
        let Some(Store { root, plan, .. }) = &self.replayed else { return Ok(()) };
        let folder = root.display();
        if round.models().next().is_none() {
            refuse!("--replay-models: no tool of this round has a `model`; leave the option out");
        }
        for (name, model) in round.tools.iter().filter_map(|(_, tool)| Some((&tool.name, tool.model.as_ref()?))) {
            let wanted = &model.service.model;
            match plan.tools.iter().find(|tool| tool.name == *name).and_then(|tool| tool.model.as_ref()) {
                None => refuse!("--replay-models: {folder} has no tool {name} with a model; keep the tool's name"),
                Some(used) if used.service.model != *wanted => {
                    refuse!("--replay-models: in {folder}, {name} used {}, not {wanted}", used.service.model)
                }
                Some(used) if used.service.embedding_model != model.service.embedding_model => {
                    refuse!("--replay-models: in {folder}, {name} had another `embedding_model`; see its plan")
                }
                Some(used) if (used.service.api, &used.service.allow) != (model.service.api, &model.service.allow) => {
                    refuse!("--replay-models: in {folder}, {name}'s model had another `api` or `allow`; see its plan")
                }
                Some(_) => {}
            }
        }
        if plan.limits.tokens != round.limits.tokens {
            refuse!("--replay-models: {folder} was made with another `limits.tokens`; see its plan, and use the same");
        }
        Ok(())
    }

    /// Fails if the model's key, name or address is wrong, or its service is down.
    pub fn probe(&self, model: &ToolModel) -> Result<()> {
        if self.replayed.is_some() { Ok(()) } else { self.access(model).map(drop) }
    }

    /// `None` for a tool without a model.
    pub(super) fn connect(&self, store: &Store, trial: &PlannedTrial) -> Result<Option<ModelConnection>> {
        let Some(model) = &trial.tool.model else { return Ok(None) };
        let source = match &self.replayed {
            Some(earlier) => AnswerSource::Replay(stored_answers(earlier, trial)?),
            None => {
                if let Some(cap) = store.plan.max_cost
                    && self.spent(store)? >= cap.0
                {
                    return Err(Postponed::CostCap(cap.0).into());
                }
                let access = self.access(model).map_err(|error| Postponed::Outage(format!("{error:#}")))?;
                let account = LedgerAccount { ledger: self.ledger.clone(), trial: trial.path() };
                AnswerSource::Service { access, account: Some(account) }
            }
        };
        let token_limit = store.plan.limits.tokens.map(|limit| limit.0);
        Ok(Some(ModelConnection { model: model.clone(), source, token_limit, budget: trial.budget }))
    }

    /// Says why a tool's run is void, if it is. Also notes whether a replay has given the earlier suite.
    pub(super) fn review(&self, trial: &PlannedTrial, generation: &mut Generation) -> Result<Option<String>> {
        let Some((model, used)) = trial.tool.model.as_ref().zip(generation.model.as_mut()) else { return Ok(None) };
        if let Some(earlier) = &self.replayed {
            let earlier = earlier.record(trial)?.map(|record| record.generation.checksums.suite_sha256);
            used.suite_differs = earlier.as_ref() != Some(&generation.checksums.suite_sha256);
        } else if used.outage.is_some() || used.rejected > 0 {
            self.services()
                .retain(|(name, _), state| *name != model.name || matches!(state, ServiceState::Down { .. }));
        }
        Ok(match &used.outage {
            Some(cause) => Some(format!("model {}: the service {cause}", model.name)),
            // Some services report an empty account as a bad request. They then reject a probe too.
            None if used.rejected > 0 => self.probe(model).err().map(|error| format!("{error:#}")),
            None => None,
        })
    }

    fn spent(&self, store: &Store) -> Result<f64> {
        let mut is_complete = self.is_ledger_complete.lock().unwrap_or_else(PoisonError::into_inner);
        if !*is_complete && let Some(trial) = store.complete_ledger(&self.ledger)?.first() {
            warn!("{SPENDING}/ lacks answers that the records show, such as those of {trial}; they count for max_cost");
        }
        *is_complete = true;
        Ok(self.ledger.total(&store.plan.models())?.cost)
    }

    fn services(&self) -> MutexGuard<'_, Services> {
        self.services.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn access(&self, model: &ToolModel) -> Result<ServiceAccess> {
        // The lock is held during the probe, so that the lanes make one between them.
        let mut services = self.services();
        match services.get(&model.use_of_service()) {
            Some(ServiceState::Working(access)) => return Ok(access.clone()),
            Some(ServiceState::Down { since, cause }) if since.elapsed() < REST => anyhow::bail!("{cause}"),
            _ => info!("checking model {}", model.name),
        }
        let outcome = model::probe(model);
        let state = match &outcome {
            Ok(access) => ServiceState::Working(access.clone()),
            Err(error) => ServiceState::Down { since: Instant::now(), cause: format!("{error:#}") },
        };
        services.insert(model.use_of_service(), state);
        outcome
    }
}

/// A trial that the earlier folder lacks stays unfinished. With no answers, it would score a false 0.
fn stored_answers(earlier: &Store, trial: &PlannedTrial) -> Result<StoredAnswers> {
    let read = || {
        let used = earlier.record(trial)?.and_then(|record| record.generation.model);
        let used = used.with_context(|| format!("{} lacks this trial", earlier.root.display()))?;
        StoredAnswers::new(earlier.exchanges(trial, &used)?)
    };
    Ok(read().map_err(|error| Postponed::Outage(format!("--replay-models: {error:#}")))?)
}
