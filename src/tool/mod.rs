//! Contestants: describing a tool, freezing its files, and running it.

mod builtin;
pub mod checks;
mod command;
mod description;
mod developers;
mod folder;
mod frozen;
pub mod generation;
pub mod keys;
mod mount;
mod python_environment;
pub mod samples;
mod variant;

pub use builtin::{Builtin, evosuite_runtime};
pub use command::CommandLine;
pub use description::{ToolDescription, ToolKind};
pub use developers::{DeveloperTests, TestSources};
pub use folder::{copy_classpath, true_names};
pub use frozen::FrozenTool;
pub use mount::{MountPoint, missing_jdk_homes};
pub use variant::{Parameter, Variant};
