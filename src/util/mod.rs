//! Plumbing that knows nothing of rounds, suites or sandboxes.

pub mod carried;
pub mod checklist;
pub mod encoding;
pub mod exit;
pub mod files;
pub mod identity;
pub mod interrupt;
pub mod one_or_many;
pub mod pause;
pub mod progress;
pub mod secrets;
pub mod text;
pub mod units;
pub mod version;
