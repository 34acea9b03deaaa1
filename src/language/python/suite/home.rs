//! The working directory of the tests, and where the suite lies in it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::cache::Cache;
use crate::language::python::developers;
use crate::language::python::subject::FrozenModule;
use crate::language::{Submission, SuiteOrigin};
use crate::util::files;

const USUAL_PLACE: &str = "tests";

pub struct TestHome {
    /// As each run begins with it.
    folder: TempDir,
    /// Of the suite.
    pub place: PathBuf,
    /// Where tests may lie within packages of the subject's.
    pub packages: PathBuf,
    /// For a project's own tests, which lie among its other files: those that are the suite.
    pub chosen: Option<Vec<PathBuf>>,
}

impl TestHome {
    pub fn new(cache: &Cache, subject: &FrozenModule, submission: &Submission) -> Result<Self> {
        let folder = cache.scratch()?;
        let home = folder.path();
        if let (SuiteOrigin::Developers, Some(tests)) = (&submission.origin, &subject.own_tests) {
            ensure!(
                tests.packages.is_relative() && !tests.packages.iter().any(|it| it == ".."),
                "the plan is not as joust wrote it"
            );
            let projects = submission.layers.iter().map(|layer| layer.join(developers::PROJECT));
            let layers = subject.world.folder(cache)?.into_iter().chain(projects).chain([submission.suite.clone()]);
            layers.filter(|layer| layer.is_dir()).try_for_each(|layer| files::copy_tree(&layer, home))?;
            let chosen = Some(files::listing(&[&submission.suite])?.into_keys().collect());
            return Ok(Self { folder, place: PathBuf::new(), packages: tests.packages.clone(), chosen });
        }
        let place = match &submission.origin {
            SuiteOrigin::Project(Some(place)) if !place.as_os_str().is_empty() => place.clone(),
            _ => USUAL_PLACE.into(),
        };
        submission.copy_layers(home)?;
        let is_inside = |file: &PathBuf| files::real(file.parent().unwrap_or(file)).starts_with(files::real(home));
        let removed = submission.deleted.iter().map(|name| home.join(name)).chain([home.join(&place)]);
        removed.filter(is_inside).try_for_each(|file| files::remove(&file))?;
        fs::create_dir_all(home.join(&place))?;
        files::copy_tree(&submission.suite, &home.join(&place))?;
        Ok(Self { folder, packages: place.clone(), place, chosen: None })
    }

    /// Fills a sandbox's home. A version of the subject is at `root` on the host, and at `inside` there.
    pub fn copy_to(&self, home: &Path, root: &Path, inside: &Path) -> Result<()> {
        files::copy_tree(self.folder.path(), home)?;
        if self.chosen.is_some() { link_packages(root, inside, &home.join(&self.packages)) } else { Ok(()) }
    }
}

/// Shows the subject's files where the project has them. Links, so that whatever reads or starts them gets the version
/// under test.
fn link_packages(root: &Path, inside: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in root.read_dir()? {
        let name = entry?.file_name();
        if name == "__pycache__" || name.to_string_lossy().ends_with(".dist-info") {
            continue;
        }
        let (own, link) = (root.join(&name), to.join(&name));
        if own.is_dir() && link.symlink_metadata().is_ok_and(|there| there.is_dir()) {
            link_packages(&own, &inside.join(&name), &link)?;
        } else {
            files::remove(&link)?;
            symlink(inside.join(&name), link)?;
        }
    }
    Ok(())
}
