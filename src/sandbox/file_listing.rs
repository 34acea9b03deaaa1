//! Takes files from a folder that a contestant wrote.

use std::collections::HashSet;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::limits::Limits;
use crate::util::files;

const MAX_PATH: usize = 1000;

/// The regular files and the folders under a root. Links are never followed.
#[derive(Default)]
pub struct FileListing {
    root: PathBuf,
    /// How many files and folders it holds at most.
    most: usize,
    /// With their sizes.
    pub files: Vec<(PathBuf, u64)>,
    pub folders: Vec<PathBuf>,
    /// Links, devices, and names that cannot be stored.
    pub passed_over: Vec<PathBuf>,
}

impl FileListing {
    /// A folder of the user's, which is left as it is.
    pub fn of(root: &Path, limits: &Limits) -> Result<Self> {
        Self::read(root, limits, |_| Ok(()))
    }

    /// The home of a sandbox that has ended. A tool may have taken away its own right to read there.
    pub fn make_readable_and_list(root: &Path, limits: &Limits) -> Result<Self> {
        // By its bare name: looking up "." inside it would already need the right.
        fs::set_permissions(root.components().collect::<PathBuf>(), Permissions::from_mode(0o755))?;
        Self::read(root, limits, |path| {
            let mode = files::plain_mode(&fs::symlink_metadata(path)?);
            fs::set_permissions(path, Permissions::from_mode(mode))
        })
    }

    fn read(root: &Path, limits: &Limits, unlock: impl Fn(&Path) -> io::Result<()>) -> Result<Self> {
        let most = limits.files.get() as usize;
        let mut listing = Self { root: root.to_owned(), most, ..Self::default() };
        let mut pending = vec![PathBuf::new()];
        while let Some(folder) = pending.pop() {
            let path = root.join(&folder);
            for entry in fs::read_dir(&path).with_context(|| files::cannot("read", &path))? {
                let entry = entry?;
                let (relative, kind) = (folder.join(entry.file_name()), entry.file_type()?);
                let storable = relative.to_str().is_some_and(|text| text.len() <= MAX_PATH)
                    && listing.files.len() + listing.folders.len() < most;
                if storable && kind.is_dir() {
                    unlock(&entry.path())?;
                    listing.folders.push(relative.clone());
                    pending.push(relative);
                } else if storable && kind.is_file() {
                    unlock(&entry.path())?;
                    listing.files.push((relative, entry.metadata()?.len()));
                } else if listing.passed_over.len() < most {
                    listing.passed_over.push(relative);
                }
            }
        }
        listing.files.sort();
        listing.passed_over.sort();
        Ok(listing)
    }

    /// Moves what lies under `folder` into a listing of its own.
    pub fn split_off(&mut self, folder: &str) -> Self {
        let inside = |path: &PathBuf| {
            Some(path.strip_prefix(folder).ok()?.to_owned()).filter(|rest| !rest.as_os_str().is_empty())
        };
        let part = Self {
            root: self.root.join(folder),
            most: self.most,
            files: self.files.iter().filter_map(|(path, size)| Some((inside(path)?, *size))).collect(),
            folders: self.folders.iter().filter_map(inside).collect(),
            passed_over: self.passed_over.iter().filter_map(inside).collect(),
        };
        self.files.retain(|(path, _)| inside(path).is_none());
        self.folders.retain(|path| inside(path).is_none());
        self.passed_over.retain(|path| inside(path).is_none());
        part
    }

    /// Keeps some files, and the folders that hold them.
    pub fn retain(&mut self, keep: impl Fn(&Path) -> bool) {
        self.files.retain(|(path, _)| keep(path));
        self.passed_over.retain(|path| keep(path));
        self.folders = self.files.iter().filter_map(|(path, _)| Some(path.parent()?.to_owned())).collect();
    }

    /// Drops these files and links, and these folders unless they hold something that stays.
    pub fn forget(&mut self, paths: &HashSet<PathBuf>) {
        self.files.retain(|(path, _)| !paths.contains(path));
        self.passed_over.retain(|path| !paths.contains(path));
        let holders: HashSet<&Path> = self.files.iter().filter_map(|(path, _)| path.parent()).collect();
        self.folders.retain(|path| !paths.contains(path) || holders.contains(path.as_path()));
    }

    /// Copies the files, smallest first, up to `limit` bytes in all. Returns warnings about what was left behind.
    pub fn copy(mut self, to: &Path, limit: u64) -> Result<Vec<String>> {
        for folder in [PathBuf::new()].iter().chain(&self.folders) {
            fs::create_dir_all(to.join(folder)).with_context(|| files::cannot("create", &to.join(folder)))?;
        }
        // Sizes are as they appear, so neither sparse files nor hard links can multiply into the host's disk.
        self.files.sort_by_key(|(_, size)| *size);
        let mut room = limit;
        let mut too_large = Vec::new();
        for (relative, size) in &self.files {
            let Some(rest) = room.checked_sub(*size) else {
                too_large.push(relative.clone());
                continue;
            };
            room = rest;
            let copy = || {
                let (mut source, mut target) =
                    (File::open(self.root.join(relative))?, File::create(to.join(relative))?);
                io::copy(&mut source, &mut target)?;
                target.set_permissions(Permissions::from_mode(files::plain_mode(&source.metadata()?)))
            };
            copy().with_context(|| files::cannot("copy", relative))?;
        }
        let warning = |paths: &[PathBuf], why: &str| {
            paths
                .first()
                .map(|first| format!("{} file(s) were not taken, such as {}: {why}", paths.len(), first.display()))
        };
        let irregular =
            format!("only regular files are, up to {} of them, with UTF-8 paths of up to {MAX_PATH} bytes", self.most);
        let oversized = format!("together they exceed the limit of {limit} bytes");
        Ok([warning(&self.passed_over, &irregular), warning(&too_large, &oversized)].into_iter().flatten().collect())
    }
}
