//! `joust try-tests`, which a tool calls as `joust-test`.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::console;
use crate::tool::test_command;
use crate::util::exit::CheckFailed;
use crate::util::text::escape_lines;

#[derive(Args)]
pub struct TryTestsArgs {
    address: SocketAddr,
    token: String,
    home: PathBuf,
}

impl TryTestsArgs {
    pub fn execute(self) -> Result<()> {
        let summary = test_command::ask(self.address, &self.token, &self.home);
        let summary = summary.map_err(|error| CheckFailed(format!("{error:#}")))?;
        console::result(&escape_lines(&summary.text))?;
        ensure!(summary.has_passed, CheckFailed("the tests do not all pass".into()));
        Ok(())
    }
}
