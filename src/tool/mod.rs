//! Contestants: describing a tool, freezing its files, and running it.

mod agent;
pub mod checks;
mod classpath;
mod command;
mod description;
mod developers;
mod folder;
mod frozen;
pub mod generation;
pub mod keys;
pub mod llm;
mod mount;
mod prompt;
pub mod samples;
pub mod test_command;
mod variant;

pub use agent::{Agent, AgentVersion};
pub use command::CommandLine;
pub use description::{ToolDescription, ToolKind};
pub use developers::assess_existing_tests;
pub use frozen::FrozenTool;
pub use prompt::Prompt;
pub use variant::{Parameter, Variant};
