//! A module under test: its files by checksum, its versions and its mutants.

mod before_fix;
mod frozen;
mod import;
mod metadata;
mod mutants;
mod prepared;
mod releases;
mod versions;

pub use before_fix::before_fix;
pub use frozen::FrozenModule;
pub use import::import;
pub use mutants::ModuleMutant;
pub use prepared::PreparedModule;
pub use releases::{ModuleVersionYaml, compare, survey};
pub use versions::ModuleSites;
