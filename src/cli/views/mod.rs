//! The results of commands as text for a terminal.

mod checklist;
mod estimate;
mod measurement;
mod regression;

pub use checklist::{checked_subjects, checklist};
pub use estimate::estimate;
pub use measurement::measurement;
pub use regression::regression;
