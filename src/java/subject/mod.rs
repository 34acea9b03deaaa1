//! Takes a subject from its description to a checked, ready one.

mod checks;
pub mod defects4j;
mod diff;
mod find;
mod frozen;
mod import;
mod jvm_args;
mod loading;
mod mutants;
mod patch;
mod paths;
mod prepared;
mod project;
mod versions;
mod written;

use anyhow::Result;
use subjects::{JdkChoice, Subject};

pub use find::SubjectFinder;
pub use frozen::FrozenSubject;
pub use import::import;
pub use mutants::{PIT_RELEASE, SchemaMutant};
pub use paths::{check_paths, version_paths};
pub use prepared::{InBuggyVersion, PreparedSubject, SubjectClasses, TREE};
pub use project::locate;
pub use written::{SubjectYaml, VersionYaml};

use crate::sandbox::Host;
use crate::util::exit::locate_refusal;

/// Imports and checks one subject. `jdk` is the round's choice, which the subject's own overrides.
pub fn prepare(host: &Host, subject: &Subject, jdk: Option<&JdkChoice>) -> Result<PreparedSubject> {
    let frozen = import(host, subject, jdk)?;
    PreparedSubject::new(host, frozen).map_err(|error| locate_refusal(error, |problem| subject.error("class", problem)))
}

/// Like [`prepare`], but refuses a class without mutants, on which no tool could earn the points for them.
pub fn prepare_for_scoring(host: &Host, subject: &Subject, jdk: Option<&JdkChoice>) -> Result<PreparedSubject> {
    let prepared = prepare(host, subject, jdk)?;
    if prepared.mutants.list.is_empty() {
        let problem = format!("PIT finds nothing to mutate in {}; choose a class with some logic", subject.class);
        return Err(subject.error("class", problem).into());
    }
    Ok(prepared)
}
