//! Files of the host that a running sandbox sees, and that the harness changes between its runs.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

use super::protocol::STAGED_HOME;
use crate::util::files;

pub struct Stage {
    folder: TempDir,
    /// The source of what each place in the sandbox shows.
    shown: BTreeMap<String, PathBuf>,
}

impl Stage {
    pub(super) fn new(folder: TempDir) -> Self {
        Self { folder, shown: BTreeMap::new() }
    }

    fn on_host(&self, place: &str) -> PathBuf {
        self.folder.path().join(place.trim_start_matches('/'))
    }

    /// Shows a file or folder, which never changes, at a place in the sandbox. Returns what is to be mounted there.
    pub fn show(&mut self, place: &str, source: &Path) -> Result<PathBuf> {
        let staged = self.on_host(place);
        if self.shown.get(place).is_none_or(|shown| shown != source) {
            // A mount follows the inode, so that must stay.
            if source.is_dir() {
                empty(&staged)?;
                files::link_tree(source, &staged)?;
            } else {
                files::write(&staged, files::read(source)?)?;
            }
            files::open_up(&staged)?;
            self.shown.insert(place.to_owned(), source.to_owned());
        }
        Ok(staged)
    }

    /// Gives a file within a shown folder an inode that no other sandbox sees.
    pub fn unshare(&self, place: &str, file: &str) -> Result<()> {
        let staged = self.on_host(place).join(file);
        let bytes = files::read(&staged)?;
        fs::remove_file(&staged)?;
        files::write(&staged, bytes).and_then(|()| files::open_up(&staged))
    }

    /// The folder from which the next run's home is filled.
    pub(super) fn empty_home(&self) -> Result<PathBuf> {
        let home = self.on_host(STAGED_HOME);
        empty(&home).and_then(|()| files::open_up(&home)).map(|()| home)
    }
}

fn empty(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    Ok(folder.read_dir()?.try_for_each(|entry| files::remove(&entry?.path()))?)
}
