//! What a zip file or version control loses of a trial's trees, although tests can depend on it.

use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use walkdir::DirEntry;

use crate::util::files::{self, Links};

/// The paths are from the trial's folder.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct TreeShape {
    executable: BTreeSet<PathBuf>,
    empty_folders: BTreeSet<PathBuf>,
}

impl TreeShape {
    pub fn of(trees: [&Path; 2]) -> Result<Self> {
        let mut shape = Self::default();
        for item in entries(trees) {
            let (path, entry) = item?;
            if entry.file_type().is_dir() && entry.path().read_dir()?.next().is_none() {
                shape.empty_folders.insert(path);
            } else if entry.file_type().is_file() && files::plain_mode(&entry.metadata()?) == 0o755 {
                shape.executable.insert(path);
            }
        }
        Ok(shape)
    }

    /// Copies a trial's trees into another folder, in this shape. They hold only regular files.
    pub fn restore(&self, trees: [&Path; 2], to: &Path) -> Result<()> {
        for item in entries(trees) {
            let (path, entry) = item?;
            if entry.file_type().is_file() {
                fs::create_dir_all(to.join(path.parent().unwrap_or(&path)))?;
                fs::copy(entry.path(), to.join(&path))?;
                let mode = if self.executable.contains(&path) { 0o755 } else { 0o644 };
                fs::set_permissions(to.join(path), Permissions::from_mode(mode))?;
            }
        }
        for folder in &self.empty_folders {
            // A results folder may come from anyone.
            let is_inside = folder.components().all(|part| matches!(part, Component::Normal(_)));
            ensure!(is_inside, "{} is no folder of a trial", folder.display());
            fs::create_dir_all(to.join(folder))?;
        }
        Ok(())
    }
}

/// Everything in the trees, with its path from the folder that holds them.
fn entries(trees: [&Path; 2]) -> impl Iterator<Item = Result<(PathBuf, DirEntry)>> {
    trees.into_iter().filter(|tree| tree.exists()).flat_map(|tree| {
        let name = Path::new(tree.file_name().unwrap_or_default());
        files::walk(tree, Links::Keep).map(move |item| item.map(|(relative, entry)| (name.join(relative), entry)))
    })
}
