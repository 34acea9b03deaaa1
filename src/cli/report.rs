//! `joust report`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::console;
use super::score::{self, ScoringArgs};
use crate::results::analysis::{Analysis, TrialSource};
use crate::results::report::{Report, ReportFormat};
use crate::util::exit::{BadInput, refuse};
use crate::util::files;

#[derive(Args)]
pub struct ReportArgs {
    /// The file to write: the whole report as .html, its tables as .md or .tex, or the leaderboard as .csv
    #[arg(long, short, value_name = "FILE", required_unless_present = "export")]
    out: Vec<PathBuf>,
    /// A folder for every table as Markdown, CSV and LaTeX, and every plot as SVG
    #[arg(long, value_name = "DIR")]
    export: Option<PathBuf>,
    /// The report's title [default: the names of the sources, with the number of tools and subjects]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    scoring: ScoringArgs,
}

impl ReportArgs {
    pub fn execute(self) -> Result<()> {
        let format = |file: &PathBuf| {
            let problem = format!(
                "--out {}: end the name in .html, .md, .tex or .csv; --export DIR writes the plots",
                file.display()
            );
            ReportFormat::of(file).ok_or(BadInput(problem))
        };
        let formats = self.out.iter().map(format).collect::<Result<Vec<_>, _>>()?;
        let analysis = self.scoring.analyse()?;
        score::warn(&analysis);
        let report = Report::new(&analysis, self.title.as_deref())?;

        let mut outputs = Vec::new();
        for (file, format) in self.out.iter().zip(formats) {
            outputs.push((file.clone(), report.whole(format)?));
        }
        if let Some(folder) = &self.export {
            outputs.extend(report.parts()?.into_iter().map(|(name, text)| (folder.join(name), text)));
        }
        write_outputs(&analysis, &outputs)?;
        self.out.iter().chain(&self.export).for_each(|path| console::note(&format!("wrote {}", path.display())));
        Ok(())
    }
}

/// Writes files and their contents, unless one of them is a source of the analysis.
pub fn write_outputs(analysis: &Analysis, outputs: &[(PathBuf, String)]) -> Result<()> {
    outputs.iter().try_for_each(|(file, _)| spare_sources(analysis, file))?;
    for (file, text) in outputs {
        files::replace(file, text).map_err(|error| BadInput(format!("{error:#}; choose another place")))?;
    }
    Ok(())
}

fn spare_sources(analysis: &Analysis, output: &Path) -> Result<()> {
    let Ok(output) = output.canonicalize() else { return Ok(()) };
    let transcript = |source: &TrialSource| source.store().map_or(source.path().to_owned(), |store| store.transcript());
    if analysis.pool.sources.iter().any(|source| transcript(source).canonicalize().is_ok_and(|path| path == output)) {
        refuse!("{} holds the results, and would be overwritten; choose another name", output.display());
    }
    Ok(())
}
