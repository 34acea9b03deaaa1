//! `joust subjects pick`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use subjects::JdkChoice;

use super::shared_args::SampleArgs;
use crate::cli::console;
use crate::cli::shared_args::{SandboxArgs, refuse_used_folder};
use crate::sandbox::Limits;
use crate::tasks::subjects::pick::{PickOptions, pick};
use crate::util::exit::refuse;

#[derive(Args)]
pub struct PickArgs {
    /// Maven coordinates, a built Maven project, a folder of classes or a jar
    #[arg(value_name = "FROM")]
    from: String,
    /// The folder for the subject files
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    sample: SampleArgs,
    /// The root of the sources of built classes
    #[arg(long, value_name = "DIR")]
    sources: Option<PathBuf>,
    /// Jars and folders that the classes need, separated by colons
    #[arg(long, value_name = "PATHS", value_delimiter = ':')]
    classpath: Vec<PathBuf>,
    /// The JDK on which each pick must load, by release or folder
    #[arg(long)]
    jdk: Option<JdkChoice>,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

impl PickArgs {
    pub fn execute(self) -> Result<()> {
        refuse_used_folder(&self.out)?;
        if let Some(missing) = self.classpath.iter().chain(&self.sources).find(|path| !path.exists()) {
            refuse!("{} is not there; name a jar or folder that exists", missing.display());
        }
        let host = self.sandbox.open(Limits::default())?;
        let Self { from, sources, classpath, jdk, sample, .. } = self;
        let options = PickOptions { from, sources, classpath, jdk, sample: sample.into() };
        pick(&host, &options, &self.out, |file| console::result(&file.display().to_string()))
    }
}
