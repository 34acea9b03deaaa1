//! `joust subjects`.

mod check;
mod defects4j;
mod git;
mod list;
mod mine;
mod pick;
mod project;
mod shared_args;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub enum SubjectsCommand {
    /// Print one line for each subject: its id, its class and where it comes from
    List(list::ListArgs),
    /// Try subjects before a round: each loads, its trigger reveals its fault, and the baseline can test it
    Check(check::SubjectCheckArgs),
    /// Write subject files for a seeded sample of a library's classes or modules
    Pick(pick::PickArgs),
    /// Write subject files for a Maven, Gradle or Python project. This runs the project's own build, outside the sandbox
    Project(project::ProjectArgs),
    /// Write subject files for the classes that a commit fixes. This runs the project's own build, outside the sandbox
    Git(git::GitArgs),
    /// Write subject files for each commit whose tests reveal what it fixes. This runs the project's own build, outside the sandbox
    Mine(mine::MineArgs),
    /// Write subject files for bugs of a Defects4J installation
    Defects4j(defects4j::Defects4jArgs),
}

impl SubjectsCommand {
    pub fn execute(self) -> Result<()> {
        match self {
            Self::List(command) => command.execute(),
            Self::Check(command) => command.execute(),
            Self::Pick(command) => command.execute(),
            Self::Project(command) => command.execute(),
            Self::Git(command) => command.execute(),
            Self::Mine(command) => command.execute(),
            Self::Defects4j(command) => command.execute(),
        }
    }
}
