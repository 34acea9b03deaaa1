//! A subject's classes as its JDK sees them, and the form in which they go on a class path.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Build, Frozen, is_under_test};
use crate::cache::Cache;
use crate::files::{self, Links};
use crate::java::archive::{self, MANIFEST, VERSIONS};

/// The fixed version as a folder: with its classes for this JDK, and open to tests in its packages.
pub fn fixed_classes(cache: &Cache, subject: &Frozen) -> Result<PathBuf> {
    let (classes, release) = (&subject.fixed.classes, subject.jdk.release);
    if !is_jar(cache, &subject.fixed)? {
        return cache.unpacked(classes);
    }
    cache.entry("unpacked", &format!("{}-{release}", classes.sha256), |folder| {
        files::unpack(&cache.path(classes), folder)?;
        if is_multi_release(folder) {
            archive::flatten_versions(folder, release)?;
        }
        archive::unseal(folder)
    })
}

/// What the buggy version lays over the fixed one. `types` are the classes under test, and `fixed` has them.
pub fn buggy_changes(
    cache: &Cache,
    subject: &Frozen,
    buggy: &Build,
    fixed: &Path,
    types: &[String],
) -> Result<PathBuf> {
    let (release, is_one_class) = (subject.jdk.release, buggy.maven.is_some());
    let key = files::fingerprint(&(&buggy.classes, release, is_one_class.then_some((&subject.class, fixed, types))));
    cache.entry("unpacked", &key, |folder| {
        files::unpack(&cache.path(&buggy.classes), folder)?;
        if is_one_class && folder.join(VERSIONS).exists() || is_multi_release(folder) {
            archive::flatten_versions(folder, release)?;
        }
        if is_one_class {
            let taken: Vec<PathBuf> =
                files::walk(folder, Links::Keep).map(|item| Ok(item?.0)).collect::<Result<_>>()?;
            for file in taken.iter().filter(|file| is_under_test(&subject.class, &file.to_string_lossy())) {
                // It was taken for its name, and is a neighbour that is not nested.
                if fixed.join(file).exists() && !types.iter().any(|name| file.with_extension("") == Path::new(name)) {
                    fs::remove_file(folder.join(file))?;
                }
            }
        }
        archive::unseal(folder)
    })
}

/// Whether a version came as a jar. Its tests get a jar too, since only a jar gives its packages a manifest.
pub fn is_jar(cache: &Cache, build: &Build) -> Result<bool> {
    Ok(build.maven.is_some() || archive::is_compressed(&cache.path(&build.classes))?)
}

fn is_multi_release(folder: &Path) -> bool {
    let manifest = String::from_utf8_lossy(&fs::read(folder.join(MANIFEST)).unwrap_or_default()).into_owned();
    archive::attribute(&manifest, "Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true"))
}
