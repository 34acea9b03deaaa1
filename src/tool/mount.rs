//! What a tool expects outside its own folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::cache::{Cache, InputFile};
use crate::util::files::{self, Links};
use crate::util::secret_files::is_withheld;

/// What the sandbox has there already.
const TAKEN: &str = "/bin /sbin /lib /lib32 /lib64 /libx32 /proc /dev /tmp /joust /subject /usr/src /etc/passwd \
                     /etc/alternatives /etc/ssl /etc/fonts /etc/pki /etc/crypto-policies";

/// A path in the sandbox at which something can be shown.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct MountPoint(String);

subjects::deserialize_by_parsing!(MountPoint);

impl MountPoint {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for MountPoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let path: PathBuf = Path::new(text).components().collect();
        if !path.is_absolute()
            || path.components().any(|part| part == Component::ParentDir)
            || text.contains(|c: char| c == ':' || c.is_control())
        {
            return Err(format!("{text:?} is no place in the sandbox; write an absolute path, such as /opt/solver"));
        }
        if path == Path::new("/home")
            || TAKEN.split(' ').any(|taken| path.starts_with(taken) || Path::new(taken).starts_with(&path))
        {
            return Err(format!("the sandbox itself needs {text}; choose another path, such as one under /opt"));
        }
        Ok(Self(path.display().to_string()))
    }
}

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
        anyhow::ensure!(!host.is_symlink(), "the mount at {} is not as joust would store it", self.at.0);
        Ok((host, self.at.0.clone()))
    }
}

/// The JDK folders that a `runtool` names, and that this machine lacks. JUGE's wrappers hard-code its image's.
pub fn missing_jdk_homes(folder: &Path) -> BTreeSet<MountPoint> {
    let script = fs::read(folder.join("runtool")).unwrap_or_default();
    let home = Regex::new(r"/usr/lib/jvm/\w[\w.+-]*").expect("the pattern is valid");
    let text = String::from_utf8_lossy(&script);
    home.find_iter(&text)
        .filter(|found| !Path::new(found.as_str()).exists())
        .filter_map(|found| found.as_str().parse().ok())
        .collect()
}
