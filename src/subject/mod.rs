//! Takes a subject from its description to a checked, ready one.

mod checks;
pub mod defects4j;
mod diff;
mod find;
mod import;
mod jvm_args;
mod mutants;
mod patch;
mod prepared;
mod project;
mod versions;
mod written;

use serde::{Deserialize, Serialize};
use subjects::Name;

pub use find::Finder;
pub use import::{check_paths, import};
pub use mutants::{Mutant, PIT_RELEASE, Wired};
pub use prepared::{Classes, InBuggyVersion, Prepared, TREE};
pub use project::locate;
pub use written::{SubjectFile, VersionEntry};

use crate::cache::Input;
use crate::java::Jdk;

/// A subject with every file fixed by checksum. This is what a results folder keeps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frozen {
    pub id: Name,
    pub class: String,
    pub sources: Option<Input>,
    pub fixed: Build,
    /// Laid over the fixed version.
    pub buggy: Option<Build>,
    pub jdk: Jdk,
    pub jvm_args: Vec<String>,
    pub timezone: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Build {
    /// The coordinates, if it is a Maven release.
    pub maven: Option<String>,
    pub classes: Input,
    pub classpath: Vec<Input>,
}

impl Frozen {
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        let builds = [&self.fixed].into_iter().chain(&self.buggy);
        builds.flat_map(|build| [&build.classes].into_iter().chain(&build.classpath)).chain(&self.sources)
    }
}

/// Whether a file, named from the class path's root, has a name that the class under test or one nested in it could have.
fn is_under_test(class: &str, file: &str) -> bool {
    let rest = file.strip_suffix(".class").and_then(|name| name.strip_prefix(&class.replace('.', "/")));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
}
