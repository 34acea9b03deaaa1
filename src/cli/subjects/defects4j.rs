//! `joust subjects defects4j`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use crate::cli::console;
use crate::language::{BugRange, Defects4jInstallation};

#[derive(Args)]
pub struct Defects4jArgs {
    /// As in Lang-45, or Lang-1..10
    #[arg(value_name = "BUG", required = true)]
    bugs: Vec<BugRange>,
    /// The folder for the subject files and the projects' files
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// The installation [default: that of the defects4j on PATH]
    #[arg(long, value_name = "DIR", env = "D4J_HOME")]
    home: Option<PathBuf>,
}

impl Defects4jArgs {
    pub fn execute(self) -> Result<()> {
        let installation = Defects4jInstallation::find(self.home.as_deref())?;
        let mut wanted = Vec::new();
        for bugs in &self.bugs {
            wanted.extend(installation.numbers(bugs)?.into_iter().map(|number| (&bugs.project, number)));
        }
        let mut failed = 0;
        for (project, number) in wanted {
            console::note(&format!("checking out {project}-{number}"));
            match installation.subjects(project, number, &self.out) {
                Ok(subjects) => {
                    for subject in subjects {
                        let file = subject.write(&self.out, &format!("Bug {number} of {project} in Defects4J."))?;
                        console::result(&file.display().to_string())?;
                    }
                }
                Err(error) => {
                    console::warn(&format!("{project}-{number}: {error:#}"));
                    failed += 1;
                }
            }
        }
        ensure!(failed == 0, "{failed} bug(s) have no subject file; the others are written");
        Ok(())
    }
}
