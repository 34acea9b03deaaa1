//! Finds the classes of a Maven release, a built Maven project, a folder or a jar.

use std::path::{Path, PathBuf};

use anyhow::Result;
use subjects::{Coordinates, Version};
use tracing::warn;

use crate::cache::{Cache, InputFile};
use crate::java::maven;
use crate::util::exit::refuse;
use crate::util::files::{self, Links};

/// The project as a subject's version, and its classes.
pub fn locate(
    cache: &Cache,
    from: &str,
    sources: Option<&Path>,
    classpath: &[PathBuf],
) -> Result<(Version, InputFile)> {
    let mut classpath: Vec<PathBuf> = classpath.iter().map(|path| files::real(path)).collect();
    if !Path::new(from).exists() {
        let artifact: Coordinates = match from.parse() {
            Ok(artifact) => artifact,
            Err(problem) => refuse!("{} is no file or folder, and {problem}", from),
        };
        let classes = maven::jar(cache, &artifact)?;
        return Ok((Version::maven(artifact, classpath), classes));
    }
    let root = files::real(Path::new(from));
    let present = |relative: &str| Some(root.join(relative)).filter(|path| path.is_dir());
    let classes = present("target/classes").unwrap_or(root.clone());
    let sources = sources.map(files::real).or_else(|| present("src/main/java"));
    if let Some(jars) = &present("target/dependency") {
        let for_tests = test_scope_jars(cache, &root);
        let is_needed = |jar: &PathBuf| {
            jar.extension().is_some_and(|end| end == "jar") && !for_tests.iter().any(|name| jar.ends_with(name))
        };
        classpath.extend(files::walk(jars, Links::Keep).flatten().map(|(_, jar)| jar.into_path()).filter(is_needed));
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
    Ok((Version::built(classes, sources, classpath), input))
}

/// Maven copies these along with the others. On a subject's class path they would hide the libraries of a tool's tests.
fn test_scope_jars(cache: &Cache, project: &Path) -> Vec<String> {
    let pom = project.join("pom.xml");
    let listed = if pom.exists() { maven::test_scope_jars(cache, &pom) } else { Ok(Vec::new()) };
    listed.unwrap_or_else(|error| {
        warn!(
            "the class path may hold jars that only the project's tests need; fill target/dependency with \
             `mvn dependency:copy-dependencies -DincludeScope=compile`. {error:#}"
        );
        Vec::new()
    })
}
