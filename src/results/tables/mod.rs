//! Results as tables and sentences, which the terminal and the report both show.

pub mod combined;
pub mod juge;
pub mod metrics;
pub mod models;
pub mod resolution;
pub mod scores;
mod standings;
pub mod sweeps;
mod table;
mod task_columns;
mod verdict;

pub use standings::{findings, notices, standings};
pub use table::{Cell, Table};
pub use verdict::verdict;
