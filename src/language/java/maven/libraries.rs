//! The libraries that a suite names by their coordinates, with what they depend on.

use std::path::{Path, PathBuf};

use anyhow::Result;
use subjects::{Coordinates, Dependencies};
use tracing::info;

use super::commands::element;
use super::release::Resolver;
use crate::cache::Cache;
use crate::language::java::jar_file;
use crate::util::exit::refuse;
use crate::util::files;

const LIST: &str = "jars.json";

/// The jars, under their usual names. Maven resolves them together, so that each library comes in one version.
pub fn libraries(cache: &Cache, wanted: &[Coordinates]) -> Result<Vec<PathBuf>> {
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let names: Vec<String> = wanted.iter().map(Coordinates::to_string).collect();
    let folder = cache.entry("maven", &format!("libraries-{:.16}", files::fingerprint(&names)), |folder| {
        info!("fetching {}", names.join(", "));
        let scratch = cache.scratch()?;
        let resolver = Resolver { folder: scratch.path(), choices: &Dependencies::default() };
        let dependencies: String = wanted.iter().map(|library| resolver.dependency(&element(library, None))).collect();
        let mut kept = Vec::new();
        for (index, jar) in resolver.classpath(&dependencies)?.iter().enumerate() {
            let name = Path::new(&index.to_string()).join(jar.file_name().unwrap_or_default());
            files::write(&folder.join(&name), files::read(jar)?)?;
            kept.push(name);
        }
        files::write_json(&folder.join(LIST), &kept)
    })?;
    Ok(files::read_json::<Vec<PathBuf>>(&folder.join(LIST))?.iter().map(|name| folder.join(name)).collect())
}

/// Refuses libraries with which no test could compile on a subject's JDK.
pub fn check_libraries(cache: &Cache, wanted: &[Coordinates], subject: &str, release: u32) -> Result<()> {
    for jar in libraries(cache, wanted)? {
        let needed = jar_file::needed_release(&jar)?;
        if needed > release {
            refuse!(
                "{} needs JDK {needed}, and the tests of {subject} run on JDK {release}; name an older release of the \
                 library, or a newer JDK",
                jar.file_name().unwrap_or_default().display()
            );
        }
    }
    Ok(())
}
