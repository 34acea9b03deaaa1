//! Groups of arguments that several `joust subjects` commands take.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use subjects::{JdkChoice, PythonChoice, Requirement};

use crate::cli::console;
use crate::language::BuildOptions;
use crate::tasks::subjects::sample::SampleOptions;

#[derive(Args)]
pub struct SampleArgs {
    /// How many to pick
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

#[derive(Args)]
pub struct BuildArgs {
    /// The JDK for the build and the subjects, by release or folder [default: one that suits the project]
    #[arg(long)]
    jdk: Option<JdkChoice>,
    /// mvn, gradle, or the path of either [default: the project's wrapper, or else the one on PATH]
    #[arg(long, value_name = "PROGRAM")]
    build_tool: Option<PathBuf>,
    /// The Python for the build and the subjects, by release or path [default: python3]
    #[arg(long, conflicts_with_all = ["jdk", "build_tool"])]
    python: Option<PythonChoice>,
    /// What a Python project or its tests need, beside what it declares. Repeatable
    #[arg(long, value_name = "REQUIREMENT", conflicts_with_all = ["jdk", "build_tool"])]
    requirement: Vec<Requirement>,
    /// Neither build nor keep the project's own tests
    #[arg(long)]
    no_tests: bool,
    /// More arguments for the build tool, or for pip
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<String>,
}

impl From<BuildArgs> for BuildOptions {
    fn from(BuildArgs { jdk, build_tool, python, requirement, no_tests, arguments }: BuildArgs) -> Self {
        Self { program: build_tool, jdk, python, requirements: requirement, without_tests: no_tests, arguments }
    }
}

pub fn print_files(files: &[PathBuf]) -> Result<()> {
    files.iter().try_for_each(|file| console::result(&file.display().to_string()))
}
