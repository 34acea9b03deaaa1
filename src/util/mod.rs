//! Plumbing that knows nothing of rounds, suites or sandboxes.

pub mod encoding;
pub mod exit;
pub mod files;
pub mod identity;
pub mod interrupt;
pub mod one_or_many;
pub mod progress;
pub mod secret_files;
pub mod text;
pub mod units;
pub mod version;
