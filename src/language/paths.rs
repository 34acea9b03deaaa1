//! Whether the files and folders that a subject names are there.

use anyhow::Result;
use subjects::{NamedPath, PathKind, Subject, juge};

use crate::util::files;

pub fn check_paths(subject: &Subject) -> Result<()> {
    for NamedPath { key, path, kind, .. } in subject.paths().into_iter().filter(|it| it.kind != PathKind::File) {
        let problem = match path.metadata() {
            Err(cause) if juge::is_entry(subject) => format!(
                "{}: {cause}; say where {} really is, with `benchmarks` in a round file or --benchmarks",
                path.display(),
                juge::ROOT
            ),
            Err(cause) => format!("{}: {cause}; paths are relative to this file", path.display()),
            Ok(found) if found.is_dir() => continue,
            Ok(_) if kind == PathKind::Folder => {
                format!("{} is not a folder; name the one that holds it", path.display())
            }
            Ok(_) if files::open_zip(path).is_ok() => continue,
            Ok(_) => format!("{} is neither a folder nor a jar; name the root of the packages", path.display()),
        };
        return Err(subject.error(&key, problem).into());
    }
    Ok(())
}
