//! The folder of what a project's own tests need: their compiled classes, resources and libraries.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::util::files;

/// Where `tools/developers.sh` finds the suite.
pub const SUITE: &str = "suite";

/// The class path of a project's tests, from the folder of their `helpers`.
pub fn classpath(helpers: &Path) -> Result<Vec<String>> {
    Ok(String::from_utf8(files::read(&helpers.join("classpath"))?)?.lines().map(str::to_owned).collect())
}

/// Gives another tool's tests, in their `home`, what the project's own have. Returns what that adds to the class path.
pub fn lend(helpers: &Path, home: &Path) -> Result<Vec<String>> {
    const LIBRARIES: &str = ".project";
    let is_data = |path: &Path| !["lib", "classpath", SUITE].iter().any(|own| path.starts_with(own));
    files::overlay_part(helpers, home, is_data, |source, target, _| fs::copy(source, target).map(drop))?;
    files::remove(&home.join(LIBRARIES))?;
    files::copy_tree(&helpers.join("lib"), &home.join(LIBRARIES).join("lib"))?;
    let moved = |entry: String| if is_data(entry.as_ref()) { entry } else { format!("{LIBRARIES}/{entry}") };
    Ok(classpath(helpers)?.into_iter().map(moved).collect())
}
