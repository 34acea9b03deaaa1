//! The machine that joust works on: its cache, and its way of making sandboxes.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::bubblewrap::{self, Bubblewrap};
use super::isolation::Isolation;
use super::limits::Limits;
use super::own_program;
use super::protocol::{EndCause, StreamWiring};
use super::spec::SandboxSpec;
use crate::cache::Cache;
use crate::util::exit::Problem;

pub struct Host {
    pub cache: Cache,
    limits: Limits,
    /// `None` with `--no-sandbox`.
    bubblewrap: Option<Bubblewrap>,
}

impl Host {
    /// With the user's own cache.
    pub fn open(isolation: Isolation, limits: Limits) -> Result<Self> {
        Self::with_cache(Cache::open()?, isolation, limits)
    }

    /// Fails, with the remedy, if sandboxes are asked for and do not work here.
    pub fn with_cache(cache: Cache, isolation: Isolation, limits: Limits) -> Result<Self> {
        let bubblewrap = match isolation {
            Isolation::Bubblewrap => Some(Self::working_bubblewrap(&cache, &limits)?),
            Isolation::None => None,
        };
        Ok(Self { cache, limits, bubblewrap })
    }

    /// Finds bubblewrap, and runs `/bin/true` in one sandbox.
    pub fn working_bubblewrap(cache: &Cache, limits: &Limits) -> Result<Bubblewrap> {
        let bubblewrap = Bubblewrap::find(own_program::without_secrets(cache)?)?;
        let try_out = || {
            let mut process = SandboxSpec::new(Some(&bubblewrap), limits, cache.scratch()?, "probe").open()?;
            process.launch(vec!["/bin/true".into()], Vec::new(), StreamWiring::Standard)?;
            match process.wait()?.cause {
                EndCause::Exited(0) => Ok(()),
                other => Err(anyhow!("/bin/true {other}")),
            }
        };
        try_out().map_err(|error| {
            let output = format!("{error:#}");
            let remedy =
                format!("{}. Or pass --no-sandbox, if you trust every tool and test.", bubblewrap::remedy(&output));
            Problem::on_two_lines(format!("there is no sandbox: {output}"), remedy)
        })?;
        Ok(bubblewrap)
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    pub fn isolation(&self) -> Isolation {
        if self.bubblewrap.is_some() { Isolation::Bubblewrap } else { Isolation::None }
    }

    /// joust's own program, for a sandbox.
    pub fn program(&self) -> Result<PathBuf> {
        Ok(self.bubblewrap.as_ref().map_or_else(std::env::current_exe, |it| Ok(it.init.clone()))?)
    }

    /// Begins to describe a sandbox whose home is `/home/<user>`.
    pub fn sandbox_spec(&self, user: &str) -> Result<SandboxSpec<'_>> {
        Ok(SandboxSpec::new(self.bubblewrap.as_ref(), &self.limits, self.cache.scratch()?, user))
    }
}
