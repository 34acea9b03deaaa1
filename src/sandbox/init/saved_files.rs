//! The writable files of a sandbox at one moment, kept so that what a copy of its program writes can be undone.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, utimensat};
use walkdir::WalkDir;

use crate::sandbox::placeholders::{is_untouched, mark_untouched};
use crate::util::files;

/// How many bytes of contents are kept, the newest files first. A change to any other file cannot be undone.
const MAX_KEPT: u64 = 64 << 20;
/// File times come from a coarse clock, so a change this soon after the last one may leave them as they were.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// A file's device and inode.
pub type FileId = (u64, u64);

pub fn id(file: &Metadata) -> FileId {
    (file.dev(), file.ino())
}

#[derive(Clone)]
enum Contents {
    Folder,
    File(Rc<[u8]>),
    Link(PathBuf),
    /// A large file, a socket, a pipe or a placeholder.
    NotKept,
}

#[derive(Clone)]
struct Saved {
    metadata: Metadata,
    contents: Contents,
    /// Whether any later change is sure to show in the metadata.
    settled: bool,
}

impl Saved {
    fn new(metadata: Metadata, contents: Contents) -> Self {
        let changed = UNIX_EPOCH + Duration::new(metadata.ctime() as u64, metadata.ctime_nsec() as u32);
        Self { settled: changed + CLOCK_TICK < SystemTime::now(), metadata, contents }
    }

    fn looks_like(&self, now: &Metadata) -> bool {
        let facts = |file: &Metadata| {
            (id(file), file.mode(), file.len(), file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec())
        };
        facts(&self.metadata) == facts(now)
    }

    fn is_intact(&self, path: &Path, now: &Metadata) -> bool {
        self.looks_like(now)
            && match &self.contents {
                Contents::File(bytes) if !self.settled => fs::read(path).is_ok_and(|found| found == **bytes),
                _ => true,
            }
    }
}

pub struct SavedFiles {
    roots: Vec<PathBuf>,
    /// Each folder comes before what is in it.
    entries: BTreeMap<PathBuf, Saved>,
}

impl SavedFiles {
    /// Files that are as in `earlier` are not read again.
    pub fn of(roots: &[PathBuf], earlier: Option<&Self>) -> io::Result<Self> {
        let mut found: Vec<(PathBuf, Metadata)> = list(roots)?.into_iter().collect();
        found.sort_by_key(|(_, file)| std::cmp::Reverse((file.ctime(), file.ctime_nsec())));
        let (mut entries, mut room) = (BTreeMap::new(), MAX_KEPT);
        for (path, metadata) in found {
            let known = earlier.and_then(|earlier| earlier.entries.get(&path));
            let contents = match known.filter(|known| known.settled && known.looks_like(&metadata)) {
                Some(known) => known.contents.clone(),
                None if metadata.is_dir() => Contents::Folder,
                // Reading a placeholder would touch it.
                None if metadata.is_symlink() && !is_untouched(&metadata) => Contents::Link(fs::read_link(&path)?),
                None if metadata.is_file() && metadata.len() <= room => Contents::File(fs::read(&path)?.into()),
                None => Contents::NotKept,
            };
            if let Contents::File(bytes) = &contents {
                room = room.saturating_sub(bytes.len() as u64);
            }
            if matches!(contents, Contents::NotKept) && !Saved::new(metadata.clone(), Contents::NotKept).settled {
                // With no contents to compare, only its times can show a change.
                std::thread::sleep(CLOCK_TICK);
            }
            entries.insert(path, Saved::new(metadata, contents));
        }
        Ok(Self { roots: roots.to_vec(), entries })
    }

    /// [`Self::restore`] leaves them as they are.
    pub fn check_modes_of_roots(&self) -> io::Result<()> {
        let mode = |root: &PathBuf| self.entries.get(root).map(|saved| saved.metadata.mode());
        let changed = self.roots.iter().find(|root| root.metadata().ok().map(|now| now.mode()) != mode(root));
        changed.map_or(Ok(()), |root| Err(irreversible(root)))
    }

