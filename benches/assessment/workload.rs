//! One suite to assess.

use std::path::PathBuf;

pub struct Workload {
    pub name: String,
    pub subject: PathBuf,
    pub tests: PathBuf,
    /// The jars that the tests need, beside JUnit.
    pub libraries: Vec<PathBuf>,
    pub group: Group,
}

/// Each group has a mean of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    Plain,
    /// What competing tools and people wrote. Such a workload has a `libraries.txt`, which may be empty.
    Contest,
    /// In no mean.
    Other,
}
