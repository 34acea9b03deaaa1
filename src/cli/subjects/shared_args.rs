//! Groups of arguments that several `joust subjects` commands take.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use subjects::JdkChoice;

use crate::cli::console;
use crate::java::project::BuildOptions;
use crate::tasks::subjects::sample::SampleOptions;
use crate::util::exit::refuse;

#[derive(Args)]
pub struct SampleArgs {
    /// How many classes to pick
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10)]
    count: usize,
    /// Chooses the sample
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The cyclomatic complexity that some method of a class must reach
    #[arg(long, value_name = "N", default_value_t = 5)]
    min_complexity: u32,
    /// Keep only the classes that the baseline can test, as `joust subjects check` tries it
    #[arg(long)]
    testable: bool,
}

impl From<SampleArgs> for SampleOptions {
    fn from(SampleArgs { count, seed, min_complexity, testable }: SampleArgs) -> Self {
        Self { count, seed, min_complexity, testable }
    }
}

/// A sample needs a folder of its own.
pub fn refuse_used_folder(out: &Path) -> Result<()> {
    if out.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        refuse!("{} holds files already; give --out a new folder, so that two samples do not mix", out.display());
    }
    Ok(())
}

#[derive(Args)]
pub struct BuildArgs {
    /// The JDK for the build and the subjects, by release or folder [default: one that suits the project]
    #[arg(long)]
    jdk: Option<JdkChoice>,
    /// mvn, gradle, or the path of either [default: the project's wrapper, or else the one on PATH]
    #[arg(long, value_name = "PROGRAM")]
    build_tool: Option<PathBuf>,
    /// Neither build nor keep the project's own tests
    #[arg(long)]
    no_tests: bool,
    /// More arguments for the build tool
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<String>,
}

impl From<BuildArgs> for BuildOptions {
    fn from(BuildArgs { jdk, build_tool, no_tests, arguments }: BuildArgs) -> Self {
        Self { program: build_tool, jdk, without_tests: no_tests, arguments }
    }
}

/// Refuses before the build what would fail after it.
pub fn check_out_folder(out: &Path) -> Result<()> {
    if let Some(file) = out.ancestors().find(|path| path.exists()).filter(|path| !path.is_dir()) {
        refuse!("--out: {} is not a folder; name a folder, or a new one", file.display());
    }
    Ok(())
}

pub fn print_files(files: &[PathBuf]) -> Result<()> {
    files.iter().try_for_each(|file| console::result(&file.display().to_string()))
}
