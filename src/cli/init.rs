//! `joust init`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::console;
use crate::util::exit::{BadInput, refuse};
use crate::util::files;

const SMOKE_TEST: &str = include_str!("../../templates/wrappers/SmokeTest.java");

#[derive(Args)]
pub struct InitArgs {
    /// The round file [default: round.yaml], or the wrapper's folder [default: mytool]. Nothing is overwritten
    path: Option<PathBuf>,
    /// Write a working wrapper in this language, and no round file
    #[arg(long, value_enum, value_name = "LANGUAGE", ignore_case = true)]
    wrapper: Option<WrapperLanguage>,
}

#[derive(Clone, Copy, ValueEnum)]
enum WrapperLanguage {
    #[value(alias = "sh", alias = "bash")]
    Shell,
    Python,
    Java,
}

impl WrapperLanguage {
    fn files(self) -> Vec<(&'static str, &'static str)> {
        let mut files = match self {
            Self::Shell => vec![("runtool", include_str!("../../templates/wrappers/shell.sh"))],
            Self::Python => vec![("runtool", include_str!("../../templates/wrappers/python.py"))],
            Self::Java => vec![
                ("runtool", include_str!("../../templates/wrappers/java.sh")),
                ("Wrapper.java", include_str!("../../templates/wrappers/Wrapper.java")),
            ],
        };
        files.push(("SmokeTest.template", SMOKE_TEST));
        files
    }
}

impl InitArgs {
    pub fn execute(self) -> Result<()> {
        let path = self.path.unwrap_or(if self.wrapper.is_some() { "mytool" } else { "round.yaml" }.into());
        let name = path.display();
        let (contents, next): (Vec<(PathBuf, &str)>, _) = match self.wrapper {
            None => {
                (vec![(path.clone(), include_str!("../../examples/short.yaml"))], format!("run {name} --out results"))
            }
            Some(language) => (
                language.files().into_iter().map(|(file, text)| (path.join(file), text)).collect(),
                format!("check {name}"),
            ),
        };
        if let Some((file, _)) = contents.iter().find(|(file, _)| file.symlink_metadata().is_ok()) {
            refuse!("cannot write {}: it is there already; choose a new name", file.display());
        }
        let write = |file: &Path, text: &str| {
            if text.starts_with("#!") { files::write_program(file, text) } else { files::write(file, text) }
        };
        contents
            .iter()
            .try_for_each(|(file, text)| write(file, text))
            .map_err(|error| BadInput(format!("{error:#}; choose another place")))?;
        console::note(&format!("wrote {name}; next: joust {next}"));
        Ok(())
    }
}
