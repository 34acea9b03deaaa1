//! Descriptions of subjects: subject files, JUGE's `benchmarks.list`, the bundled catalogue and the named sets.
//!
//! The crate only reads descriptions. It fetches and compiles nothing. `docs/subjects.md` gives the formats.

pub mod catalogue;
mod fix_lines;
pub mod juge;
mod languages;
mod model;
mod requirements;
pub mod sets;
mod values;
pub mod yaml;

use std::path::Path;

pub use fix_lines::{FixHunk, undo_fix};
pub use languages::*;
pub use model::{NamedPath, PathKind, PathRole, ProjectDescription, Subject, Trigger, is_reserved_variable};
pub use requirements::{Requirement, Requirements};
pub use values::{Coordinates, Date, JdkChoice, Name};
pub use yaml::Error;

/// Reads a subject file or a JUGE list. Whether the paths in it exist is not checked.
pub fn read(path: &Path) -> Result<Vec<Subject>, Error> {
    let document = yaml::Document::read(path)?;
    if juge::is_list(&document) {
        return juge::subjects(&document);
    }
    Ok(vec![Subject::parse(&document)?])
}
