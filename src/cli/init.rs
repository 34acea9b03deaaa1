//! `joust init`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use subjects::SubjectLanguage;

use super::console;
use crate::util::exit::{BadInput, refuse};
use crate::util::files;

const SMOKE_TEST: &str = include_str!("../../templates/wrappers/SmokeTest.java");
const SMOKE_TEST_OF_MODULE: &str = include_str!("../../templates/wrappers/smoke_test.py");

#[derive(Args)]
pub struct InitArgs {
    /// The round file [default: round.yaml], or the wrapper's folder [default: mytool]. Nothing is overwritten
    path: Option<PathBuf>,
    /// Write a working wrapper in this language, and no round file
    #[arg(long, value_enum, value_name = "LANGUAGE", ignore_case = true)]
    wrapper: Option<WrapperLanguage>,
    /// The language of the subjects: java or python
    #[arg(long, default_value = "java")]
    language: SubjectLanguage,
}

#[derive(Clone, Copy, ValueEnum)]
enum WrapperLanguage {
    #[value(alias = "sh", alias = "bash")]
    Shell,
    Python,
    Java,
}

impl WrapperLanguage {
    /// Of a wrapper that writes tests for subjects in this language.
    fn files(self, language: SubjectLanguage) -> Result<Vec<(&'static str, &'static str)>> {
        let (java, python) = (("SmokeTest.template", SMOKE_TEST), ("test_smoke.template", SMOKE_TEST_OF_MODULE));
        Ok(match (self, language == SubjectLanguage::Python) {
            (Self::Shell, false) => vec![("runtool", include_str!("../../templates/wrappers/shell.sh")), java],
            (Self::Shell, true) => vec![("runtool", include_str!("../../templates/wrappers/for_modules.sh")), python],
            (Self::Python, false) => vec![("runtool", include_str!("../../templates/wrappers/python.py")), java],
            (Self::Python, true) => vec![("runtool", include_str!("../../templates/wrappers/for_modules.py")), python],
            (Self::Java, false) => vec![
                ("runtool", include_str!("../../templates/wrappers/java.sh")),
                ("Wrapper.java", include_str!("../../templates/wrappers/Wrapper.java")),
                java,
            ],
            (Self::Java, true) => refuse!("a tool for Python gets no JDK; choose --wrapper python or --wrapper shell"),
        })
    }
}

impl InitArgs {
    pub fn execute(self) -> Result<()> {
        let path = self.path.unwrap_or(if self.wrapper.is_some() { "mytool" } else { "round.yaml" }.into());
        let (name, is_python) = (path.display(), self.language == SubjectLanguage::Python);
        let (contents, next): (Vec<(PathBuf, &str)>, _) = match self.wrapper {
            None => {
                let python = include_str!("../../examples/python.yaml");
                let round = if is_python { python } else { include_str!("../../examples/short.yaml") };
                (vec![(path.clone(), round)], format!("run {name} --out results"))
            }
            Some(wrapper) => (
                wrapper.files(self.language)?.into_iter().map(|(file, text)| (path.join(file), text)).collect(),
                format!("check {name}{}", if is_python { " --language python" } else { "" }),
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
