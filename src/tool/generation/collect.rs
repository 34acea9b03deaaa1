//! Takes a tool's files out of its sandbox, once every process there has ended.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::output::ToolOutputPaths;
use crate::sandbox::{FileListing, Limits};
use crate::tool::folder::TESTS;
use crate::util::files::{self, Links};

#[derive(Default)]
pub struct CollectedFiles {
    /// The files of the tool's own folder that it removed.
    pub deleted: Vec<String>,
    /// About files that could not be taken.
    pub warnings: Vec<String>,
}

/// Copies the tests, and whatever else the tool wrote, from its `home`. `original` is its folder as it was frozen.
pub fn collect_files(
    home: &Path,
    original: &Path,
    limits: &Limits,
    output: &ToolOutputPaths,
) -> Result<CollectedFiles> {
    let mut left = FileListing::make_readable_and_list(home, limits)?;
    let suite = left.split_off(TESTS);
    let deleted = keep_changes(&mut left, original, home)?;
    // Sparse files and hard links grow when copied, and all of this must fit a sandbox again for the tests.
    let space = limits.disk.0.saturating_sub(files::size(original)?);
    let mut warnings = suite.copy(&output.suite, limits.suite_size.0.min(space))?;
    warnings.extend(left.copy(&output.left, limits.kept.0.min(space - files::size(&output.suite)?))?);
    Ok(CollectedFiles { deleted, warnings })
}

/// Drops from `left` what the tool's own folder has already, and returns the files that it no longer has.
fn keep_changes(left: &mut FileListing, original: &Path, home: &Path) -> Result<Vec<String>> {
    let (mut deleted, mut unchanged) = (Vec::new(), HashSet::new());
    for item in files::walk(original, Links::Keep) {
        let (relative, entry) = item?;
        let now = left.files.binary_search_by(|(path, _)| path.cmp(&relative));
        let is_same = || -> Result<bool> {
            let (before, now) = (entry.metadata()?, home.join(&relative).metadata()?);
            Ok((before.len(), files::plain_mode(&before)) == (now.len(), files::plain_mode(&now))
                && fs::read(entry.path())? == fs::read(home.join(&relative))?)
        };
        match (entry.file_type().is_file(), now) {
            (true, Err(_)) if !left.folders.is_empty() => deleted.push(relative.to_string_lossy().into_owned()),
            (true, Ok(_)) if is_same()? => {
                unchanged.insert(relative);
            }
            (false, Err(_)) => {
                unchanged.insert(relative);
            }
            _ => {}
        }
    }
    left.forget(&unchanged);
    Ok(deleted)
}
