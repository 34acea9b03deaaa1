//! Whether a subject's versions have the class under test, and differ from each other.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::frozen::{FrozenClass, SubjectBuild, is_under_test};
use crate::util::exit::refuse;
use crate::util::files::{self, Links};

/// Refuses a buggy version that no test could tell from the fixed one.
pub(super) fn check_changes(subject: &FrozenClass, buggy: &SubjectBuild, changes: &Path, fixed: &Path) -> Result<()> {
    let (mut replaces, mut differs) = (false, buggy.classpath.iter().any(|jar| !subject.fixed.classpath.contains(jar)));
    for item in files::walk(changes, Links::Keep) {
        let (relative, entry) = item?;
        if entry.file_type().is_file() {
            replaces |= fixed.join(&relative).exists();
            differs = differs || fs::read(entry.path()).ok() != fs::read(fixed.join(relative)).ok();
        }
    }
    // A tree with another root would add files, and change nothing.
    if !replaces || buggy.maven.is_some() {
        names_like(&subject.class, changes, "buggy")?;
    }
    if !differs {
        refuse!(
            "the buggy version is the same as the fixed one, so no test could tell them apart; correct or remove `buggy`"
        );
    }
    Ok(())
}

/// The internal names that the class under test and those nested in it may have.
pub(super) fn names_like(class: &str, classes: &Path, version: &str) -> Result<Vec<String>> {
    let own = format!("{}.class", class.replace('.', "/"));
    if !classes.join(&own).is_file() {
        let simple = class.rsplit('.').next().unwrap_or(class).to_lowercase();
        let names = files::walk(classes, Links::Keep)
            .flatten()
            .map(|(file, _)| file.with_extension("").to_string_lossy().replace('/', "."));
        let similar = names
            .into_iter()
            .find(|name| name.rsplit(['.', '$']).next().is_some_and(|last| last.to_lowercase() == simple));
        let remedy = similar.map_or("check its name and package".to_owned(), |name| format!("did you mean {name}?"));
        refuse!("the {version} version has no class {class}; {remedy}");
    }
    let package = Path::new(&own).parent().unwrap_or(Path::new(""));
    let mut types = Vec::new();
    for entry in fs::read_dir(classes.join(package))? {
        let file = package.join(entry?.file_name()).to_string_lossy().into_owned();
        types.extend(file.strip_suffix(".class").filter(|_| is_under_test(class, &file)).map(str::to_owned));
    }
    types.sort();
    Ok(types)
}
