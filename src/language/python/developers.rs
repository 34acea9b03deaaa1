//! What `builtin: developers` enters for a module: some test files, which run among the project's other files.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use subjects::{ModuleTests, Subject};

use super::own_code;
use super::subject::PreparedModule;
use crate::cache::{Cache, InputFile};
use crate::language::TestSources;
use crate::language::project_files::ProjectFiles;
use crate::util::files;

/// Where the tool's folder has the project.
pub const PROJECT: &str = "joust-project";
/// Where `tools/developers.sh` finds the suite.
const SUITE: &str = "suite";

fn tests_of(subject: &Subject) -> Option<&ModuleTests> {
    subject.python()?.tests.as_ref()
}

/// With `wanted` sources, only those that reach the first, and one of any others.
pub fn test_files(
    cache: &Cache,
    module: &PreparedModule,
    subject: &Subject,
    wanted: &[PathBuf],
) -> Result<TestSources> {
    let Some(tests) = tests_of(subject) else { return Ok(TestSources::new()) };
    let project = files::real(&tests.project);
    let places = [project.clone(), project.join(&tests.packages), module.fixed.root.clone()];
    let paths: Vec<PathBuf> = places.into_iter().chain(wanted.iter().map(|file| project.join(file))).collect();
    let arguments: Vec<&Path> = paths.iter().map(PathBuf::as_path).collect();
    let found: Vec<PathBuf> = own_code::ask_reader(cache, &module.frozen.python, "own_tests", &arguments)?
        .map_err(|said| anyhow!(subject.error("tests.project", format!("its tests cannot be listed: {said}"))))?;
    Ok(found.into_iter().map(|file| (file.clone(), project.join(file))).collect())
}

/// What to lay over the tool's folder, so that it enters `sources`. The subjects of a project share the first layer.
pub fn tool_files(cache: &Cache, subject: &Subject, sources: &TestSources) -> Result<Vec<InputFile>> {
    let pack = |name: &str, place: &str, listing: &TestSources| {
        let placed = listing.iter().map(|(relative, file)| (Path::new(place).join(relative), file.clone()));
        cache.add_listing(name, &placed.collect())
    };
    Ok(vec![pack("project-tests.zip", PROJECT, &project_files(subject)?)?, pack("tests.zip", SUITE, sources)?])
}

/// The tests, and all that they run among.
pub fn project_files(subject: &Subject) -> Result<TestSources> {
    let listed = tests_of(subject).map(|tests| ProjectFiles::of_subject(&tests.project).list(|_| true));
    Ok(listed.transpose()?.unwrap_or_default())
}
