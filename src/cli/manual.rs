//! `joust completions` and `joust man`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Cli, console};
use crate::util::files;

#[derive(Args)]
pub struct CompletionsArgs {
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
}

impl CompletionsArgs {
    pub fn execute(self) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "joust", &mut script);
        console::verbatim(&script)
    }
}

#[derive(Args)]
pub struct ManArgs {
    /// Write a page for each command into this folder, such as ~/.local/share/man/man1
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl ManArgs {
    pub fn execute(self) -> Result<()> {
        if let Some(folder) = self.out {
            let written =
                std::fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(Cli::command(), &folder));
            return written.with_context(|| files::cannot("write in", &folder));
        }
        let mut page = Vec::new();
        clap_mangen::Man::new(Cli::command()).render(&mut page)?;
        console::verbatim(&page)
    }
}
