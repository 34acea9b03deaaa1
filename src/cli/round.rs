//! `joust run`, `joust generate` and `joust assess`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use tracing::warn;

use super::cluster::SlurmArgs;
use super::shared_args::{EngineArgs, MachineArgs};
use super::{console, score, views};
use crate::assess::MEASURING_RULES;
use crate::model::ToolModel;
use crate::results::analysis::Analysis;
use crate::results::store::{Plan, PlannedTrial, Record, Shard, Store, TrialState, WriterRole};
use crate::round::slurm::SlurmExecutor;
use crate::round::{self, Execution, Executor, LocalExecutor, ModelAccess, Phases, PreparedRound, Round};
use crate::sandbox::cores::Lane;
use crate::sandbox::{Host, Limits};
use crate::util::exit::Exit;

/// Where the trials run.
#[derive(Args)]
struct ExecutorArgs {
    #[command(flatten)]
    machine: MachineArgs,
    /// Do only this part of the round, as in 2/5
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten, next_help_heading = "Slurm")]
    cluster: SlurmArgs,
}

impl ExecutorArgs {
    fn role(&self) -> WriterRole {
        self.shard.map_or(
            if self.cluster.slurm { WriterRole::SlurmSubmitter } else { WriterRole::Exclusive },
            WriterRole::Shard,
        )
    }

    fn open(&self, limits: &Limits) -> Result<(Host, Vec<Lane>)> {
        if self.cluster.slurm {
            Ok((self.machine.sandbox.open(limits.clone())?, Vec::new()))
        } else {
            self.machine.open(limits)
        }
    }

    fn trials<'a>(&self, store: &'a Store) -> Vec<PlannedTrial<'a>> {
        let all = store.plan.trials();
        if let Some(shard) = self.shard { shard.of(all) } else { all }
    }

    /// Finds a wrong key, name or address. A cluster's nodes may reach a service that this machine cannot.
    fn probe<'a>(&self, access: &ModelAccess, models: impl Iterator<Item = &'a ToolModel>) -> Result<()> {
        let distinct: BTreeMap<_, _> = models.map(|model| (model.use_of_service(), model)).collect();
        for model in distinct.into_values() {
            match access.probe(model) {
                Err(error) if self.cluster.slurm && Exit::of(&error) != Exit::BadInput => {
                    warn!(once = true, "{error:#}; each of Slurm's nodes will try for itself");
                }
                outcome => outcome?,
            }
        }
        Ok(())
    }

    /// Does the work. With `json` given, it then prints the leaderboard.
    fn execute(
        &self,
        round: PreparedRound,
        lanes: &[Lane],
        models: &ModelAccess,
        phases: Phases,
        json: Option<bool>,
    ) -> Result<()> {
        let store = round.store;
        if !store.transcript().exists() {
            store.rewrite_transcript()?;
        }
        if phases.assess.is_some() {
            warn_before_mixing_rules(store);
        }
        let executor: &dyn Executor = if self.cluster.slurm {
            &SlurmExecutor { round, options: self.cluster.options(), replayed: models.replayed_folder() }
        } else {
            &LocalExecutor { round, lanes, models }
        };
        let outcome = executor.execute(&self.trials(store), phases);
        let folder = store.root.display();
        if outcome.as_ref().is_err_and(|error| Exit::of(error) == Exit::BadInput) {
            return outcome.map(drop);
        }
        if matches!(outcome, Ok(Execution::Detached)) {
            console::note(&format!(
                "the jobs go on; see `joust status {folder}`, and run this without --detach to finish"
            ));
            return Ok(());
        }
        // Also when the work was cut short, the transcript and the leaderboard say how it stands.
        let written = match json {
            Some(json) => {
                let analysis = Analysis::of(&store.root)?;
                store.write_transcript(&analysis.pool.trials).and(score::print(&analysis, json, false))
            }
            None => store.rewrite_transcript(),
        };
        let unfinished = if let Execution::Ended { unfinished } = outcome? { unfinished } else { 0 };
        written?;
        ensure!(
            unfinished == 0,
            "{unfinished} trial(s) are unfinished; `joust status {folder}` says why, and `joust run` with the same --out does what is left"
        );
        if json.is_none() {
            console::note(&format!("the trials are generated; next: joust assess {folder}"));
        }
        Ok(())
    }
}

