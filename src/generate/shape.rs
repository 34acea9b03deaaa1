//! What a zip file or version control loses of a trial's trees, although tests can depend on it.

use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::files::{self, Links};

const TREES: [&str; 2] = ["suite", "left"];

/// The paths are from the trial's folder.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    executable: BTreeSet<PathBuf>,
    empty_folders: BTreeSet<PathBuf>,
}

impl Shape {
    pub fn of(trial: &Path) -> Result<Self> {
        let mut shape = Self::default();
        for tree in TREES.iter().filter(|tree| trial.join(tree).exists()) {
            for item in files::walk(&trial.join(tree), Links::Keep) {
                let (relative, entry) = item?;
                if entry.file_type().is_dir() && entry.path().read_dir()?.next().is_none() {
                    shape.empty_folders.insert(Path::new(tree).join(relative));
                } else if entry.file_type().is_file() && files::plain_mode(&entry.metadata()?) == 0o755 {
                    shape.executable.insert(Path::new(tree).join(relative));
                }
            }
        }
        Ok(shape)
    }

    /// Copies a trial's trees into another folder, in this shape. They hold only regular files.
    pub fn restore(&self, trial: &Path, to: &Path) -> Result<()> {
        for tree in TREES.iter().filter(|tree| trial.join(tree).exists()) {
            for item in files::walk(&trial.join(tree), Links::Keep) {
                let (relative, entry) = item?;
                if entry.file_type().is_file() {
                    let file = Path::new(tree).join(relative);
                    fs::create_dir_all(to.join(file.parent().unwrap_or(&file)))?;
                    fs::copy(entry.path(), to.join(&file))?;
                    let mode = if self.executable.contains(&file) { 0o755 } else { 0o644 };
                    fs::set_permissions(to.join(file), Permissions::from_mode(mode))?;
                }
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
