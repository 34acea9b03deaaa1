//! A subject whose files are all known by their checksums.

use std::io::Read;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use subjects::Name;

use crate::cache::InputFile;
use crate::java::jdk::Jdk;
use crate::util::files;

const MAX_SOURCE: u64 = 8 << 20;

/// This is what a results folder keeps of a subject.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrozenSubject {
    pub id: Name,
    pub class: String,
    pub sources: Option<InputFile>,
    pub fixed: SubjectBuild,
    /// Laid over the fixed version.
    pub buggy: Option<SubjectBuild>,
    pub jdk: Jdk,
    pub jvm_args: Vec<String>,
    pub timezone: String,
    /// Whether its tests are compiled with `-parameters`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub parameter_names: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SubjectBuild {
    /// The coordinates, if it is a Maven release.
    pub maven: Option<String>,
    pub classes: InputFile,
    pub classpath: Vec<InputFile>,
}

impl FrozenSubject {
    pub fn inputs(&self) -> impl Iterator<Item = &InputFile> {
        let builds = [&self.fixed].into_iter().chain(&self.buggy);
        builds.flat_map(|build| [&build.classes].into_iter().chain(&build.classpath)).chain(&self.sources)
    }

    /// The path that the source of the class under test has by Java's convention, from the root of the packages.
    pub fn source_file(&self) -> String {
        format!("{}.java", self.class.split('$').next().unwrap_or_default().replace('.', "/"))
    }

    /// The text of that file, with `\n` for each line end, if it is there. `input` says where an input is.
    pub fn source(&self, input: impl Fn(&InputFile) -> PathBuf) -> Result<Option<String>> {
        let Some(archive) = self.sources.as_ref().map(input).filter(|file| file.exists()) else { return Ok(None) };
        let mut archive = files::open_zip(&archive)?;
        let wanted = format!("/{}", self.source_file());
        let found =
            archive.file_names().filter(|name| format!("/{name}").ends_with(&wanted)).min_by_key(|name| name.len());
        let Some(name) = found.map(str::to_owned) else { return Ok(None) };
        let mut bytes = Vec::new();
        archive.by_name(&name)?.take(MAX_SOURCE).read_to_end(&mut bytes)?;
        Ok(Some(String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n")))
    }
}

/// Whether a file, named from the class path's root, has a name that the class under test or one nested in it could have.
pub fn is_under_test(class: &str, file: &str) -> bool {
    let rest = file.strip_suffix(".class").and_then(|name| name.strip_prefix(&class.replace('.', "/")));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
}
