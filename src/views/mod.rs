//! Results as tables and text for people.

pub mod checklist;
pub mod combined;
mod measurement;
mod regression;
mod standings;
pub mod sweeps;
mod table;
pub mod tables;

pub use measurement::{brief, measurement};
pub use regression::regression;
pub use standings::{findings, notices, standings};
pub use table::{Cell, Table};
