//! `joust subjects git`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::shared_args::{BuildArgs, print_files};
use crate::cli::shared_args::{LimitsArgs, SandboxArgs, check_out_folder};
use crate::tasks::subjects::fix_commit::{FixOptions, write_subjects};

#[derive(Args)]
pub struct GitArgs {
    /// A clone, or the folder of a project in one. It is only read
    #[arg(value_name = "REPO")]
    repository: PathBuf,
    /// The commit that fixes the fault. Its parent is the buggy version
    #[arg(value_name = "FIX_COMMIT")]
    commit: String,
    /// The folder for the subject files, and for copies of all that they need
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    build: BuildArgs,
    #[command(flatten)]
    limits: LimitsArgs,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

impl GitArgs {
    pub fn execute(self) -> Result<()> {
        check_out_folder("--out", &self.out)?;
        let host = self.sandbox.open(self.limits.read()?)?;
        let options = FixOptions { repository: self.repository, commit: self.commit, build: self.build.into() };
        print_files(&write_subjects(&host, &options, &self.out)?)
    }
}
