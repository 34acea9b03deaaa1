//! Chooses the bulky parts of a tool's folder that its tests seem not to use, so that no run needs a copy of them.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use walkdir::WalkDir;

use super::project_files::ProjectFiles;
use super::{ClasspathEntry, FrozenSubject, Submission, SuiteOrigin};
use crate::cache::Cache;
use crate::util::files;

/// An entry with fewer files, and fewer bytes, is quick to copy.
const MANY_FILES: usize = 200;
const MANY_BYTES: u64 = 8 << 20;

/// Entries at the folder's top. One that some code names is never among them, since a placeholder does not notice a mere
/// look at its type. Nor is one that the tool has changed, or that has Java's code.
pub fn choose(cache: &Cache, subject: &dyn FrozenSubject, submission: &Submission) -> Result<BTreeSet<OsString>> {
    let layers = submission.layers.split_first().filter(|_| submission.origin != SuiteOrigin::Developers);
    let Some((first, later)) = layers else { return Ok(BTreeSet::new()) };
    let (first, of_subject) = (&files::real(first), subject.world().folder(cache)?);
    // The project's own files are laid among the tool's.
    let of_tests = subject.world().task.existing_tests().map(|tests| cache.unpacked(&tests.sources)).transpose()?;
    let of_subject = Vec::from_iter(of_subject.into_iter().chain(of_tests));
    let on_classpath = submission.classpath.iter().filter_map(|entry| match entry {
        ClasspathEntry::Tool(path) => Some(files::real(&first.join(path))),
        ClasspathEntry::System(_) => None,
    });
    let in_use: Vec<_> = on_classpath.chain(submission.deleted.iter().map(|it| first.join(it))).collect();
    let mut bulky = Vec::new();
    for entry in first.read_dir()? {
        let (name, path) = entry.map(|it| (it.file_name(), it.path()))?;
        let is_used = later.iter().chain(&of_subject).any(|layer| layer.join(&name).symlink_metadata().is_ok())
            || in_use.iter().any(|used| used.starts_with(&path) || path.starts_with(used))
            || ["temp", "tests", "src", "target"].iter().any(|own| name == *own);
        bulky.extend((!is_used && is_bulky_data(&path)).then_some(name));
    }
    if bulky.is_empty() {
        return Ok(BTreeSet::new());
    }
    let mut code = ProjectFiles::whole(first);
    code.note_names_in_files(files::listing(&[&submission.suite])?.values())?;
    code.note_names_in(&subject.source(&|input| cache.path(input))?.unwrap_or_default());
    if let SuiteOrigin::Project(Some(place)) = &submission.origin {
        code.note_names_in(&place.to_string_lossy());
    }
    Ok(bulky.into_iter().filter(|name| !code.is_named(name.as_ref())).collect())
}

fn is_bulky_data(path: &Path) -> bool {
    let all: Vec<_> = WalkDir::new(path).follow_root_links(false).into_iter().flatten().collect();
    let size = || all.iter().flat_map(walkdir::DirEntry::metadata).map(|file| file.len()).sum::<u64>();
    let is_code = |file: &Path| file.extension().is_some_and(|end| end == "jar" || end == "class");
    !all.iter().any(|entry| is_code(entry.path())) && (all.len() >= MANY_FILES || size() >= MANY_BYTES)
}
