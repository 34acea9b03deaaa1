//! `joust subjects defects4j`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::shared_args::print_files;
use crate::cli::shared_args::MachineArgs;
use crate::language::{BugRange, Defects4jInstallation};
use crate::sandbox::Limits;
use crate::tasks::subjects::defects4j::BugImport;
use crate::tasks::subjects::issue_texts::IssueTexts;
use crate::util::units::Bytes;

/// What one of Defects4J's builds may need.
const MEMORY: Bytes = Bytes(2 << 30);

#[derive(Args)]
pub struct Defects4jArgs {
    /// As in Lang-45 or Lang-1..10, or Lang for all its bugs
    #[arg(value_name = "BUG", required = true)]
    bugs: Vec<BugRange>,
    /// The folder for the subject files and the projects' files. Bugs that it has already are not built again
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// The installation [default: that of the defects4j on PATH]
    #[arg(long, value_name = "DIR", env = "D4J_HOME")]
    home: Option<PathBuf>,
    /// A folder with the bugs' reports, as Lang-45.txt, Lang-45.md or LIBRO's Lang-45.json
    #[arg(long, value_name = "DIR")]
    issues: Option<PathBuf>,
    #[command(flatten)]
    machine: MachineArgs,
}

impl Defects4jArgs {
    pub fn execute(self) -> Result<()> {
        let defects4j = Defects4jInstallation::find(self.home.as_deref())?;
        let issues = self.issues.as_deref().map(IssueTexts::open).transpose()?;
        let (host, lanes) = self.machine.open(&Limits { memory: MEMORY, ..Limits::default() })?;
        let bugs = defects4j.bugs(&self.bugs)?;
        let import = BugImport { host: &host, defects4j: &defects4j, issues: issues.as_ref() };
        let imported = import.run(&bugs, &lanes, &self.out)?;
        imported.iter().flatten().try_for_each(|files| print_files(files))?;
        let failed: Vec<String> =
            bugs.iter().zip(&imported).filter(|(_, it)| it.is_none()).map(|(bug, _)| bug.name()).collect();
        ensure!(
            failed.is_empty(),
            "{} of {} bug(s) have no subject file: {}. The same command tries only those again",
            failed.len(),
            bugs.len(),
            failed.join(" ")
        );
        Ok(())
    }
}
