//! Where the files that lie among a suite's sources belong on its class path.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::util::files::{self, Links};

/// Where Maven keeps a project's test resources, and what it builds.
const MAVEN_RESOURCES: &str = "src/test/resources";
const MAVEN_OUTPUT: &str = "target";

/// A folder of the suite, and the folder of the class path that it stands for.
pub type SourceRoot = (PathBuf, PathBuf);

/// The root that a source file shows, given a class that it declares.
pub fn root_of(source: &Path, class: &str) -> SourceRoot {
    let folder = source.parent().unwrap_or(Path::new(""));
    let package: PathBuf = class.rsplit_once('.').map_or("", |(package, _)| package).split('.').collect();
    match folder.ancestors().nth(package.iter().count()).filter(|_| folder.ends_with(&package)) {
        Some(root) => (root.to_owned(), PathBuf::new()),
        None => (folder.to_owned(), package),
    }
}

/// Copies the suite's resources into `classpath`. If they are laid out as for Maven, `home` gets them too, at their
/// usual place. Returns whether there are any.
pub fn lay_out(suite: &Path, roots: &BTreeSet<SourceRoot>, classpath: &Path, home: &Path) -> Result<bool> {
    let beside_java =
        roots.iter().filter(|(root, _)| root.ends_with("java")).map(|(root, _)| root.with_file_name("resources"));
    let maven_roots: Vec<PathBuf> = beside_java.chain([MAVEN_RESOURCES.into()]).collect();
    let mut is_maven = roots.iter().any(|(root, _)| root.ends_with("test/java"));
    for item in files::walk(suite, Links::Keep) {
        let (relative, entry) = item?;
        let in_maven_root = maven_roots.iter().find_map(|root| relative.strip_prefix(root).ok());
        // Resources come before the subject, as under Maven, and must not replace its classes.
        let is_code = |end| end == "class" || end == "java" && in_maven_root.is_none();
        if !entry.file_type().is_file() || relative.extension().is_some_and(is_code) {
            continue;
        }
        let nearest =
            roots.iter().rev().find_map(|(root, package)| Some(package.join(relative.strip_prefix(root).ok()?)));
        let places = [in_maven_root.map(Path::to_owned), nearest, Some(relative.clone())];
        for place in places.into_iter().flatten() {
            copy_if_free(entry.path(), classpath, &place)?;
        }
        if let Some(inner) = in_maven_root {
            copy_if_free(entry.path(), home, &Path::new(MAVEN_RESOURCES).join(inner))?;
            is_maven = true;
        }
    }
    if is_maven && home.join(MAVEN_OUTPUT).symlink_metadata().is_err() {
        fs::create_dir(home.join(MAVEN_OUTPUT))?;
    }
    Ok(classpath.exists())
}

/// An existing file stays, and nothing is written through a link.
fn copy_if_free(file: &Path, root: &Path, place: &Path) -> Result<()> {
    let is_blocked = |above: &Path| root.join(above).symlink_metadata().is_ok_and(|there| !there.is_dir());
    let target = root.join(place);
    if target.exists() || place.ancestors().any(is_blocked) {
        return Ok(());
    }
    fs::create_dir_all(target.parent().unwrap_or(root))?;
    Ok(fs::copy(file, &target).map(drop)?)
}

#[test]
fn a_source_shows_the_root_of_its_packages_or_else_its_own_package() {
    let root = |source: &str, class| root_of(Path::new(source), class);
    assert_eq!(root("src/test/java/a/b/T.java", "a.b.T"), ("src/test/java".into(), "".into()));
    assert_eq!(root("flat/T.java", "a.b.T$Inner"), ("flat".into(), "a/b".into()));
    assert_eq!(root("T.java", "T"), ("".into(), "".into()));
}
