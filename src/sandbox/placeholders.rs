//! Links that stand in a home folder for entries that are not copied there, and that show whether anything has come near.
//!
//! The kernel sets the access time of a link that is followed or read, and of a folder that is listed. So both start at 0.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_OMIT, utimensat};

const NOWHERE: &str = "/joust/not-copied";

/// A run that has touched one is void. All clones learn of that.
#[derive(Clone, Default)]
pub struct Placeholders {
    pub names: BTreeSet<OsString>,
    touched: Arc<Mutex<BTreeSet<OsString>>>,
}

impl Placeholders {
    pub fn new(names: BTreeSet<OsString>) -> Self {
        Self { names, touched: Arc::default() }
    }

    /// By the sandboxes that have ended.
    pub fn touched(&self) -> MutexGuard<'_, BTreeSet<OsString>> {
        self.touched.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether a path from the home folder leads to one.
    pub fn hide(&self, path: &Path) -> bool {
        path.iter().next().is_some_and(|top| self.names.contains(top))
    }

    /// To be the last change to the home folder.
    pub(super) fn place(&self, home: &Path) -> io::Result<()> {
        let links: Vec<_> = self.names.iter().map(|name| home.join(name)).collect();
        let Some(first) = links.first() else { return Ok(()) };
        let reset = || links.iter().map(AsRef::as_ref).chain([home]).try_for_each(mark_untouched);
        links.iter().try_for_each(|link| symlink(NOWHERE, link)).and_then(|()| reset())?;
        // Not every kernel keeps these times.
        let _ = (first.exists(), fs::read_dir(home)?.count());
        if is_untouched(&first.symlink_metadata()?) || is_untouched(&home.metadata()?) {
            self.touched().extend(self.names.clone());
        }
        reset()
    }

    /// A listing of the home folder touches them all, since it shows that they are links.
    pub(super) fn inspect(&self, home: &Path) {
        let is_intact = |path: &Path| path.symlink_metadata().is_ok_and(|file| is_untouched(&file));
        let touched = self.names.iter().filter(|name| !is_intact(home) || !is_intact(&home.join(name)));
        self.touched().extend(touched.cloned());
    }
}

pub(super) fn is_untouched(file: &Metadata) -> bool {
    file.atime() == 0
}

pub(super) fn mark_untouched(path: &Path) -> io::Result<()> {
    let [last_access, last_modification] = [0, UTIME_OMIT].map(|tv_nsec| Timespec { tv_sec: 0, tv_nsec });
    Ok(utimensat(CWD, path, &Timestamps { last_access, last_modification }, AtFlags::SYMLINK_NOFOLLOW)?)
}

#[test]
fn whatever_comes_near_a_placeholder_shows() {
    let touched = |act: fn(&Path)| {
        let home = tempfile::tempdir_in("/dev/shm").unwrap();
        let placeholders = Placeholders::new(["a", "b"].map(OsString::from).into());
        placeholders.place(home.path()).unwrap();
        act(home.path());
        placeholders.inspect(home.path());
        placeholders.touched().iter().map(|name| name.display().to_string()).collect::<String>()
    };
    assert_eq!(touched(|home| fs::write(home.join("c"), "").unwrap()), "");
    assert_eq!(touched(|home| assert!(!home.join("a/inner").exists())), "a");
    assert_eq!(touched(|home| drop(fs::read_link(home.join("a")))), "a");
    assert_eq!(touched(|home| fs::remove_file(home.join("b")).unwrap()), "b");
    assert_eq!(touched(|home| assert_eq!(fs::read_dir(home).unwrap().count(), 2)), "ab");
}
