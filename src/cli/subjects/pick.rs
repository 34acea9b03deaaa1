//! `joust subjects pick`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use subjects::SubjectLanguage;

use super::shared_args::SampleArgs;
use crate::cli::console;
use crate::cli::shared_args::{RuntimeArgs, SandboxArgs, refuse_used_folder, requirements};
use crate::sandbox::Limits;
use crate::tasks::subjects::pick::{PickOptions, pick};
use crate::tasks::subjects::pick_modules::{ModulePickOptions, pick_modules};
use crate::util::exit::refuse;

#[derive(Args)]
pub struct PickArgs {
    /// Maven coordinates, a built Maven project, a folder of classes or a jar. For Python, a package as in
    /// humanize==4.16.0, or a folder of sources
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
    /// java or python [default: python for NAME==VERSION, or with an option for Python, and otherwise java]
    #[arg(long)]
    language: Option<SubjectLanguage>,
    /// What the modules need, as pip takes it, or a requirements.txt. Repeatable
    #[arg(long, value_name = "REQUIREMENT", conflicts_with_all = ["classpath", "sources"])]
    requirement: Vec<String>,
    #[command(flatten)]
    runtime: RuntimeArgs,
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
        let Self { from, sources, classpath, language, requirement, runtime, sample, out, .. } = self;
        let (runtime, sample) = (runtime.choice(), sample.into());
        let print = |file: &Path| console::result(&file.display().to_string());
        let seems_python = from.contains("==") || runtime.python.is_some() || !requirement.is_empty();
        if language.map_or(seems_python, |language| language == SubjectLanguage::Python) {
            let requirements = requirements("--requirement", &requirement)?;
            return pick_modules(&host, &ModulePickOptions { from, requirements, runtime, sample }, &out, print);
        }
        pick(&host, &PickOptions { from, sources, classpath, jdk: runtime.jdk, sample }, &out, print)
    }
}
