//! Contestants: describing a tool, freezing its files, and running it.

pub mod checks;
mod command;
mod description;
mod folder;
mod frozen;
pub mod generation;
pub mod keys;
pub mod llm;
mod mount;
pub mod samples;
mod variant;

pub use command::CommandLine;
pub use description::{ToolDescription, ToolKind};
pub use frozen::FrozenTool;
pub use variant::{Parameter, Variant};
