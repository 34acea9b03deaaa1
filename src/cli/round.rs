//! `joust run`, `joust generate` and `joust assess`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::cluster::SlurmArgs;
use super::shared_args::{EngineArgs, MachineArgs};
use super::{console, score};
use crate::assess::MEASURING_RULES;
use crate::results::analysis::Analysis;
use crate::results::store::{PlannedTrial, Record, Shard, Store, WriterRole};
use crate::round::slurm::SlurmExecutor;
use crate::round::{self, Execution, Executor, LocalExecutor, Phases, PreparedRound, Round};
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

    /// Does the work. With `json` given, it then prints the leaderboard.
    fn execute(&self, round: PreparedRound, lanes: &[Lane], phases: Phases, json: Option<bool>) -> Result<()> {
        let store = round.store;
        if !store.transcript().exists() {
            store.rewrite_transcript()?;
        }
        if phases.assess.is_some() {
            warn_before_mixing_rules(store);
        }
        let executor: &dyn Executor = if self.cluster.slurm {
            &SlurmExecutor { round, options: self.cluster.options() }
        } else {
            &LocalExecutor { round, lanes }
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
    #[command(flatten)]
    executor: ExecutorArgs,
}

impl GenerateArgs {
    pub fn execute(self) -> Result<()> {
        self.run(None)
    }

    fn run(self, assessing: Option<AssessingArgs>) -> Result<()> {
        let round = Round::read(&self.round)?;
        round.check_secrets(self.out.as_deref())?;
        self.out.as_deref().map(Store::inspect).transpose()?;
        let Some(out) = self.out.filter(|_| !self.dry_run) else {
            return console::result(&estimate(&round, self.executor.machine.lanes(&round.limits)?.len()));
        };
        let (host, lanes) = self.executor.open(&round.limits)?;
        let (plan, subjects) = round::prepare_round(&host, &round)?;
        for subject in subjects.iter().map(|it| &it.frozen).filter(|it| it.sources.is_none()) {
            console::warn(&format!("subject {} has no sources, so tools get an empty source folder", subject.id));
        }
        let store = Store::create(&out, plan, self.executor.role(), self.update, |input| host.cache.path(input))?;
        let phases = Phases::new(true, assessing.as_ref().map(|assessing| assessing.engine.engine()));
        self.executor.execute(
            PreparedRound { host: &host, store: &store, subjects: &subjects },
            &lanes,
            phases,
            assessing.map(|assessing| assessing.json),
        )
    }
}

/// The least and the most that a suite takes in the benchmark of `docs/speed.md`.
const ASSESSMENT_SECONDS: [u64; 2] = [2, 27];

fn estimate(round: &Round, lanes: usize) -> String {
    let (tools, subjects, budgets, trials) =
        (round.tools.len(), round.subjects.len(), round.budgets.len(), round.trial_count());
    let hours = (trials / budgets as u64 * round.budgets.iter().sum::<u64>()) as f64 / 3600.0;
    let here = hours / (lanes as u64).min(trials) as f64;
    let [least, most] = ASSESSMENT_SECONDS.map(|seconds| (trials * seconds) as f64 / 3600.0);
    format!(
        "{trials} trials: {tools} tool(s) x {subjects} subject(s) x {budgets} budget(s) x {} run(s)\n\
         {hours:.2} hours of budget: {here:.2} hours here, with {lanes} at once, or twice that if every tool overruns\n\
         {least:.2} to {most:.2} hours of assessment on one core, at the {} to {} s that real suites take\n\
         The tools' preparation comes on top.",
        round.runs, ASSESSMENT_SECONDS[0], ASSESSMENT_SECONDS[1]
    )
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
            phases,
            Some(self.assessing.json),
        )
    }
}
