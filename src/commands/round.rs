//! `joust run`, `joust generate` and `joust assess`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::{EngineChoice, SandboxChoice, score};
use crate::analysis::Analysis;
use crate::assess::MEASURING_RULES;
use crate::console;
use crate::exit::Exit;
use crate::process::Limits;
use crate::process::cores::{self, Lane};
use crate::round::{self, Halves, Round, Work};
use crate::site::Site;
use crate::slurm::{Follower, Request};
use crate::store::{Record, Role, Shard, Store, Trial};
use crate::subject::Prepared;

#[derive(Args)]
pub struct Machine {
    /// How many trials run at once [default: as many as cores and memory allow]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    sandbox: SandboxChoice,
}

impl Machine {
    fn lanes(&self, limits: &Limits) -> Result<Vec<Lane>> {
        cores::lanes(limits, self.jobs.map(NonZeroUsize::get))
    }

    pub fn open(&self, limits: &Limits) -> Result<(Site, Vec<Lane>)> {
        let lanes = self.lanes(limits)?;
        Ok((self.sandbox.open(limits.clone())?, lanes))
    }
}

/// Where the trials run.
#[derive(Args)]
struct Place {
    #[command(flatten)]
    machine: Machine,
    /// Do only this part of the round, as in 2/5
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten, next_help_heading = "Slurm")]
    request: Request,
}

impl Place {
    fn role(&self) -> Role {
        self.shard.map_or(if self.request.slurm { Role::Follower } else { Role::Alone }, Role::Shard)
    }

    fn open(&self, limits: &Limits) -> Result<(Site, Vec<Lane>)> {
        if self.request.slurm {
            Ok((self.machine.sandbox.open(limits.clone())?, Vec::new()))
        } else {
            self.machine.open(limits)
        }
    }

    fn trials<'a>(&self, store: &'a Store) -> Vec<Trial<'a>> {
        self.shard.iter().fold(store.plan.trials(), |trials, shard| shard.of(trials))
    }

    /// Does the work, and with `json` given, prints the leaderboard.
    fn work(
        &self,
        (site, lanes): (&Site, &[Lane]),
        store: &Store,
        subjects: &[Prepared],
        halves: Halves,
        json: Option<bool>,
    ) -> Result<()> {
        if !store.transcript().exists() {
            store.conclude()?;
        }
        if halves.assess.is_some() {
            warn_before_mixing_rules(store);
        }
        let outcome = if self.request.slurm {
            Follower { site, store, subjects, request: &self.request, halves }.run()
        } else {
            Work { site, store, subjects, lanes }.run(&self.trials(store), halves).map(Some)
        };
        let folder = store.root.display();
        if outcome.as_ref().is_err_and(|error| Exit::of(error) == Exit::BadInput) {
            return outcome.map(drop);
        }
        if matches!(outcome, Ok(None)) {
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
            None => store.conclude(),
        };
        let unfinished = outcome?.unwrap_or(0);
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
struct Judging {
    #[command(flatten)]
    engine: EngineChoice,
    /// Print the leaderboard as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct Generate {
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
    place: Place,
}

impl Generate {
    pub fn execute(self) -> Result<()> {
        self.and(None)
    }

    fn and(self, judging: Option<Judging>) -> Result<()> {
        let round = Round::read(&self.round)?;
        round.check_secrets(self.out.as_deref())?;
        self.out.as_deref().map(Store::inspect).transpose()?;
        let Some(out) = self.out.filter(|_| !self.dry_run) else {
            return console::result(&estimate(&round, self.place.machine.lanes(&round.limits)?.len()));
        };
        let (site, lanes) = self.place.open(&round.limits)?;
        let (plan, subjects) = round::begin(&site, &round)?;
        for subject in subjects.iter().map(|it| &it.frozen).filter(|it| it.sources.is_none()) {
            console::warn(&format!("subject {} has no sources, so tools get an empty source folder", subject.id));
        }
        let store = Store::create(&out, plan, self.place.role(), self.update, |input| site.cache.path(input))?;
        let halves = Halves { generate: true, assess: judging.as_ref().map(|judging| judging.engine.engine()) };
        self.place.work((&site, &lanes), &store, &subjects, halves, judging.map(|judging| judging.json))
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
pub struct Run {
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    generate: Generate,
}

impl Run {
    pub fn execute(self) -> Result<()> {
        self.generate.and(Some(self.judging))
    }
}

#[derive(Args)]
pub struct Assess {
    /// The results folder
    #[arg(value_name = "DIR")]
    results: PathBuf,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    place: Place,
}

impl Assess {
    pub fn execute(self) -> Result<()> {
        let store = Store::write(&self.results, self.place.role())?;
        let (site, lanes) = self.place.open(&store.plan.limits)?;
        let subjects = round::resume(&site, &store, &self.place.trials(&store))?;
        let halves = Halves { generate: false, assess: Some(self.judging.engine.engine()) };
        self.place.work((&site, &lanes), &store, &subjects, halves, Some(self.judging.json))
    }
}
