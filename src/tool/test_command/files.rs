//! Takes a running tool's files out of its sandbox, as a tar stream. If joust read them itself, the tool could meanwhile
//! swap one for a link to a file of the host's.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path};
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use tar::{Archive, Builder, EntryType};
use walkdir::WalkDir;

use crate::sandbox::Limits;
use crate::tool::folder::TESTS;

/// Sends the tests, and what else has changed since the tool started.
pub fn send(home: &Path, started: SystemTime, to: impl Write) -> Result<()> {
    let mut archive = Builder::new(BufWriter::new(to));
    archive.sparse(false);
    for entry in WalkDir::new(home).min_depth(1).into_iter().flatten() {
        let (relative, Ok(file)) = (entry.path().strip_prefix(home)?, entry.metadata()) else { continue };
        let changed = SystemTime::UNIX_EPOCH + Duration::new(file.ctime() as u64, file.ctime_nsec() as u32);
        if (file.is_file() || file.is_dir()) && (changed > started || relative.starts_with(TESTS)) {
            archive.append_path_with_name(entry.path(), relative)?;
        }
    }
    Ok(archive.into_inner()?.flush()?)
}

/// Makes only regular files and folders, and only below `root`, whatever the stream says.
pub fn receive(from: impl Read, root: &Path, limits: &Limits) -> Result<()> {
    let (mut archive, mut size) = (Archive::new(from.take(2 * limits.disk.0)), 0_u64);
    for (entry, count) in archive.entries()?.zip(1..) {
        let mut entry = entry?;
        let (relative, kind) = (entry.path()?.into_owned(), entry.header().entry_type());
        size = size.saturating_add(entry.size());
        ensure!(size <= limits.disk.0 && count <= limits.files.get(), "they exceed limits.disk or limits.files");
        let is_below = relative.components().all(|part| matches!(part, Component::Normal(_)));
        ensure!(is_below && [EntryType::Regular, EntryType::Directory].contains(&kind), "one is no plain file");
        let target = root.join(relative);
        fs::create_dir_all(if kind.is_dir() { &target } else { target.parent().unwrap_or(root) })?;
        if kind.is_file() {
            io::copy(&mut entry, &mut File::create(&target)?)?;
            let mode = if entry.header().mode()? & 0o111 == 0 { 0o644 } else { 0o755 };
            fs::set_permissions(&target, Permissions::from_mode(mode))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::files;

    #[test]
    fn the_tests_and_what_is_new_arrive_and_no_link() {
        let [home, taken] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        ["other", "temp/testcases/a/T.java"].iter().for_each(|it| files::write(&home.path().join(it), "").unwrap());
        std::os::unix::fs::symlink("other", home.path().join("temp/testcases/link")).unwrap();
        let arrived = |started| {
            let mut stream = Vec::new();
            send(home.path(), started, &mut stream).unwrap();
            receive(&stream[..], taken.path(), &Limits::default()).unwrap();
            Vec::from_iter(files::checksums(taken.path()).unwrap().into_keys())
        };
        assert_eq!(arrived(SystemTime::now() + Duration::from_secs(60)), ["temp/testcases/a/T.java"]);
        assert_eq!(arrived(SystemTime::UNIX_EPOCH), ["other", "temp/testcases/a/T.java"]);
    }

    #[test]
    fn a_forged_stream_makes_nothing() {
        let taken = tempfile::tempdir().unwrap();
        for (name, kind, size) in
            [("../a", EntryType::Regular, 0), ("a", EntryType::Symlink, 0), ("a", EntryType::Regular, 1 << 40)]
        {
            let mut header = tar::Header::new_gnu();
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            header.set_entry_type(kind);
            header.set_size(size);
            header.set_cksum();
            assert!(receive(&header.as_bytes()[..], &taken.path().join("root"), &Limits::default()).is_err());
        }
        assert_eq!(taken.path().read_dir().unwrap().count(), 0);
    }
}
