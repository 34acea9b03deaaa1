//! `joust sweep` and `joust combine`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use scoring::statistics::Settings;
use serde::Serialize;

use super::console;
use super::shared_args::SelectionArgs;
use crate::results::analysis::{CombinedResults, Selection, SweepResults, TrialPool};
use crate::results::tables::{Table, combined, sweeps};
use crate::util::exit::refuse;
use crate::util::text;

#[derive(Args)]
struct StudyArgs {
    /// Results folders
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// Print JSON, unrounded
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    selection: SelectionArgs,
}

impl StudyArgs {
    fn pool(&self) -> Result<TrialPool> {
        if let Some(file) = self.folders.iter().find(|path| path.is_file()) {
            refuse!("{} is a file, and a transcript holds too little for this; name a results folder", file.display());
        }
        let mut pool = TrialPool::read(&self.folders, &[])?;
        pool.retain(&Selection::from(self.selection.clone()).choose(&pool.trials)?);
        let mut seen = HashSet::new();
        if let Some(twice) = pool.trials.iter().find(|it| !seen.insert((&it.tool, &it.subject, it.budget, it.run))) {
            refuse!("{twice} is in two of these folders; name each round once");
        }
        Ok(pool)
    }

    fn print(&self, data: &impl Serialize, warnings: &[String], tables: &[Table]) -> Result<()> {
        warnings.iter().for_each(|warning| console::warn(&text::escape_line(warning)));
        if self.json {
            return console::json(data);
        }
        let shown = tables.iter().filter(|table| !table.rows.is_empty());
        console::result(&shown.map(|it| format!("{}\n\n{}", it.note, it.plain())).collect::<Vec<_>>().join("\n\n"))
    }
}

#[derive(Args)]
pub struct SweepArgs {
    #[command(flatten)]
    study: StudyArgs,
    /// The level of significance
    #[arg(long, default_value_t = Settings::default().alpha, value_parser = super::score::level)]
    alpha: f64,
}

impl SweepArgs {
    pub fn execute(self) -> Result<()> {
        let pool = self.study.pool()?;
        let mut found = SweepResults::of(&pool, self.alpha);
        if found.sweeps.is_empty() {
            let usual = "no tool here has a `sweep`; add one to the round file, and run it";
            refuse!("{}", found.warnings.first().map_or(usual, String::as_str));
        }
        if pool.unfinished() > 0 {
            found.warnings.push(format!("{} trial(s) are unfinished, and count in no mean", pool.unfinished()));
        }
        found.warnings.extend(pool.warnings());
        self.study.print(&found, &found.warnings, &sweeps::tables(&found.sweeps))
    }
}

#[derive(Args)]
pub struct CombineArgs {
    #[command(flatten)]
    study: StudyArgs,
}

impl CombineArgs {
    pub fn execute(self) -> Result<()> {
        let pool = self.study.pool()?;
        let mut found = CombinedResults::of(&pool)?;
        if found.subjects.is_empty() {
            let usual = "none of these trials is assessed; run `joust assess` first";
            refuse!("{}", found.warnings.first().map_or(usual, String::as_str));
        }
        found.warnings.extend(pool.warnings());
        let tables = [combined::together(&found.subjects), combined::gaps(&found.subjects)];
        self.study.print(&found, &found.warnings, &tables)
    }
}