    /// Puts every file back. `open` are those that the program has open, which a new file cannot stand in for.
    pub fn restore(&mut self, open: &HashSet<FileId>) -> io::Result<()> {
        let mut now = list(&self.roots)?;
        let is_own = |path: &PathBuf, file: &Metadata| {
            let saved = self.entries.get(path).map(|saved| &saved.metadata);
            saved.is_some_and(|saved| id(saved) == id(file) && saved.file_type() == file.file_type())
        };
        let strangers: BTreeSet<PathBuf> =
            now.iter().filter(|(path, file)| !is_own(path, file)).map(|(path, _)| path.clone()).collect();
        let mut touched: HashSet<PathBuf> = HashSet::new();
        for path in strangers.iter().rev() {
            files::remove(path)?;
            touched.extend(path.parent().map(Path::to_owned));
        }
        now.retain(|path, _| !path.ancestors().any(|above| strangers.contains(above)));

        for (path, saved) in &self.entries {
            let present = now.get(path);
            if present.is_some_and(|file| saved.is_intact(path, file)) {
                continue;
            }
            let is_replaceable =
                !open.contains(&id(&saved.metadata)) && (saved.metadata.is_dir() || saved.metadata.nlink() == 1);
            match &saved.contents {
                _ if present.is_none() && !is_replaceable => return Err(irreversible(path)),
                Contents::NotKept => return Err(irreversible(path)),
                Contents::File(bytes) => fs::write(path, bytes)?,
                Contents::Folder if present.is_none() => fs::create_dir(path)?,
                Contents::Link(target) if present.is_none() => symlink(target, path)?,
                Contents::Folder | Contents::Link(_) => {}
            }
            touched.insert(path.clone());
            touched.extend(path.parent().filter(|_| present.is_none()).map(Path::to_owned));
        }
        for (path, saved) in self.entries.iter_mut().rev().filter(|(path, _)| touched.contains(*path)) {
            // The roots may be another user's.
            if !self.roots.contains(path) {
                set_mode_and_times(path, &saved.metadata)?;
            }
            *saved = Saved::new(path.symlink_metadata()?, saved.contents.clone());
        }
        Ok(())
    }
}

fn list(roots: &[PathBuf]) -> io::Result<BTreeMap<PathBuf, Metadata>> {
    let describe = |entry: walkdir::Result<walkdir::DirEntry>| {
        let entry = entry?;
        let metadata = entry.metadata()?;
        Ok((entry.into_path(), metadata))
    };
    let unlisted: Vec<_> = roots.iter().filter(|root| root.metadata().is_ok_and(|it| is_untouched(&it))).collect();
    let found = roots.iter().flat_map(WalkDir::new).map(describe).collect();
    unlisted.into_iter().try_for_each(|root| mark_untouched(root)).and(found)
}

fn set_mode_and_times(path: &Path, file: &Metadata) -> io::Result<()> {
    if !file.is_symlink() {
        fs::set_permissions(path, Permissions::from_mode(file.mode()))?;
    }
    let times = Timestamps {
        last_access: Timespec { tv_sec: file.atime(), tv_nsec: file.atime_nsec() },
        last_modification: Timespec { tv_sec: file.mtime(), tv_nsec: file.mtime_nsec() },
    };
    Ok(utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW)?)
}

fn irreversible(path: &Path) -> io::Error {
    io::Error::other(format!("{} was changed in a way that cannot be undone", path.display()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// All that a test could see of a tree.
    fn picture(root: &Path) -> Vec<String> {
        let line = |(path, file): (PathBuf, Metadata)| {
            let contents = (fs::read_link(&path).ok(), file.is_file().then(|| fs::read(&path).unwrap()));
            format!("{path:?} {:o} {:?} {contents:?}", file.mode(), file.modified().unwrap())
        };
        list(&[root.to_owned()]).unwrap().into_iter().skip(1).map(line).collect()
    }

    /// One step of a program that works on a few names. Many steps fail, which does no harm.
    fn act(root: &Path, (action, first, second): (u8, usize, usize)) {
        let [a, b] = [first, second].map(|name| root.join(["x", "y", "x/x", "x/y", "y/x", "x/x/x"][name]));
        let _ = match action {
            0 | 1 => fs::create_dir(a),
            2 | 3 => fs::write(a, [second as u8]),
            4 => files::remove(&a),
            5 => fs::rename(a, b),
            6 => symlink("/nowhere/at/all", a),
            _ => fs::set_permissions(a, Permissions::from_mode(0o700 + second as u32)),
        };
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn whatever_copies_do_is_undone(steps in prop::collection::vec(prop::collection::vec((0..8_u8, 0..6_usize, 0..6_usize), 0..16), 3)) {
            let root = tempfile::tempdir().unwrap();
            steps[0].iter().for_each(|&step| act(root.path(), step));
            let before = picture(root.path());
            let mut saved = SavedFiles::of(&[root.path().to_owned()], None).unwrap();
            for copy in &steps[1..] {
                copy.iter().for_each(|&step| act(root.path(), step));
                saved.restore(&HashSet::new()).unwrap();
                prop_assert_eq!(&picture(root.path()), &before);
            }
        }
    }

    #[test]
    fn an_open_file_can_be_rewritten_but_not_replaced() {
        let root = tempfile::tempdir().unwrap();
        let path = root.path().join("log");
        fs::write(&path, "one").unwrap();
        let held = fs::File::open(&path).unwrap();
        let open = HashSet::from([id(&held.metadata().unwrap())]);
        let mut saved = SavedFiles::of(&[root.path().to_owned()], None).unwrap();
        fs::write(&path, "two").unwrap();
        saved.restore(&open).unwrap();
        assert_eq!(io::read_to_string(&held).unwrap(), "one");
        fs::remove_file(&path).unwrap();
        assert!(
            saved.restore(&open).unwrap_err().to_string().ends_with("log was changed in a way that cannot be undone")
        );
    }
}
