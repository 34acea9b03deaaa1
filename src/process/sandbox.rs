//! The choice of isolation, and what one sandbox gets to see.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::bubblewrap::{self, Bubblewrap};
use super::user::SandboxUser;
use super::{Cause, Cell, Limits, Wiring, init};
use crate::cache::Cache;

/// How contestants' code was kept apart from the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Isolation {
    Bubblewrap,
    None,
}

/// How each limit is kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Enforcement {
    pub cores: String,
    pub memory: String,
    pub processes: String,
    pub disk: String,
}

pub struct Sandbox {
    pub limits: Limits,
    bubblewrap: Option<Bubblewrap>,
}

impl Sandbox {
    /// Fails, with the remedy, unless a trial sandbox works.
    pub fn new(cache: &Cache, isolation: Isolation, limits: Limits) -> Result<Self> {
        let bubblewrap = (isolation == Isolation::Bubblewrap).then(Bubblewrap::find).transpose()?;
        let sandbox = Self { limits, bubblewrap };
        if isolation == Isolation::Bubblewrap {
            sandbox.try_out(cache).map_err(|error| {
                let remedy = bubblewrap::remedy(&format!("{error:#}"));
                anyhow!(
                    "there is no sandbox: {error:#}\n{remedy}. Or pass --no-sandbox, if you trust every tool and test."
                )
            })?;
        }
        Ok(sandbox)
    }

    fn try_out(&self, cache: &Cache) -> Result<()> {
        let mut cell = self.layout(cache, "probe")?.open()?;
        cell.launch(vec!["/bin/true".into()], Vec::new(), Wiring::Standard)?;
        match cell.wait()?.cause {
            Cause::Exited(0) => Ok(()),
            other => Err(anyhow!("/bin/true {other}")),
        }
    }

    pub fn isolation(&self) -> Isolation {
        if self.bubblewrap.is_some() { Isolation::Bubblewrap } else { Isolation::None }
    }

    pub fn enforcement(&self) -> Enforcement {
        let (processes, disk) = match &self.bubblewrap {
            Some(bubblewrap) => ("rlimit", if bubblewrap.sizes { "tmpfs" } else { "polling" }),
            None => ("none", "none"),
        };
        Enforcement {
            cores: "affinity and seccomp".into(),
            memory: "polling".into(),
            processes: processes.into(),
            disk: disk.into(),
        }
    }

    /// Begins a sandbox whose home is `/home/<user>`.
    pub fn layout(&self, cache: &Cache, user: &str) -> Result<Layout<'_>> {
        let scratch = cache.scratch()?;
        let home = if self.bubblewrap.is_some() { format!("/home/{user}") } else { text(scratch.path()) };
        Ok(Layout { sandbox: self, user: user.to_owned(), home, scratch, mounts: Vec::new() })
    }
}

/// The files of one sandbox. Without isolation nothing can be mounted, so callers use the paths that it returns.
pub struct Layout<'a> {
    sandbox: &'a Sandbox,
    user: String,
    home: String,
    scratch: TempDir,
    /// The host's path, the sandbox's, and whether it is writable.
    mounts: Vec<(PathBuf, String, bool)>,
}

impl Layout<'_> {
    /// Shows a file or folder read-only, and returns its path inside.
    pub fn show(&mut self, host: &Path, inner: &str) -> String {
        self.mount(host, inner, false)
    }

    /// Shows a folder for writing. Only for joust's own code: its size has no bound.
    pub fn share(&mut self, host: &Path, inner: &str) -> String {
        self.mount(host, inner, true)
    }

    fn mount(&mut self, host: &Path, inner: &str, writable: bool) -> String {
        if self.sandbox.bubblewrap.is_none() {
            return text(host);
        }
        self.mounts.push((host.to_owned(), inner.to_owned(), writable));
        inner.to_owned()
    }

    /// The home folder's path inside.
    pub fn home(&self) -> &str {
        &self.home
    }

    pub(super) fn user(&self) -> &str {
        &self.user
    }

    pub(super) fn mounts(&self) -> &[(PathBuf, String, bool)] {
        &self.mounts
    }

    pub(super) fn volumes(&self) -> Vec<&str> {
        if self.sandbox.bubblewrap.is_some() { vec![&self.home, "/tmp", "/dev/shm"] } else { Vec::new() }
    }

    /// Sets the sandbox up, with an empty home and no program yet.
    pub fn open(self) -> Result<Cell> {
        let limits = &self.sandbox.limits;
        let (command, user) = match &self.sandbox.bubblewrap {
            Some(bubblewrap) => {
                let user = SandboxUser::claim()?;
                let mut command = std::process::Command::new(&bubblewrap.program);
                command.args(bubblewrap.arguments(
                    &self,
                    self.scratch.path(),
                    user.as_ref().map(|user| user.id),
                    limits.disk.0,
                )?);
                (command, user)
            }
            None => {
                let mut command = std::process::Command::new(std::env::current_exe()?);
                command.args([init::ARGUMENT, &self.home]);
                (command, None)
            }
        };
        let volumes = self.volumes().into_iter().map(str::to_owned).collect();
        let environment = [("HOME", self.home.as_str()), ("USER", &self.user), ("LANG", "C.UTF-8")];
        let environment = environment.map(|(name, value)| (name.to_owned(), value.to_owned())).to_vec();
        Cell::open(command, self.scratch, limits, user, volumes, environment)
    }
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
