//! The files and folders that a subject names.

use std::path::{Path, PathBuf};

use anyhow::Result;
use subjects::{Subject, Trigger, Version};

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
        Version::PythonSources { sources, .. } => VersionPaths { sources: Some(sources), ..none },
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

/// Those of its trigger and of the project's own tests, each with its key. The tests' libraries are not among them.
pub fn test_paths(subject: &Subject) -> Vec<(&'static str, &Path)> {
    let mut paths = Vec::new();
    if let Some(Trigger::Folder(folder)) = &subject.trigger {
        paths.push(("trigger", folder.as_path()));
    }
    if let Some(tests) = &subject.tests {
        paths.extend([("tests.sources", tests.sources.as_path()), ("tests.classes", &tests.classes)]);
        paths.extend(tests.workdir.as_deref().map(|folder| ("tests.workdir", folder)));
    }
    paths
}

/// Refuses a subject that names a jar or folder that is not there.
pub fn check_paths(subject: &Subject) -> Result<()> {
    let check = |key: &str, path: &Path, may_be_jar: bool| {
        let problem = match path.metadata() {
            Err(cause) if subject.from_juge => format!(
                "{}: {cause}; say where {JUGE_ROOT} really is, with `benchmarks` in a round file or --benchmarks",
                path.display()
            ),
            Err(cause) => format!("{}: {cause}; paths are relative to this file", path.display()),
            Ok(found) if found.is_dir() => return Ok(()),
            Ok(_) if !may_be_jar => format!("{} is not a folder; name the one that holds it", path.display()),
            Ok(_) if files::open_zip(path).is_ok() => return Ok(()),
            Ok(_) => format!("{} is neither a folder nor a jar; name the root of the packages", path.display()),
        };
        Err(subject.error(key, problem))
    };
    let check_classpath = |key: &str, classpath: &[PathBuf]| {
        (0..).zip(classpath).try_for_each(|(index, entry)| check(&format!("{key}.classpath[{index}]"), entry, true))
    };
    for (key, version) in [("fixed", Some(&subject.fixed)), ("buggy", subject.buggy.as_ref())] {
        let VersionPaths { sources, classes, classpath, .. } = version.map(version_paths).unwrap_or_default();
        for (place, path) in [("sources", sources), ("classes", classes)] {
            path.map_or(Ok(()), |path| check(&format!("{key}.{place}"), path, true))?;
        }
        check_classpath(key, classpath)?;
    }
    test_paths(subject).into_iter().try_for_each(|(key, folder)| check(key, folder, false))?;
    Ok(subject.tests.iter().try_for_each(|tests| check_classpath("tests", &tests.classpath))?)
}
