//! Coding agents: programs that npm or pip fetches, and that work on a prompt with a model.

mod description;
mod installation;

pub use description::{Agent, AgentVersion};
pub use installation::InstalledAgent;
