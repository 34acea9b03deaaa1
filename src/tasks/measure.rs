//! Makes a folder of tests on this machine into something that can be assessed, as if a tool had written it.

use std::path::Path;

use anyhow::Result;
use tempfile::TempDir;
use tracing::warn;

use crate::language::{ClasspathEntry, ReadySubject, Submission, SuiteOrigin, ToolParts, ToolSettings};
use crate::sandbox::{FileListing, Host};
use crate::util::files;

/// A copy of the user's tests and of what they need.
pub struct LocalSuite {
    tests: TempDir,
    /// Stands for the tool's folder.
    workdir: TempDir,
    origin: SuiteOrigin,
    classpath: Vec<ClasspathEntry>,
    parts: ToolParts,
}

impl LocalSuite {
    pub fn copy(
        host: &Host,
        subject: &dyn ReadySubject,
        tests: &Path,
        workdir: Option<&Path>,
        settings: &ToolSettings,
    ) -> Result<Self> {
        let copy = |from: &Path, to: &Path| -> Result<()> {
            for warning in FileListing::of(from, host.limits())?.copy(to, host.limits().suite_size.0)? {
                warn!("{warning}");
            }
            Ok(())
        };
        let (own_tests, own_workdir) = (host.cache.scratch()?, host.cache.scratch()?);
        copy(tests, own_tests.path())?;
        let copies = subject.remove_existing_tests(&host.cache, own_tests.path())?;
        if let Some(first) = copies.first() {
            warn!(
                "{} file(s) are the project's own tests, and are left out, such as {}",
                copies.len(),
                first.display()
            );
        }
        if let Some((folder, place)) = subject.language().files_beside(&files::real(tests)) {
            copy(&folder, &own_tests.path().join(place))?;
        }
        if let Some(of_subject) = subject.world().folder(&host.cache)? {
            files::copy_tree(&of_subject, own_workdir.path())?;
        }
        let mut origin = SuiteOrigin::Tool;
        if let Some(workdir) = workdir {
            copy(workdir, own_workdir.path())?;
            origin =
                SuiteOrigin::Project(files::real(tests).strip_prefix(files::real(workdir)).ok().map(Path::to_owned));
        }
        let mut parts = settings.lay_out(host, own_workdir.path())?;
        subject.equip(host, settings, &mut parts)?;
        let classpath = parts.classpath().iter().cloned().map(ClasspathEntry::Tool).collect();
        Ok(Self { tests: own_tests, workdir: own_workdir, origin, classpath, parts })
    }

    pub fn submission(&self) -> Submission<'_> {
        Submission {
            tool: "tool",
            suite: self.tests.path().to_owned(),
            origin: self.origin.clone(),
            layers: vec![self.workdir.path().to_owned()],
            deleted: &[],
            classpath: &self.classpath,
            parts: &self.parts,
            mounts: Vec::new(),
            placeholders: Default::default(),
            existing: None,
        }
    }
}
