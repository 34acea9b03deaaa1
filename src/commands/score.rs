//! `joust score`.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use scoring::{Leaderboard, Missing, Rules, Trial};
use serde::Serialize;

use crate::exit::{BadInput, refuse};
use crate::store::Store;
use crate::{console, round, views};

#[derive(Args)]
pub struct Score {
    /// Results folders or JUGE transcripts
    #[arg(value_name = "DIR|FILE", required = true)]
    sources: Vec<PathBuf>,
    /// sbst2016, sbst2017 or a YAML file [default: the round's own, or sbst2016 for a transcript]
    #[arg(long, value_name = "RULES")]
    rules: Option<String>,
    /// What a lost trial counts as
    #[arg(long, value_enum, default_value = "zero", ignore_case = true)]
    missing: MissingChoice,
    /// Print JSON, unrounded
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum MissingChoice {
    /// A score of 0
    Zero,
    /// Nothing: it is left out of its mean
    Drop,
}

impl Score {
    pub fn execute(self) -> Result<()> {
        let rules = self.rules.map(|name| round::find_rules(&name, Path::new(""))).transpose()?;
        let mut pool = Pool::default();
        for source in &self.sources {
            if source.is_dir() { pool.add_store(&Store::read(source)?)? } else { pool.add_transcript(source)? }
        }
        let missing = match self.missing {
            MissingChoice::Zero => Missing::Zero,
            MissingChoice::Drop => Missing::Drop,
        };
        pool.board(rules, missing)?.print(self.json)
    }
}

/// Trials from any number of sources.
#[derive(Default)]
struct Pool {
    trials: Vec<Trial>,
    rules: Vec<Rules>,
    unfinished: usize,
    unsandboxed: usize,
}

impl Pool {
    fn add_store(&mut self, store: &Store) -> Result<()> {
        for (trial, record) in store.rows()? {
            self.unfinished += usize::from(trial.measures.is_none());
            self.unsandboxed += usize::from(record.is_some_and(|record| !record.was_sandboxed()));
            self.trials.push(trial);
        }
        self.rules.push(store.plan.rules.clone());
        Ok(())
    }

    fn add_transcript(&mut self, file: &Path) -> Result<()> {
        let bytes = fs::read(file)
            .map_err(|cause| BadInput(format!("{}: {cause}; name a results folder or a transcript", file.display())))?;
        self.trials.extend(
            scoring::transcript::read(&bytes).map_err(|error| BadInput(format!("{}: {error}", file.display())))?,
        );
        Ok(())
    }

    fn board(mut self, rules: Option<Rules>, missing: Missing) -> Result<Board> {
        self.rules.dedup();
        if rules.is_none() && self.rules.len() > 1 {
            refuse!("these rounds have different rules; choose one set with --rules");
        }
        let rules = rules.or(self.rules.pop()).unwrap_or_default();
        let mut leaderboard = scoring::leaderboard(&self.trials, &rules, missing);
        let mut seen = HashSet::new();
        let repeats: Vec<&Trial> =
            self.trials.iter().filter(|t| !seen.insert((&t.tool, &t.subject, t.budget, t.run))).collect();
        if let Some(Trial { tool, subject, budget, run, .. }) = repeats.first() {
            leaderboard.warnings.push(format!(
                "{} row(s) repeat a trial, such as {tool} on {subject} at {budget} s, run {run}; each counts as a further run",
                repeats.len()
            ));
        }
        Ok(Board {
            leaderboard,
            complete: self.unfinished == 0,
            unfinished_trials: self.unfinished,
            unsandboxed_trials: self.unsandboxed,
        })
    }
}

/// A leaderboard, with what the results folders say of its worth.
#[derive(Serialize)]
pub struct Board {
    #[serde(flatten)]
    leaderboard: Leaderboard,
    complete: bool,
    pub unfinished_trials: usize,
    unsandboxed_trials: usize,
}

impl Board {
    pub fn of(store: &Store) -> Result<Self> {
        let mut pool = Pool::default();
        pool.add_store(store)?;
        pool.board(None, Missing::Zero)
    }

    pub fn print(&self, json: bool) -> Result<()> {
        self.leaderboard.warnings.iter().for_each(|warning| console::warn(&console::inline(warning)));
        if json {
            return console::json(self);
        }
        let mut notice = String::new();
        if !self.complete {
            notice += &format!("INCOMPLETE: {} trial(s) are unfinished.\n", self.unfinished_trials);
        }
        if self.unsandboxed_trials > 0 {
            notice += &format!("NO SANDBOX: {} trial(s) ran without one.\n", self.unsandboxed_trials);
        }
        console::result(&views::leaderboard(&self.leaderboard, &notice))
    }
}
