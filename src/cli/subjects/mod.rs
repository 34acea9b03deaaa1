//! `joust subjects`.

mod defects4j;
mod pick;

use anyhow::Result;
use clap::Subcommand;
use subjects::{Subject, Version, catalogue};

use super::console;
use crate::java::subject::SubjectFinder;
use crate::util::text;

#[derive(Subcommand)]
pub enum SubjectsCommand {
    /// Print one line for each subject: its id, its class and where it comes from
    List {
        /// A subject file, a folder of them or a JUGE benchmarks.list [default: the bundled catalogue]
        file: Option<String>,
    },
    /// Write subject files for a seeded sample of a project's classes
    Pick(pick::PickArgs),
    /// Write subject files for bugs of a Defects4J installation
    Defects4j(defects4j::Defects4jArgs),
}

impl SubjectsCommand {
    pub fn execute(self) -> Result<()> {
        match self {
            Self::List { file } => Self::list(file),
            Self::Pick(command) => command.execute(),
            Self::Defects4j(command) => command.execute(),
        }
    }

    fn list(file: Option<String>) -> Result<()> {
        let all = file.map_or_else(|| Ok(catalogue::all()), |file| SubjectFinder::default().all(&file))?;
        let widest =
            |part: fn(&Subject) -> &str| all.iter().map(|subject| part(subject).chars().count()).max().unwrap_or(0);
        let (id, class) = (widest(|subject| subject.id.as_str()), widest(|subject| &subject.class));
        let line = |subject: &Subject| {
            let fault = if subject.buggy.is_some() { ", with a real fault" } else { "" };
            format!(
                "{:id$}  {:class$}  {}{fault}\n",
                subject.id,
                subject.class,
                text::escape_line(&origin(&subject.fixed))
            )
        };
        console::result(&all.iter().map(line).collect::<String>())
    }
}

fn origin(version: &Version) -> String {
    match version {
        Version::Maven { artifact, .. } => artifact.to_string(),
        Version::Sources { sources: path, .. } | Version::Built { classes: path, .. } => path.display().to_string(),
        _ => String::new(),
    }
}
