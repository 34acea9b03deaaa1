//! Results as tables and sentences, which the terminal and the report both show.

pub mod combined;
pub mod juge;
pub mod metrics;
pub mod models;
pub mod scores;
mod standings;
pub mod sweeps;
mod table;
mod verdict;

pub use standings::{findings, notices, standings};
pub use table::{Cell, Table};
pub use verdict::verdict;
