//! `joust subjects check`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use subjects::sets;

use crate::cli::shared_args::{LimitsArgs, MachineArgs, RuntimeArgs};
use crate::cli::{console, views};
use crate::language::SubjectFinder;
use crate::tasks::subjects::check::check_all;
use crate::util::exit::CheckFailed;

#[derive(Args)]
pub struct SubjectCheckArgs {
    /// Sets, bundled ids, subject files, folders of them or JUGE lists. `#PATTERN` after one chooses by id
    #[arg(value_name = "SUBJECTS", default_value = sets::CATALOGUE)]
    names: Vec<String>,
    #[command(flatten)]
    runtime: RuntimeArgs,
    /// Where the /var/benchmarks of a JUGE list really is
    #[arg(long, value_name = "DIR")]
    benchmarks: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: LimitsArgs,
    #[command(flatten)]
    machine: MachineArgs,
}

impl SubjectCheckArgs {
    pub fn execute(self) -> Result<()> {
        let finder = SubjectFinder { benchmarks: self.benchmarks, ..SubjectFinder::default() };
        let subjects = finder.all_of(&self.names)?;
        let (host, lanes) = self.machine.open(&self.limits.read()?)?;
        let checked = check_all(&host, &lanes, &subjects, &self.runtime.choice())?;
        if self.json {
            console::json(&checked)?;
        } else {
            console::result(&views::checked_subjects(&checked))?;
        }
        match checked.iter().filter(|subject| !subject.passed).count() {
            0 => Ok(()),
            failed => Err(CheckFailed(format!("{failed} of {} subject(s) failed", checked.len())).into()),
        }
    }
}
