//! What a language finds in a release, a project or a commit, from which subjects are to be made.

use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;

use super::builds::Builds;
use super::subject_file::SubjectTemplate;

pub struct Survey {
    pub units: Vec<SurveyedUnit>,
    /// What makes a candidate, up to its complexity, as in "modules are public and have a function".
    pub criteria: &'static str,
}

/// A class or a module.
pub struct SurveyedUnit {
    pub name: String,
    pub is_candidate: bool,
    pub is_nested: bool,
    /// Of its most complex method.
    pub complexity: u32,
    pub template: Rc<SubjectTemplate>,
}

/// Two versions, and what the subjects have in common that have one as their fixed version and one as their buggy one.
pub struct Comparison {
    pub builds: Builds,
    pub template: Rc<SubjectTemplate>,
}

/// A commit that fixes a fault.
pub struct FixCheckout<'a> {
    /// Puts the commit, or with `true` its parent, into `folder`. Returns what messages call it.
    pub check_out: &'a dyn Fn(bool) -> Result<String>,
    /// Of the project.
    pub folder: PathBuf,
    /// The files that the commit touches, as they lie once it is checked out.
    pub changed: Vec<PathBuf>,
}

/// A part of a project in which a commit touches a source. Its old build is the parent's.
pub struct ChangedPart {
    pub comparison: Comparison,
    /// The sources and resources of its tests that the commit touches, from the root of their packages.
    pub changed_tests: Vec<PathBuf>,
}
