//! What one sandbox gets to see.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use super::bubblewrap::{BindMount, Bubblewrap, SandboxFiles};
use super::init;
use super::limits::Limits;
use super::placeholders::Placeholders;
use super::process::SandboxProcess;
use super::protocol::STAGED_HOME;
use super::stage::Stage;
use super::user::SandboxUser;

/// A sandbox that has not started yet. With `--no-sandbox` nothing can be mounted, so callers must use the paths that
/// the mounting methods return.
pub struct SandboxSpec<'a> {
    bubblewrap: Option<&'a Bubblewrap>,
    limits: &'a Limits,
    scratch: TempDir,
    files: SandboxFiles,
    /// For its home folder.
    pub placeholders: Placeholders,
}

impl<'a> SandboxSpec<'a> {
    pub(super) fn new(bubblewrap: Option<&'a Bubblewrap>, limits: &'a Limits, scratch: TempDir, user: &str) -> Self {
        let home = if bubblewrap.is_some() { format!("/home/{user}") } else { path_text(scratch.path()) };
        let files = SandboxFiles { user: user.to_owned(), home, mounts: Vec::new() };
        Self { bubblewrap, limits, scratch, files, placeholders: Placeholders::default() }
    }

    /// Mounts a file or folder of the host, and returns its path inside.
    pub fn mount_read_only(&mut self, source: &Path, target: &str) -> String {
        self.mount(source, target, false)
    }

    /// Only for joust's own code, because `limits.disk` does not apply to such a folder.
    pub fn mount_writable(&mut self, source: &Path, target: &str) -> String {
        self.mount(source, target, true)
    }

    fn mount(&mut self, source: &Path, target: &str, writable: bool) -> String {
        if self.bubblewrap.is_none() {
            return path_text(source);
        }
        self.files.mounts.push(BindMount { source: source.to_owned(), target: target.to_owned(), writable });
        target.to_owned()
    }

    /// Has a stage show other sources at the places of some mounts. Those can then change, and outlive their sources.
    pub fn put_on_stage(&mut self, stage: &mut Stage, sources: &[(&str, PathBuf)]) -> Result<()> {
        for mount in &mut self.files.mounts {
            if let Some((place, source)) = sources.iter().find(|(place, _)| *place == mount.target) {
                mount.source = stage.show(place, source)?;
            }
        }
        self.mount_read_only(&stage.empty_home()?, STAGED_HOME);
        Ok(())
    }

    /// The home folder's path inside.
    pub fn home(&self) -> &str {
        &self.files.home
    }

    /// Sets the sandbox up, with an empty home and no program yet.
    pub fn open(self) -> Result<SandboxProcess> {
        let Self { bubblewrap, limits, scratch, files, placeholders } = self;
        let (command, user, volumes) = match bubblewrap {
            Some(bubblewrap) => {
                let user = SandboxUser::claim()?;
                let command =
                    bubblewrap.command(&files, scratch.path(), user.as_ref().map(|user| user.id), limits.disk)?;
                (command, user, files.volumes().map(str::to_owned).into())
            }
            None => {
                let mut command = Command::new(std::env::current_exe()?);
                command.args([init::ARGUMENT, &files.home]);
                (command, None, Vec::new())
            }
        };
        let environment = [("HOME", files.home.as_str()), ("USER", &files.user), ("LANG", "C.UTF-8")];
        let environment = environment.map(|(name, value)| (name.to_owned(), value.to_owned())).to_vec();
        let mut process = SandboxProcess::open(command, scratch, limits, user, volumes, environment)?;
        process.placeholders = placeholders;
        Ok(process)
    }
}

fn path_text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
