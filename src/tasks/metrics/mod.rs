//! The use cases that add further metrics to a results folder. `docs/metrics.md` describes them.

mod candidates;
pub mod command;
pub mod import;
mod printed;
pub mod sample;
mod test_text;
