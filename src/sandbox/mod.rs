//! Starts every process: sandboxes for contestants' code, and helpers that joust trusts.

mod bubblewrap;
pub mod channel;
pub mod cores;
mod file_listing;
mod helper;
mod host;
pub mod init;
mod isolation;
mod limits;
mod log;
mod mount_point;
mod own_program;
mod placeholders;
mod process;
mod protocol;
mod spec;
mod stage;
mod usage;
mod user;
mod warm;

pub use bubblewrap::is_visible;
pub use file_listing::FileListing;
pub use helper::{HelperOutput, ask_helper, run_helper, run_helper_in, shell_words, start_helper};
pub use host::Host;
pub use isolation::{Enforcement, Isolation};
pub use limits::Limits;
pub use log::{BoundedLog, shortened};
pub use mount_point::MountPoint;
pub use placeholders::Placeholders;
pub use process::{ProcessEvent, SandboxProcess};
pub use protocol::{EndCause, ProcessEnd, SnapshotOrder, StreamWiring};
pub use spec::SandboxSpec;
pub use stage::Stage;
pub use usage::{installed_memory, processor, thread_cpu};
pub use warm::{FrozenProcess, PlaceInSeries, RunnerProcess, WarmProcesses, WarmRuns};
