//! joust's own program, as sandboxes see it. It is their first process, so anything in them can read it.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;

use anyhow::Result;
use rustix::fs::{StatVfsMountFlags, statvfs};

use crate::cache::Cache;
use crate::util::exit::Problem;
use crate::util::files;

const OWN: &str = "/proc/self/exe";

/// A copy in which the triggers and the fixes of the bundled subjects are blank.
pub fn without_secrets(cache: &Cache) -> Result<PathBuf> {
    if statvfs(cache.root())?.f_flag.contains(StatVfsMountFlags::NOEXEC) {
        let cause = format!("no program can run from the cache at {}", cache.root().display());
        return Err(
            Problem::new(cause, "set JOUST_CACHE, or on a node JOUST_NODE_CACHE, to a disk without noexec").into()
        );
    }
    let file = fs::metadata(OWN)?;
    let key = files::fingerprint(&(file.dev(), file.ino(), file.len(), file.mtime(), file.mtime_nsec()));
    cache.program(&key, |copy| {
        let mut bytes = fs::read(OWN)?;
        subjects::catalogue::secrets().into_iter().for_each(|secret| blank(&mut bytes, secret));
        copy.write_all(&bytes)?;
        copy.set_permissions(Permissions::from_mode(0o755))
    })
}

fn blank(bytes: &mut [u8], secret: &[u8]) {
    for start in Vec::from_iter(memchr::memmem::find_iter(bytes, secret)) {
        bytes[start..start + secret.len()].fill(b' ');
    }
}
