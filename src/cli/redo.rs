//! `joust redo`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::NonEmptyStringValueParser;

use super::console;
use super::shared_args::SelectionArgs;
use crate::results::analysis::Selection;
use crate::results::store::{Store, WriterRole};
use crate::tasks::redo::{RedoOptions, redo};
use crate::util::exit::refuse;

#[derive(Args)]
pub struct RedoArgs {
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
    #[arg(long, conflicts_with = "SelectionArgs")]
    all: bool,
    #[command(flatten)]
    selection: SelectionArgs,
}

impl RedoArgs {
    pub fn execute(self) -> Result<()> {
        let selection = Selection::from(self.selection);
        if !self.all && !self.outdated && selection.to_string().is_empty() {
            refuse!("choose the trials with --tools, --subjects, --budgets and --runs, or pass --all");
        }
        let mut store = Store::write(&self.results, WriterRole::Exclusive)?;
        let options = RedoOptions {
            selection,
            reason: self.reason,
            assessment_only: self.assessment,
            outdated_only: self.outdated,
        };
        match redo(&mut store, options)? {
            0 => console::note("none of these trials was measured under older rules"),
            count => console::note(&format!(
                "{count} attempt(s) are kept under {}; next: the same `joust run` as before",
                store.attempts_folder().display()
            )),
        }
        Ok(())
    }
}
