//! Stored results, and all that is derived from them without running anything.

pub mod analysis;
pub mod export;
pub mod report;
pub mod store;
pub mod tables;
