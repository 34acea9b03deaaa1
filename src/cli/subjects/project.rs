//! `joust subjects project`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::shared_args::{BuildArgs, SampleArgs, print_files};
use crate::cli::shared_args::{LimitsArgs, SandboxArgs, check_out_folder, refuse_used_folder};
use crate::tasks::subjects::project::{ProjectOptions, write_subjects};
use crate::util::exit::refuse;

#[derive(Args)]
pub struct ProjectArgs {
    /// The folder of the project, or of one of its modules
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The folder for the subject files, and for copies of all that they need
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Take this class or module, in place of a sample. A full or simple name, in which `*` and `?` are wildcards. Repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',', conflicts_with_all = ["count", "seed", "min_complexity"])]
    class: Vec<String>,
    #[command(flatten)]
    sample: SampleArgs,
    #[command(flatten)]
    build: BuildArgs,
    #[command(flatten)]
    limits: LimitsArgs,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

impl ProjectArgs {
    pub fn execute(self) -> Result<()> {
        if !self.folder.is_dir() {
            refuse!("{} is not a folder; name the one that has the project's build file", self.folder.display());
        }
        check_out_folder("--out", &self.out)?;
        if self.class.is_empty() {
            refuse_used_folder(&self.out)?;
        }
        let host = self.sandbox.open(self.limits.read()?)?;
        let options = ProjectOptions {
            folder: self.folder,
            build: self.build.into(),
            classes: self.class,
            sample: self.sample.into(),
        };
        print_files(&write_subjects(&host, &options, &self.out)?)
    }
}
