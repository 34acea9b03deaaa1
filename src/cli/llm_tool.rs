//! `joust llm-tool`, which `tools/llm.sh` calls for each class.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::tool::llm;
use crate::util::units::Seconds;

#[derive(Args)]
pub struct LlmToolArgs {
    class: String,
    budget: Seconds,
    out: PathBuf,
    #[arg(last = true)]
    checker: Vec<String>,
}

impl LlmToolArgs {
    pub fn execute(self) -> Result<()> {
        llm::generate(&self.class, self.budget.duration(), &self.out, &self.checker, |line| eprintln!("{line}"))
    }
}
