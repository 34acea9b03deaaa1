//! `joust subjects`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use subjects::{Subject, Version, catalogue};

use crate::console;

#[derive(Subcommand)]
pub enum Subjects {
    /// Print one line for each subject: its id, its class and where it comes from
    List {
        /// A subject file or a JUGE benchmarks.list [default: the bundled catalogue]
        file: Option<PathBuf>,
    },
}

impl Subjects {
    pub fn execute(self) -> Result<()> {
        let Self::List { file } = self;
        let all = file.map_or_else(|| Ok(catalogue::all()), |file| subjects::read(&file))?;
        let widest =
            |part: fn(&Subject) -> &str| all.iter().map(|subject| part(subject).chars().count()).max().unwrap_or(0);
        let (id, class) = (widest(|subject| subject.id.as_str()), widest(|subject| &subject.class));
        let line = |subject: &Subject| {
            let fault = if subject.buggy.is_some() { ", with a real fault" } else { "" };
            format!(
                "{:id$}  {:class$}  {}{fault}\n",
                subject.id,
                subject.class,
                console::inline(&origin(&subject.fixed))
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
