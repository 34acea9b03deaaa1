//! `joust subjects pick`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::shared_args::SampleArgs;
use crate::cli::console;
use crate::cli::shared_args::{OriginArgs, SandboxArgs, refuse_used_folder};
use crate::language::{Origin, Workbench};
use crate::sandbox::Limits;
use crate::tasks::subjects::pick::pick;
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
    #[arg(long, value_name = "DIR", conflicts_with = "requirement")]
    sources: Option<PathBuf>,
    #[command(flatten)]
    needs: OriginArgs,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

impl PickArgs {
    pub fn execute(self) -> Result<()> {
        refuse_used_folder(&self.out)?;
        let (language, origin) = self.needs.origin(self.from)?;
        if let Some(missing) = self.sources.as_ref().filter(|path| !path.exists()) {
            refuse!("{} is not there; name a jar or folder that exists", missing.display());
        }
        let (host, origin) = (self.sandbox.open(Limits::default())?, Origin { sources: self.sources, ..origin });
        let print = |file: &Path| console::result(&file.display().to_string());
        pick(&Workbench::new(&host)?, language, &origin, &self.sample.into(), &self.out, print)
    }
}
