//! Takes a class from its description to a checked, ready subject.

mod before_fix;
mod checks;
mod diff;
mod frozen;
mod import;
mod jvm_args;
mod loading;
mod mutants;
mod patch;
mod placebo;
mod prepared;
mod releases;
mod versions;
mod written;

pub use before_fix::before_fix;
pub use frozen::FrozenClass;
pub use import::import;
pub use mutants::{PIT_RELEASE, SchemaMutant};
pub use prepared::{PreparedClass, SubjectClasses, TREE};
pub use releases::{compare, survey, survey_of};
pub use written::{SubjectYaml, TestsYaml, VersionYaml};
