//! A module under test: its files by checksum, its versions and its mutants.

mod frozen;
mod import;
mod mutants;
mod prepared;
mod survey;

pub use frozen::FrozenModule;
pub use import::{import, import_version};
pub use mutants::ModuleMutant;
pub use prepared::{ModuleSites, PreparedModule};
pub use survey::survey;
