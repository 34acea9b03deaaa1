//! `joust export`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::console;
use super::report::write_outputs;
use super::score::{self, ScoringArgs};
use super::shared_args::SandboxArgs;
use crate::results::export;
use crate::sandbox::Limits;
use crate::tasks::formats;

#[derive(Args)]
pub struct ExportArgs {
    /// The folder for trials.csv, means.csv and tools.csv, and for the XML and JSON files of chosen trials
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Write no XML or JSON files for the trials that --tools, --subjects, --budgets or --runs choose
    #[arg(long)]
    only_tables: bool,
    #[command(flatten)]
    sandbox: SandboxArgs,
    #[command(flatten)]
    scoring: ScoringArgs,
}

impl ExportArgs {
    pub fn execute(self) -> Result<()> {
        let analysis = self.scoring.analyse()?;
        score::warn(&analysis);
        let tables = export::tables(&analysis)?.map(|(name, text)| (self.out.join(name), text));
        write_outputs(&analysis, &tables)?;
        tables.iter().for_each(|(file, _)| console::note(&format!("wrote {}", file.display())));

        let folder = self.out.join("formats");
        if folder.exists() {
            console::warn(&format!(
                "{} has the files of an earlier export; those of other trials stay",
                folder.display()
            ));
        }
        let trials = formats::assessed_trials(&analysis.pool);
        if self.only_tables || trials.is_empty() {
            return Ok(());
        }
        if analysis.what_if.as_ref().is_none_or(|what_if| what_if.selection.is_empty()) {
            console::note("for JaCoCo's and PIT's formats too, choose trials, as with --runs 1 or --tools '*'");
            return Ok(());
        }
        formats::write_all(&self.sandbox.open(Limits::default())?, &trials, &folder)?;
        console::note(&format!("wrote {}", folder.display()));
        Ok(())
    }
}
