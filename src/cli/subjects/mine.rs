//! `joust subjects mine`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use subjects::Date;

use super::shared_args::{BuildArgs, print_files};
use crate::cli::console;
use crate::cli::shared_args::{LimitsArgs, SandboxArgs, check_out_folder};
use crate::language::BuildOptions;
use crate::tasks::subjects::mine::{MiningOptions, MiningResult, mine};
use crate::util::exit::refuse;

#[derive(Args)]
pub struct MineArgs {
    /// A clone, or the folder of a project in one. It is only read
    #[arg(value_name = "REPO")]
    repository: PathBuf,
    /// The folder for the subject files. Commits that it knows already are not built again
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Only commits that their authors made on this day or later, as in 2026-03-04
    #[arg(long, value_name = "DAY")]
    since: Option<Date>,
    /// The most lines of code that a commit may add and remove together. Tests do not count
    #[arg(long, value_name = "N", default_value_t = 60)]
    max_lines: u64,
    /// Stop at so many faults. The newest come first
    #[arg(long, short = 'n', value_name = "N")]
    count: Option<usize>,
    #[command(flatten)]
    build: BuildArgs,
    #[command(flatten)]
    limits: LimitsArgs,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

impl MineArgs {
    pub fn execute(self) -> Result<()> {
        let Self { repository, out, since, max_lines, count, build, limits, sandbox } = self;
        check_out_folder("--out", &out)?;
        let build = BuildOptions::from(build);
        if build.without_tests {
            refuse!("a commit's tests decide whether it fixes a fault; leave --no-tests out");
        }
        let options = MiningOptions { repository, since, max_lines, count, build };
        let MiningResult { faults, left_out } = mine(&sandbox.open(limits.read()?)?, &options, &out)?;
        faults.iter().try_for_each(|files| print_files(files))?;
        let commits = faults.len() + left_out.values().sum::<usize>();
        console::note(&format!("{} of {commits} commit(s) fix a fault that their tests reveal", faults.len()));
        left_out.iter().for_each(|(reason, count)| console::note(&format!("{count:7} {reason}")));
        Ok(())
    }
}
