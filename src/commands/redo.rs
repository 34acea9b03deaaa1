//! `joust redo`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::NonEmptyStringValueParser;

use crate::analysis::Selection;
use crate::console;
use crate::exit::refuse;
use crate::store::{Role, Store};

#[derive(Args)]
pub struct Redo {
    /// The results folder
    #[arg(value_name = "DIR")]
    results: PathBuf,
    /// Why. It is recorded, and shown in the report
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    reason: String,
    /// Keep the suites, and only assess them again
    #[arg(long)]
    assessment: bool,
    /// Every trial
    #[arg(long, conflicts_with = "Selection")]
    all: bool,
    #[command(flatten)]
    selection: Selection,
}

impl Redo {
    pub fn execute(self) -> Result<()> {
        if !self.all && self.selection.to_string().is_empty() {
            refuse!("choose the trials with --tools, --subjects, --budgets and --runs, or pass --all");
        }
        let mut store = Store::write(&self.results, Role::Alone)?;
        let trials = store.plan.trials();
        let chosen = self.selection.choose(&trials.iter().map(|trial| trial.row(None)).collect::<Vec<_>>())?;
        let stored = trials.iter().zip(chosen).filter(|(trial, chosen)| *chosen && store.folder(trial).exists());
        let paths: Vec<String> = stored.map(|(trial, _)| trial.path()).collect();
        if paths.is_empty() {
            refuse!("none of these trials has been generated; `joust run` does them");
        }
        if store.plan.only.is_some() && !self.assessment {
            refuse!("imported trials cannot be generated again; pass --assessment");
        }
        let count = paths.len();
        store.redo(paths, &self.reason, self.assessment)?;
        console::note(&format!(
            "{count} attempt(s) are kept under {}; next: the same `joust run` as before",
            self.results.join("attempts").display()
        ));
        Ok(())
    }
}
