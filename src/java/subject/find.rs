//! Finds the subjects that a name stands for.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use subjects::{Subject, Version, catalogue};
use tracing::warn;
use wildmatch::WildMatch;

use super::paths::{JUGE_ROOT, check_paths};
use crate::util::exit::{BadInput, refuse};

#[derive(Default)]
pub struct SubjectFinder {
    /// What names are relative to.
    pub base: PathBuf,
    /// Where [`JUGE_ROOT`] really is.
    pub benchmarks: Option<PathBuf>,
}

impl SubjectFinder {
    /// A subject file, a folder of them, a JUGE list or a bundled id. `#PATTERN` after it chooses by id.
    pub fn all(&self, name: &str) -> Result<Vec<Subject>> {
        let name = name.trim().replace('\\', "/");
        let (name, pattern) = name.rsplit_once('#').filter(|_| !self.base.join(&name).exists()).unwrap_or((&name, "*"));
        let path = self.base.join(name);
        let mut subjects = match catalogue::find(name) {
            _ if path.is_file() => subjects::read(&path)?,
            Some(bundled) => vec![bundled],
            None if path.is_dir() => in_folder(&path)?,
            None => refuse!("{} is no file, and {name:?} is no bundled id (see `joust subjects list`)", path.display()),
        };
        let matcher = WildMatch::new_case_insensitive(pattern);
        subjects.retain(|subject| matcher.matches(subject.id.as_str()));
        if subjects.is_empty() {
            refuse!("{} has no subject {pattern}; `joust subjects list` shows what it has", path.display());
        }
        let dropped: Vec<PathBuf> =
            subjects.iter_mut().filter(|subject| subject.from_juge).flat_map(|subject| self.locate(subject)).collect();
        if let Some(first) = dropped.first() {
            warn!(
                "{}: {} path(s) are left out, since they are missing or hold the whole project, such as {}",
                path.display(),
                dropped.len(),
                first.display()
            );
        }
        Ok(subjects)
    }

    pub fn one(&self, name: &str) -> Result<Subject> {
        let several = |_| BadInput(format!("{name} lists several subjects; choose one, as in {name}#ID"));
        let [subject] = self.all(name)?.try_into().map_err(several)?;
        check_paths(&subject)?;
        Ok(subject)
    }

    /// Points a JUGE entry at this machine's files. Removes and returns the paths that JUGE would silently ignore.
    fn locate(&self, subject: &mut Subject) -> Vec<PathBuf> {
        let Version::Built { sources, classes, classpath, .. } = &mut subject.fixed else { return Vec::new() };
        for path in sources.iter_mut().chain([&mut *classes]).chain(classpath.iter_mut()) {
            if let (Some(root), Ok(inside)) = (&self.benchmarks, path.strip_prefix(JUGE_ROOT)) {
                *path = root.join(inside);
            }
        }
        // Then the project is absent as a whole, which is an error of its own.
        if !classes.exists() {
            return Vec::new();
        }
        let useless = |entry: &mut PathBuf| !entry.exists() || entry != classes && classes.starts_with(entry);
        classpath.extract_if(.., useless).chain(sources.take_if(|sources| !sources.exists())).collect()
    }
}

/// Its `*.yaml`, and the `subject.yaml` of each folder in it.
fn in_folder(folder: &Path) -> Result<Vec<Subject>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let file = if path.is_dir() { path.join("subject.yaml") } else { path };
        files.extend((file.is_file() && file.extension().is_some_and(|end| end == "yaml")).then_some(file));
    }
    files.sort();
    Ok(files.iter().map(|file| subjects::read(file)).collect::<Result<Vec<_>, _>>()?.concat())
}
