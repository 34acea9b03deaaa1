//! `joust publish`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::console;
use super::shared_args::MachineArgs;
use crate::results::analysis::Analysis;
use crate::results::store::Store;
use crate::tasks::publish::{self, PublishOptions};
use crate::tasks::verify;
use crate::util::exit::{CheckFailed, refuse};
use crate::util::text::escape_line;
use crate::util::{files, interrupt};

#[derive(Args)]
pub struct PublishArgs {
    /// The results folder
    #[arg(value_name = "DIR")]
    results: PathBuf,
    /// A new folder for the package
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Keep the tools' logs
    #[arg(long)]
    with_logs: bool,
    /// Keep the prompts, and the conversations with models
    #[arg(long)]
    with_prompts: bool,
    #[command(flatten)]
    machine: MachineArgs,
}

impl PublishArgs {
    pub fn execute(self) -> Result<()> {
        let (store, out) = (Store::read(&self.results)?, files::real(&self.out));
        self.check(&store)?;
        let (host, lanes) = self.machine.open(&store.plan.limits)?;
        // The package appears whole or not at all. Its report names its folder.
        let (above, name) = (out.parent().unwrap_or(&out), out.file_name().unwrap_or_default());
        let beside =
            fs::create_dir_all(above).and_then(|()| tempfile::Builder::new().prefix(".joust-").tempdir_in(above));
        let beside = beside.with_context(|| files::cannot("write in", above))?;
        interrupt::remove_on_interrupt(beside.path());
        let draft = beside.path().join(name);
        let options = PublishOptions { with_logs: self.with_logs, with_prompts: self.with_prompts };
        let publication = publish::publish(&host, &lanes, &store, (&draft, &name.to_string_lossy()), options)?;
        fs::rename(&draft, &out).with_context(|| files::cannot("create", &out))?;

        let size = files::size(&out)? as f64 / 1e6;
        let mut lines =
            vec![format!("Wrote {} ({size:.1} MB). It leaves out:", escape_line(&self.out.display().to_string()))];
        lines.extend(publication.left_out.iter().map(|line| format!("  {}", escape_line(line))));
        if !publication.kept.is_empty() {
            lines.push("The tests need these files of the tools, so check that you may publish them:".into());
            lines.extend(publish::kept(&publication).iter().map(|line| format!("  {line}")));
        }
        console::result(&lines.join("\n"))
    }

    /// A package gets new checksums, so it must not be made from files that fail their old ones.
    fn check(&self, store: &Store) -> Result<()> {
        let (results, out) = (self.results.display(), self.out.display());
        if self.out.exists() && !self.out.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
            refuse!("{out} is there already; give --out a new or empty folder");
        }
        if files::real(&self.out).starts_with(files::real(&self.results)) {
            refuse!("{out} is within {results}; give --out a folder beside it");
        }
        if store.publication.is_some() {
            refuse!("{results} is a package already; name the results folder that it was made from");
        }
        let unfinished = Analysis::of(&self.results)?.unfinished_trials;
        if unfinished > 0 {
            refuse!(
                "{results} has {unfinished} unfinished trial(s); finish them first, as `joust status {results}` says"
            );
        }
        match verify::check_files(store).first() {
            Some(first) => {
                let problem = escape_line(&format!("{} {}", first.place, first.problem));
                Err(CheckFailed(format!("{results} is not intact: {problem}; `joust verify` lists what to restore"))
                    .into())
            }
            None => Ok(()),
        }
    }
}
