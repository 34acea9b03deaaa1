//! A round: from its file, through its trials, into the results folder.

mod definition;
mod executor;
mod file;
mod lanes;
mod local;
mod prepare;
mod secrets;
pub mod slurm;
mod status;
mod sweep;
mod tool_entry;

pub use definition::{EVOSUITE_JDK, Round};
pub use executor::{Execution, Executor, Phases, PreparedRound};
pub use file::find_rules;
pub use lanes::in_lanes;
pub use local::LocalExecutor;
pub use prepare::{announce_jdk_homes, prepare_round, prepare_stored};
pub use status::RoundStatus;
