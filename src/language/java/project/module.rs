//! One module of a project, as its build has left it.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::outside_values::OutsideValues;
use super::test_filter::TestFilter;
use super::test_jvm::TestJvm;
use crate::language::java::jdk::Jdk;
use crate::util::files;

pub(super) const TEST_TREE: &str = "src/test";

pub struct BuiltProject {
    /// The one on which the build tool ran.
    pub jdk: Jdk,
    pub modules: Vec<ProjectModule>,
}

/// All paths are absolute. Some may not exist.
#[derive(Deserialize)]
pub struct ProjectModule {
    pub name: String,
    pub(super) folder: PathBuf,
    /// The roots, those of generated sources included.
    pub(super) sources: Vec<PathBuf>,
    /// The folders with its classes and its resources.
    pub(super) classes: Vec<PathBuf>,
    pub(super) classpath: Vec<PathBuf>,
    pub(super) encoding: Option<String>,
    /// The release of the JDK on which the build would run its tests.
    pub(super) jdk: u32,
    pub(super) jvm: TestJvm,
    pub(super) tests: BuiltTests,
    #[serde(skip)]
    pub(super) outside: OutsideValues,
}

#[derive(Deserialize)]
pub(super) struct BuiltTests {
    pub sources: Vec<PathBuf>,
    /// The roots of the resources, as they are before the build.
    pub resources: Vec<PathBuf>,
    pub classes: Vec<PathBuf>,
    /// What the module itself does without.
    pub classpath: Vec<PathBuf>,
    pub parameter_names: bool,
    #[serde(flatten)]
    pub filter: TestFilter,
}

impl ProjectModule {
    pub(super) fn has_classes(&self) -> bool {
        let is_class = |file: &PathBuf| file.extension().is_some_and(|end| end == "class");
        files::listing(&self.classes).is_ok_and(|found| found.keys().any(is_class))
    }

    /// If a file is a source, a resource or data of its tests, its path from the root that it lies under.
    pub fn test_file<'a>(&self, file: &'a Path) -> Option<&'a Path> {
        let below = |roots: &[PathBuf]| roots.iter().find_map(|root| file.strip_prefix(root).ok());
        // A root of resources may be the whole module, of which the build takes only a licence.
        let is_built = |relative: &&Path| self.tests.classes.iter().any(|built| built.join(relative).exists());
        let resource = || below(&self.tests.resources).filter(is_built);
        below(&self.tests.sources).or_else(resource).or_else(|| below(&[self.folder.join(TEST_TREE)]))
    }
}
