//! What the cache holds, and removing what has not been used of late.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{Cache, checksums_file, scratch_folders};
use crate::util::files;

/// A joust on another machine, or before a reboot, is taken to have ended when its scratch folder is this old.
const ABANDONED: Duration = Duration::from_secs(7 * 24 * 3600);

/// The entries of one kind.
#[derive(Serialize)]
pub struct CacheUsage {
    pub kind: String,
    pub entries: usize,
    pub bytes: u64,
}

impl Cache {
    pub fn usage(&self) -> Result<Vec<CacheUsage>> {
        self.visit(|_| Ok(true))
    }

    /// Removes the entries that no joust has used for so long, and returns how much they held.
    pub fn prune(&self, unused_for: Duration) -> Result<Vec<CacheUsage>> {
        for (folder, owner) in scratch_folders(&self.root)?.into_iter().filter(|(it, _)| it != self.scratch.path()) {
            ensure!(
                !owner.is_running().unwrap_or(age(&folder) < ABANDONED),
                "another joust may be using the cache (process {} on {}); wait for it, or if it has ended, delete {}",
                owner.pid,
                owner.host,
                folder.display()
            );
            files::remove(&folder)?;
        }
        self.visit(|entry| {
            let stamp = if entry.is_dir() { checksums_file(entry) } else { entry.to_owned() };
            let is_unused = age(&stamp) >= unused_for;
            if is_unused {
                self.discard(entry)?;
            }
            Ok(is_unused)
        })
    }

    /// Sums up the entries for which `counts` returns true. Each is measured before that call.
    fn visit(&self, counts: impl Fn(&PathBuf) -> Result<bool>) -> Result<Vec<CacheUsage>> {
        let mut all = Vec::new();
        for kind in fs::read_dir(&self.root)? {
            let (name, mut entries, mut bytes) = (kind?.file_name().to_string_lossy().into_owned(), 0, 0);
            // JOUST_CACHE may name a folder that holds other things too.
            if !super::KINDS.contains(&name.as_str()) {
                continue;
            }
            for entry in fs::read_dir(self.root.join(&name))?.collect::<Result<Vec<_>, _>>()? {
                let path = entry.path();
                if path.is_dir() || name == super::INPUTS {
                    let size = if path.is_dir() { files::size(&path)? } else { entry.metadata()?.len() };
                    if counts(&path)? {
                        (entries, bytes) = (entries + 1, bytes + size);
                    }
                }
            }
            all.extend((entries > 0).then_some(CacheUsage { kind: name, entries, bytes }));
        }
        all.sort_by(|a, b| a.kind.cmp(&b.kind));
        Ok(all)
    }
}

/// Since it was last changed. What is missing is as old as can be.
fn age(path: &std::path::Path) -> Duration {
    let changed = path.metadata().and_then(|file| file.modified());
    changed.map_or(Duration::MAX, |changed| SystemTime::now().duration_since(changed).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use std::fs::File;

    use super::*;

    fn entry(cache: &Cache, key: &str, days_unused: u64) -> PathBuf {
        let entry = cache.entry("maven", key, |folder| files::write(&folder.join("file"), "12345")).unwrap();
        let last_use = SystemTime::now() - Duration::from_secs(days_unused * 24 * 3600);
        File::open(checksums_file(&entry)).unwrap().set_modified(last_use).unwrap();
        entry
    }

    #[test]
    fn pruning_removes_only_old_entries_of_the_caches_own_kinds() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path()).unwrap();
        let (old, recent, foreign) =
            (entry(&cache, "old", 40), entry(&cache, "recent", 1), root.path().join("photos/a/b"));
        files::write(&foreign, "").unwrap();
        let removed = cache.prune(Duration::from_secs(30 * 24 * 3600)).unwrap();
        assert_eq!(removed.iter().map(|it| (&*it.kind, it.entries, it.bytes)).collect::<Vec<_>>(), [("maven", 1, 5)]);
        assert_eq!([old.exists(), recent.exists(), foreign.exists()], [false, true, true]);
        assert!(entry(&cache, "old", 0).join("file").exists(), "a pruned entry is made again");
    }

    #[test]
    fn nothing_is_pruned_while_a_joust_of_another_machine_may_be_running() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path()).unwrap();
        let old = entry(&cache, "old", 40);
        fs::create_dir(root.path().join("scratch/7.1.boot.space.elsewhere")).unwrap();
        assert!(cache.prune(Duration::ZERO).is_err_and(|error| error.to_string().contains("process 7 on elsewhere")));
        assert!(old.exists());
    }
}
