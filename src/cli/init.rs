//! `joust init`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use subjects::SubjectLanguage;

use super::console;
use crate::language;
use crate::util::exit::{BadInput, refuse};
use crate::util::files;

#[derive(Args)]
pub struct InitArgs {
    /// The round file [default: round.yaml], or the wrapper's folder [default: mytool]. Nothing is overwritten
    path: Option<PathBuf>,
    /// Write a working wrapper in this language, and no round file
    #[arg(long, value_enum, value_name = "LANGUAGE", ignore_case = true)]
    wrapper: Option<WrapperLanguage>,
    /// The language of the subjects: java or python
    #[arg(long, default_value_t = language::USUAL)]
    language: SubjectLanguage,
}

#[derive(Clone, Copy, ValueEnum)]
enum WrapperLanguage {
    #[value(alias = "sh", alias = "bash")]
    Shell,
    Python,
    Java,
}

impl InitArgs {
    pub fn execute(self) -> Result<()> {
        let path = self.path.unwrap_or(if self.wrapper.is_some() { "mytool" } else { "round.yaml" }.into());
        let (name, language) = (path.display(), language::of(self.language));
        let (contents, next): (Vec<(PathBuf, &str)>, _) = match self.wrapper.and_then(|it| it.to_possible_value()) {
            None => (vec![(path.clone(), language.round_file)], format!("run {name} --out results")),
            Some(wrapper) => {
                let Some((_, files)) = language.wrappers.iter().find(|(kind, _)| *kind == wrapper.get_name()) else {
                    let offered: Vec<String> =
                        language.wrappers.iter().map(|(kind, _)| format!("--wrapper {kind}")).collect();
                    refuse!(
                        "a tool for {} could not run such a wrapper; choose {}",
                        language.name,
                        offered.join(" or ")
                    );
                };
                let flag =
                    (self.language != language::USUAL).then(|| format!(" --language {}", language.name).to_lowercase());
                (
                    files.iter().map(|&(file, text)| (path.join(file), text)).collect(),
                    format!("check {name}{}", flag.unwrap_or_default()),
                )
            }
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
