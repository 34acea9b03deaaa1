//! `joust doctor`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::shared_args::LimitsArgs;
use super::{console, views};
use crate::language::{self, RuntimeChoice};
use crate::round::Round;
use crate::tasks::doctor;
use crate::util::checklist::failures;
use crate::util::exit::CheckFailed;

#[derive(Args)]
pub struct DoctorArgs {
    /// A round file. Its limits apply, and its models and libraries are tried too
    #[arg(conflicts_with = "limits")]
    round: Option<PathBuf>,
    /// What to examine the machine for: java or python
    #[arg(long, default_value_t = language::USUAL, conflicts_with = "round")]
    language: subjects::SubjectLanguage,
    #[command(flatten)]
    limits: LimitsArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl DoctorArgs {
    pub fn execute(self) -> Result<()> {
        let checks = match &self.round {
            Some(file) => doctor::examine_for(&Round::read(file)?),
            None => doctor::examine(&self.limits.read()?, language::of(self.language), &RuntimeChoice::default()),
        };
        let failures = failures(&checks);
        if self.json {
            console::json(&json!({"passed": failures == 0, "checks": checks}))?;
        } else {
            console::result(&views::checklist(&checks))?;
        }
        if failures == 0 { Ok(()) } else { Err(CheckFailed(format!("{failures} check(s) failed")).into()) }
    }
}
