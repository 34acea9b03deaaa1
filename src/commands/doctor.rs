//! `joust doctor`.

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::LimitsChoice;
use crate::exit::Finding;
use crate::views::checklist;
use crate::{console, doctor};

#[derive(Args)]
pub struct Doctor {
    #[command(flatten)]
    limits: LimitsChoice,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Doctor {
    pub fn execute(self) -> Result<()> {
        let checks = doctor::examine(&self.limits.read()?);
        let failures = checklist::failures(&checks);
        if self.json {
            console::json(&json!({"passed": failures == 0, "checks": checks}))?;
        } else {
            console::result(&checklist::text(&checks))?;
        }
        if failures == 0 { Ok(()) } else { Err(Finding(format!("{failures} check(s) failed")).into()) }
    }
}
