//! The places in a sandbox at which a user may have something shown.

use std::path::{Component, Path, PathBuf};
use std::str::FromStr;

use serde::Serialize;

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
