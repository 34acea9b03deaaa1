//! `joust redo`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::NonEmptyStringValueParser;

use crate::analysis::Selection;
use crate::assess::MEASURING_RULES;
use crate::console;
use crate::exit::refuse;
use crate::store::{Role, Store, Trial};

#[derive(Args)]
pub struct Redo {
    /// The results folder
    #[arg(value_name = "DIR")]
    results: PathBuf,
    /// Why. It is recorded, and shown in the report
    #[arg(long, value_parser = NonEmptyStringValueParser::new(), required_unless_present = "outdated")]
    reason: Option<String>,
    /// Keep the suites, and only assess them again
    #[arg(long)]
    assessment: bool,
    /// Only assess again, and only the trials that were measured under older rules than this joust's
    #[arg(long)]
    outdated: bool,
    /// Every trial
    #[arg(long, conflicts_with = "Selection")]
    all: bool,
    #[command(flatten)]
    selection: Selection,
}

impl Redo {
    pub fn execute(self) -> Result<()> {
        if !self.all && !self.outdated && self.selection.to_string().is_empty() {
            refuse!("choose the trials with --tools, --subjects, --budgets and --runs, or pass --all");
        }
        let mut store = Store::write(&self.results, Role::Alone)?;
        let trials = store.plan.trials();
        let chosen = self.selection.choose(&trials.iter().map(|trial| trial.row(None)).collect::<Vec<_>>())?;
        let stored = trials.iter().zip(chosen).filter(|(trial, chosen)| *chosen && store.folder(trial).exists());
        let is_outdated = |trial: &Trial| {
            let version = store.record(trial).ok().flatten().and_then(|record| record.measuring_rules());
            version.is_some_and(|version| version < MEASURING_RULES)
        };
        let wanted = stored.map(|(trial, _)| trial).filter(|trial| !self.outdated || is_outdated(trial));
        let paths: Vec<String> = wanted.map(Trial::path).collect();
        if paths.is_empty() && self.outdated {
            console::note("none of these trials was measured under older rules");
            return Ok(());
        }
        let assessment_only = self.assessment || self.outdated;
        if paths.is_empty() {
            refuse!("none of these trials has been generated; `joust run` does them");
        }
        if store.plan.only.is_some() && !assessment_only {
            refuse!("imported trials cannot be generated again; pass --assessment");
        }
        let count = paths.len();
        let reason = self.reason.unwrap_or(format!("version {MEASURING_RULES} of the measuring rules corrects theirs"));
        store.redo(paths, &reason, assessment_only)?;
        console::note(&format!(
            "{count} attempt(s) are kept under {}; next: the same `joust run` as before",
            self.results.join("attempts").display()
        ));
        Ok(())
    }
}
