//! Takes a subject from its description to a checked, ready one.

mod checks;
pub mod defects4j;
mod diff;
mod find;
mod folder;
mod frozen;
mod import;
mod jvm_args;
mod loading;
mod mutants;
mod patch;
mod paths;
mod placebo;
mod prepared;
mod project;
mod versions;
mod written;

use anyhow::Result;
use subjects::{JdkChoice, Subject};

pub use find::{SubjectFinder, keep_fixed_between};
pub use folder::SubjectFolderDraft;
pub use frozen::FrozenSubject;
pub use import::import;
pub use mutants::{PIT_RELEASE, SchemaMutant};
pub use paths::{check_paths, test_paths, version_paths};
pub use prepared::{InBuggyVersion, PreparedSubject, SubjectClasses, TREE};
pub use project::locate;
pub use written::{SubjectYaml, TestsYaml, VersionYaml};

use crate::sandbox::Host;
use crate::util::exit::locate_refusal;
use crate::util::progress;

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

/// Shows progress while `prepare` readies one subject after the other. What is done stays in the cache.
pub fn prepare_each<T>(subjects: &[Subject], mut prepare: impl FnMut(&Subject) -> Result<T>) -> Result<Vec<T>> {
    let progress = progress::start("preparing", subjects.len(), subjects.len() as u64);
    let each = |subject: &Subject| prepare(subject).inspect(|_| progress.advance(1, subject.id.as_str()));
    subjects.iter().map(each).collect()
}
