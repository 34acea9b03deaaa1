//! What a tool expects outside its own folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::cache::{Cache, InputFile};
use crate::sandbox::MountPoint;
use crate::util::files::{self, Links};
use crate::util::secrets::is_withheld;

/// A copy of a file or folder of the host, which a tool and its tests see read-only.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mount {
    pub at: MountPoint,
    pub files: InputFile,
    /// If so, `files` holds it under the name `file`.
    pub is_file: bool,
}

impl Mount {
    pub(super) fn freeze(cache: &Cache, at: &MountPoint, host: &Path) -> Result<Self> {
        let (scratch, is_file) = (cache.scratch()?, !host.is_dir());
        if is_file {
            fs::copy(host, scratch.path().join("file")).with_context(|| files::cannot("copy", host))?;
        }
        let files = cache.add_folder("mount.zip", if is_file { scratch.path() } else { host }, Links::Keep, |it| {
            !is_withheld(host, it)
        })?;
        Ok(Self { at: at.clone(), files, is_file })
    }

    pub(super) fn unpacked(&self, cache: &Cache) -> Result<(PathBuf, String)> {
        let folder = cache.unpacked(&self.files)?;
        let host = if self.is_file { folder.join("file") } else { folder };
        // A plan may come from anyone, and a link would show a file of this machine.
        anyhow::ensure!(!host.is_symlink(), "the mount at {} is not as joust would store it", self.at.as_str());
        Ok((host, self.at.as_str().to_owned()))
    }
}