/// The leaderboard warns of it too, but only when the time has been spent.
fn warn_before_mixing_rules(store: &Store) {
    let versions: Vec<Option<u32>> =
        store.rows().iter().map(|(_, record)| record.as_ref().and_then(Record::measuring_rules)).collect();
    let others = versions.iter().flatten().filter(|&&version| version != MEASURING_RULES).count();
    if others > 0 && versions.contains(&None) {
        console::warn(&format!(
            "{others} trial(s) were measured under another version of the measuring rules than this joust's, which \
             is {MEASURING_RULES}; `joust redo {} --outdated` has older ones measured again",
            store.root.display()
        ));
    }
}

#[derive(Args)]
struct AssessingArgs {
    #[command(flatten)]
    engine: EngineArgs,
    /// Print the leaderboard as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct GenerateArgs {
    /// The round file
    round: PathBuf,
    /// The results folder
    #[arg(long, short, value_name = "DIR", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
    /// Check the files, print the number of trials and the hours, and stop
    #[arg(long)]
    dry_run: bool,
    /// If a tool, a subject or a setting has changed or gone, set its trials aside and go on
    #[arg(long)]
    update: bool,
    /// Answer the tools' requests from this earlier results folder. No service is called, and no key is needed
    #[arg(long, value_name = "DIR")]
    replay_models: Option<PathBuf>,
    #[command(flatten)]
    executor: ExecutorArgs,
}

impl GenerateArgs {
    pub fn execute(self) -> Result<()> {
        self.run(None)
    }

    fn run(self, assessing: Option<AssessingArgs>) -> Result<()> {
        let mut round = Round::read(&self.round)?;
        round.check_secrets(self.out.as_deref())?;
        let stored = self.out.as_deref().map(Store::inspect).transpose()?.flatten();
        stored.iter().for_each(|plan| round.go_on_from(plan));
        let models = ModelAccess::new(self.out.as_deref().unwrap_or(Path::new("")), self.replay_models.as_deref())?;
        models.check_replay(&round)?;
        let Some(out) = self.out.filter(|_| !self.dry_run) else {
            return console::result(&views::estimate(&round, self.executor.machine.lanes(&round.limits)?.len()));
        };
        let (host, lanes) = self.executor.open(&round.limits)?;
        // A round that only has suites left to assess needs no service, so a known model is probed later, if at all.
        let known: Vec<&ToolModel> = stored.iter().flat_map(Plan::models).collect();
        self.executor.probe(&models, round.models().filter(|model| !known.contains(model)))?;
        let (plan, subjects) = round::prepare_round(&host, &round)?;
        for subject in plan.subjects.iter().filter_map(|it| it.frozen()).filter(|it| !it.has_sources()) {
            console::warn(&format!("subject {} has no sources, so tools get an empty source folder", subject.id()));
        }
        let store = Store::create(&out, plan, self.executor.role(), self.update, |input| host.cache.path(input))?;
        let mut trials = self.executor.trials(&store);
        trials.retain(|trial| trial.tool.model.is_some() && store.state(trial) == TrialState::Waiting);
        self.executor.probe(&models, trials.iter().flat_map(|trial| &trial.tool.model))?;
        let phases = Phases::new(true, assessing.as_ref().map(|assessing| assessing.engine.engine()));
        self.executor.execute(
            PreparedRound { host: &host, store: &store, subjects: &subjects },
            &lanes,
            &models,
            phases,
            assessing.map(|assessing| assessing.json),
        )
    }
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    assessing: AssessingArgs,
    #[command(flatten)]
    generate: GenerateArgs,
}

impl RunArgs {
    pub fn execute(self) -> Result<()> {
        self.generate.run(Some(self.assessing))
    }
}

#[derive(Args)]
pub struct AssessArgs {
    /// The results folder
    #[arg(value_name = "DIR")]
    results: PathBuf,
    #[command(flatten)]
    assessing: AssessingArgs,
    #[command(flatten)]
    executor: ExecutorArgs,
}

impl AssessArgs {
    pub fn execute(self) -> Result<()> {
        let store = Store::write(&self.results, self.executor.role())?;
        let (host, lanes) = self.executor.open(&store.plan.limits)?;
        let subjects = round::prepare_stored(&host, &store, &self.executor.trials(&store))?;
        let phases = Phases::new(false, Some(self.assessing.engine.engine()));
        self.executor.execute(
            PreparedRound { host: &host, store: &store, subjects: &subjects },
            &lanes,
            &ModelAccess::new(&self.results, None)?,
            phases,
            Some(self.assessing.json),
        )
    }
}
