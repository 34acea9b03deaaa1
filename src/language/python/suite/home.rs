//! The working directory of the tests, and where the suite lies in it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::cache::Cache;
use crate::language::python::developers;
use crate::language::python::subject::FrozenModule;
use crate::language::{FrozenSubject, Submission, SuiteOrigin};
use crate::util::files;

const USUAL_PLACE: &str = "tests";

pub struct TestHome {
    /// As each run begins with it.
    folder: TempDir,
    /// Of the suite.
    pub place: PathBuf,
    /// Where tests may lie within packages of the subject's.
    pub packages: PathBuf,
    /// For tests that lie among a project's other files: those that are the suite.
    pub chosen: Option<Vec<PathBuf>>,
}

impl TestHome {
    pub fn new(cache: &Cache, subject: &FrozenModule, submission: &Submission) -> Result<Self> {
        let folder = cache.scratch()?;
        let home = folder.path();
        let lent = submission.lent_tests(&subject.world);
        let in_project = lent.is_some() || submission.origin == SuiteOrigin::Developers;
        if let Some(tests) = subject.own_tests.as_ref().filter(|_| in_project) {
            let closest = lent.and_then(|it| it.closest.as_deref()?.parent()).unwrap_or(Path::new(""));
            let is_inside = |path: &Path| path.is_relative() && !path.iter().any(|it| it == "..");
            ensure!(is_inside(&tests.packages) && is_inside(closest), "the plan is not as joust wrote it");
            let projects = match lent {
                Some(lent) => {
                    let project = cache.unpacked(&lent.sources)?;
                    copy_data_of_tool(submission, &project, home)?;
                    vec![project]
                }
                None => submission.layers.iter().map(|layer| layer.join(developers::PROJECT)).collect(),
            };
            let layers = subject.world.folder(cache)?.into_iter().chain(projects);
            layers.filter(|layer| layer.is_dir()).try_for_each(|layer| files::copy_tree(&layer, home))?;
            // A suite that has the folders of the project's tests lies at the root. Any other lies beside those tests.
            let has_folders = closest.iter().next().is_none_or(|top| submission.suite.join(top).is_dir());
            let place = if has_folders { PathBuf::new() } else { closest.to_owned() };
            files::copy_tree(&submission.suite, &home.join(&place))?;
            let mut chosen: Vec<PathBuf> = files::listing(&[&submission.suite])?.into_keys().collect();
            chosen.retain(|file| lent.is_none() || subject.language().holds_tests(&submission.suite.join(file)));
            return Ok(Self { folder, place, packages: tests.packages.clone(), chosen: Some(chosen) });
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

/// The tool's own settings and tests are no part of the project, and nothing of the tool's lies where the project does.
fn copy_data_of_tool(submission: &Submission, project: &Path, home: &Path) -> Result<()> {
    submission.copy_layers(home)?;
    for entry in home.read_dir()? {
        let name = PathBuf::from(entry?.file_name());
        let is_setting = name.extension().is_some_and(|end| ["py", "ini", "toml", "cfg"].iter().any(|it| end == *it));
        if is_setting || name == Path::new(USUAL_PLACE) || project.join(&name).exists() {
            files::remove(&home.join(name))?;
        }
    }
    Ok(())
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
