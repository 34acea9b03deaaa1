//! A module under test: its files by checksum, its versions and its mutants.

mod frozen;
mod import;
mod mutants;
mod prepared;
mod survey;
mod versions;

pub use frozen::FrozenModule;
pub use import::{import, import_version};
pub use mutants::ModuleMutant;
pub use prepared::PreparedModule;
pub use survey::survey;
pub use versions::ModuleSites;
