//! The files and folders that a subject names.

use std::path::{Path, PathBuf};

use anyhow::Result;
use subjects::{Subject, Version};

use crate::util::files;

/// Where JUGE's lists have their projects.
pub const JUGE_ROOT: &str = "/var/benchmarks";

#[derive(Default)]
pub struct VersionPaths<'a> {
    pub sources: Option<&'a Path>,
    pub classes: Option<&'a Path>,
    pub patch: Option<&'a Path>,
    pub classpath: &'a [PathBuf],
}

pub fn version_paths(version: &Version) -> VersionPaths<'_> {
    let none = VersionPaths::default();
    match version {
        Version::Sources { sources, classpath, .. } => VersionPaths { sources: Some(sources), classpath, ..none },
        Version::Built { sources, classes, classpath, .. } => {
            VersionPaths { sources: sources.as_deref(), classes: Some(classes), classpath, ..none }
        }
        Version::Maven { classpath, .. } => VersionPaths { classpath, ..none },
        Version::Patch { patch, .. } => VersionPaths { patch: Some(patch), ..none },
        _ => none,
    }
}

impl<'a> VersionPaths<'a> {
    /// All but its libraries.
    pub fn own(&self) -> Vec<&'a Path> {
        [self.sources, self.classes, self.patch].into_iter().flatten().collect()
    }
}

/// Refuses a subject that names a jar or folder that is not there.
pub fn check_paths(subject: &Subject) -> Result<()> {
    for (key, version) in [("fixed", Some(&subject.fixed)), ("buggy", subject.buggy.as_ref())] {
        let VersionPaths { sources, classes, classpath, .. } = version.map(version_paths).unwrap_or_default();
        let named = [("sources".to_owned(), sources), ("classes".to_owned(), classes)];
        let listed =
            classpath.iter().enumerate().map(|(index, path)| (format!("classpath[{index}]"), Some(path.as_path())));
        for (place, path) in named.into_iter().chain(listed).filter_map(|(place, path)| Some((place, path?))) {
            let problem = match path.metadata() {
                Err(cause) if subject.from_juge => format!(
                    "{}: {cause}; say where {JUGE_ROOT} really is, with `benchmarks` in a round file or --benchmarks",
                    path.display()
                ),
                Err(cause) => format!("{}: {cause}; paths are relative to this file", path.display()),
                Ok(found) if !found.is_dir() && files::open_zip(path).is_err() => {
                    format!("{} is neither a folder nor a jar; name the root of the packages", path.display())
                }
                Ok(_) => continue,
            };
            return Err(subject.error(&format!("{key}.{place}"), problem).into());
        }
    }
    Ok(())
}
