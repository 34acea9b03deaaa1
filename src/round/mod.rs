//! A round: from its file, through its trials, into the results folder.

mod cost;
mod definition;
mod executor;
mod file;
mod lanes;
mod local;
mod models;
mod prepare;
mod ready_subjects;
mod rules;
mod secrets;
pub mod slurm;
mod status;
mod stored_suites;
mod sweep;
mod tool_entry;

pub use cost::GreatestCost;
pub use definition::{Implied, Round};
pub use executor::{Execution, Executor, Phases, PreparedRound, as_the_tool_left_it};
pub use lanes::in_lanes;
pub use local::LocalExecutor;
pub use models::ModelAccess;
pub use prepare::{prepare_round, prepare_stored};
pub use rules::find_rules;
pub use status::RoundStatus;
