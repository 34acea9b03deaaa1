//! A subject's classes as its JDK sees them, and the form in which they go on a class path.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::frozen::{FrozenClass, SubjectBuild, is_under_test};
use crate::cache::Cache;
use crate::language::java::jar_file::{self, MANIFEST, VERSIONS};
use crate::util::files::{self, Links};

/// The fixed version as a folder: with its classes for this JDK, and open to tests in its packages.
pub fn fixed_classes(cache: &Cache, subject: &FrozenClass) -> Result<PathBuf> {
    let (classes, release) = (&subject.fixed.classes, subject.jdk.release);
    if !is_jar(cache, &subject.fixed)? {
        return cache.unpacked(classes);
    }
    cache.entry("unpacked", &format!("{}-{release}", classes.sha256), |folder| {
        files::unpack(&cache.path(classes), folder)?;
        if is_multi_release(folder) {
            jar_file::flatten_versions(folder, release)?;
        }
        jar_file::unseal(folder)
    })
}

/// What the buggy version lays over the fixed one. `types` are the classes under test, and `fixed` has them.
pub fn buggy_changes(
    cache: &Cache,
    subject: &FrozenClass,
    buggy: &SubjectBuild,
    fixed: &Path,
    types: &[String],
) -> Result<PathBuf> {
    let (release, is_one_class) = (subject.jdk.release, buggy.maven.is_some());
    let key = files::fingerprint(&(&buggy.classes, release, is_one_class.then_some((&subject.class, fixed, types))));
    cache.entry("unpacked", &key, |folder| {
        files::unpack(&cache.path(&buggy.classes), folder)?;
        if is_one_class && folder.join(VERSIONS).exists() || is_multi_release(folder) {
            jar_file::flatten_versions(folder, release)?;
        }
        if is_one_class {
            let taken: Vec<PathBuf> =
                files::walk(folder, Links::Keep).map(|item| Ok(item?.0)).collect::<Result<_>>()?;
            for file in taken.iter().filter(|file| is_under_test(&subject.class, &file.to_string_lossy())) {
                // Its name looks nested, but it is a separate class.
                if fixed.join(file).exists() && !types.iter().any(|name| file.with_extension("") == Path::new(name)) {
                    fs::remove_file(folder.join(file))?;
                }
            }
        }
        jar_file::unseal(folder)
    })
}

/// Whether a version came as a jar. Its tests get a jar too, since only a jar gives its packages a manifest.
pub fn is_jar(cache: &Cache, build: &SubjectBuild) -> Result<bool> {
    Ok(build.is_jar || build.maven.is_some() || jar_file::is_compressed(&cache.path(&build.classes))?)
}

fn is_multi_release(folder: &Path) -> bool {
    let manifest = String::from_utf8_lossy(&fs::read(folder.join(MANIFEST)).unwrap_or_default()).into_owned();
    jar_file::attribute(&manifest, "Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true"))
}
