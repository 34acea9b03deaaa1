//! Finds the classes of a Maven release, a built Maven project, a folder or a jar.

use std::path::{Path, PathBuf};

use anyhow::Result;
use subjects::Coordinates;

use super::VersionEntry;
use crate::cache::{Cache, Input};
use crate::console;
use crate::exit::refuse;
use crate::files::{self, Links};
use crate::java::maven;

/// How a subject file names the project, and its classes.
pub fn locate(
    cache: &Cache,
    from: &str,
    sources: Option<&Path>,
    classpath: &[PathBuf],
) -> Result<(VersionEntry, Input)> {
    let mut entry =
        VersionEntry { classpath: classpath.iter().map(|path| files::real(path)).collect(), ..VersionEntry::default() };
    if !Path::new(from).exists() {
        let artifact: Coordinates = match from.parse() {
            Ok(artifact) => artifact,
            Err(problem) => refuse!("{} is no file or folder, and {problem}", from),
        };
        return Ok((VersionEntry { maven: Some(artifact.to_string()), ..entry }, maven::jar(cache, &artifact)?));
    }
    let root = files::real(Path::new(from));
    let present = |relative: &str| Some(root.join(relative)).filter(|path| path.is_dir());
    let classes = present("target/classes").unwrap_or(root.clone());
    entry.sources = sources.map(files::real).or_else(|| present("src/main/java"));
    for jars in present("target/dependency").iter() {
        let for_tests = test_scope_jars(cache, &root);
        let is_needed = |jar: &PathBuf| {
            jar.extension().is_some_and(|end| end == "jar") && !for_tests.iter().any(|name| jar.ends_with(name))
        };
        entry
            .classpath
            .extend(files::walk(jars, Links::Keep).flatten().map(|(_, jar)| jar.into_path()).filter(is_needed));
    }
    if !classes.is_dir() && files::open_zip(&classes).is_err() {
        refuse!("{} is neither a folder nor a jar; name the built classes", from);
    }
    let is_class = |file: &Path| file.extension().is_some_and(|end| end == "class");
    let input = if classes.is_dir() {
        cache.add_folder("classes.jar", &classes, Links::Follow, is_class)?
    } else {
        cache.add_file("classes.jar", &classes)?
    };
    Ok((VersionEntry { classes: Some(classes), ..entry }, input))
}

/// Maven copies these along with the others. On a subject's class path they would hide the libraries of a tool's tests.
fn test_scope_jars(cache: &Cache, project: &Path) -> Vec<String> {
    let pom = project.join("pom.xml");
    let listed = if pom.exists() { maven::test_scope_jars(cache, &pom) } else { Ok(Vec::new()) };
    listed.unwrap_or_else(|error| {
        console::warn(&format!(
            "the class path may hold jars that only the project's tests need; fill target/dependency with \
             `mvn dependency:copy-dependencies -DincludeScope=compile`. {error:#}"
        ));
        Vec::new()
    })
}
