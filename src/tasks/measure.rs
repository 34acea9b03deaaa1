//! Makes a folder of tests on this machine into something that can be assessed, as if a tool had written it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;
use tracing::warn;

use crate::assess::{ClasspathEntry, Submission};
use crate::cache::InputFile;
use crate::sandbox::{FileListing, Host};
use crate::tool::{copy_classpath, true_names};
use crate::util::files;

/// A copy of the user's tests and of what they need.
pub struct LocalSuite {
    tests: TempDir,
    /// Stands for the tool's folder.
    workdir: TempDir,
    classpath: Vec<ClasspathEntry>,
    jar_names: BTreeMap<String, String>,
    /// For Python.
    pub wheels: Vec<InputFile>,
}

impl LocalSuite {
    pub fn copy(host: &Host, tests: &Path, workdir: Option<&Path>, libraries: &[PathBuf]) -> Result<Self> {
        let copy = |from: &Path, to: &Path| -> Result<()> {
            for warning in FileListing::of(from, host.limits())?.copy(to, host.limits().suite_size.0)? {
                warn!("{warning}");
            }
            Ok(())
        };
        let (own_tests, own_workdir) = (host.cache.scratch()?, host.cache.scratch()?);
        copy(tests, own_tests.path())?;
        let tests = files::real(tests);
        if tests.ends_with("src/test/java") && tests.with_file_name("resources").is_dir() {
            copy(&tests.with_file_name("resources"), &own_tests.path().join("src/test/resources"))?;
        }
        if let Some(workdir) = workdir {
            copy(workdir, own_workdir.path())?;
        }
        let copied = copy_classpath(libraries, own_workdir.path())?;
        let classpath = copied.iter().map(|(kept, _)| ClasspathEntry::Tool(kept.clone())).collect();
        Ok(Self {
            tests: own_tests,
            workdir: own_workdir,
            classpath,
            jar_names: true_names(&copied),
            wheels: Vec::new(),
        })
    }

    pub fn submission(&self) -> Submission<'_> {
        Submission {
            tool: "tool",
            suite: self.tests.path().to_owned(),
            layers: vec![self.workdir.path().to_owned()],
            deleted: &[],
            classpath: &self.classpath,
            jar_names: &self.jar_names,
            wheels: &self.wheels,
            mounts: Vec::new(),
        }
    }
}
