//! The folders of a module's versions: the fixed one, the buggy one and the placebo.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::frozen::{FrozenModule, ModuleRelease};
use crate::cache::{Cache, InputFile};
use crate::language::project_files::Listing;
use crate::language::python::{own_code, wheels};
use crate::util::exit::refuse;
use crate::util::files;

/// The folders of one version, on the host.
#[derive(Clone)]
pub struct ModuleSites {
    /// The root of its packages.
    pub root: PathBuf,
    /// What it depends on.
    pub requirements: PathBuf,
}

pub(super) fn fixed_version(cache: &Cache, frozen: &FrozenModule) -> Result<ModuleSites> {
    let FrozenModule { module, python, fixed, .. } = frozen;
    let key = files::fingerprint(&(&fixed.files, module, &python.platform, own_code::runner_checksum()));
    let root = cache.entry("python", &key, |root| {
        if fixed.pypi.is_some() {
            files::link_tree(&wheels::install(cache, python, std::slice::from_ref(&fixed.files))?, root)?;
            return remove_project_tests(cache, frozen, root);
        }
        files::unpack(&cache.path(&fixed.files), root)?;
        remove_project_tests(cache, frozen, root)?;
        wheels::compile(python, root)
    })?;
    Ok(ModuleSites { root, requirements: wheels::install(cache, python, &fixed.requirements)? })
}

/// A tool could hand them in, and a suite could import them. The fix's own test would be among them.
fn remove_project_tests(cache: &Cache, frozen: &FrozenModule, root: &Path) -> Result<()> {
    let arguments = [frozen.module.as_str().into(), root.into()];
    let said = own_code::run_reader(cache, &frozen.python, "project_tests", &[], &arguments)?;
    ensure!(said.success, "the project's own tests cannot be told from its code\n{}", said.output);
    Ok(())
}

/// With the file that lists the names which it lacks.
pub(super) fn buggy_version(
    cache: &Cache,
    frozen: &FrozenModule,
    buggy: &ModuleRelease,
    fixed: &Path,
) -> Result<(ModuleSites, PathBuf)> {
    let FrozenModule { python, file, .. } = frozen;
    let key =
        files::fingerprint(&(&frozen.fixed.files, &buggy.files, file, &python.platform, own_code::runner_checksum()));
    let entry = cache.entry("versions", &key, |entry| {
        let (root, mut changes) = (entry.join("root"), buggy_files(cache, frozen, buggy)?);
        changes.retain(|name, own| files::checksum(own).ok() != files::checksum(&fixed.join(name)).ok());
        if !changes.keys().any(|name| fixed.join(name).exists()) {
            refuse!(
                "the buggy version changes no file of the fixed one, such as {file}; \
                 check which is which, and their roots"
            );
        }
        files::copy_tree(fixed, &root)?;
        changes.iter().try_for_each(|(name, own)| files::copy(own, &root.join(name)))?;
        remove_project_tests(cache, frozen, &root)?;
        wheels::compile(python, &root)?;
        let extent = if buggy.pypi.is_some() { "module" } else { "whole" };
        let arguments = [fixed.into(), root.into(), entry.join("difference.json").into(), extent.into()];
        let said = own_code::run_reader(cache, python, "versions", &[], &arguments)?;
        if !said.success {
            refuse!("the buggy version cannot be parsed; mend it\n{}", said.output.lines().last().unwrap_or_default());
        }
        Ok(())
    })?;
    let needed = buggy_requirements(frozen, buggy);
    let sites = ModuleSites { root: entry.join("root"), requirements: wheels::install(cache, python, &needed)? };
    Ok((sites, entry.join("difference.json")))
}

/// What the buggy version lays over the fixed one.
pub(super) fn buggy_files(cache: &Cache, frozen: &FrozenModule, buggy: &ModuleRelease) -> Result<Listing> {
    let mut all = files::listing(&[cache.unpacked(&buggy.files)?])?;
    all.retain(|name, _| buggy.pypi.is_none() || name == Path::new(&frozen.file));
    if buggy.pypi.is_some() && all.is_empty() {
        refuse!("the buggy version has no {}; choose a release that has the module", frozen.file);
    }
    Ok(all)
}

/// Where both versions need a project, the fixed one's release is taken, so that only the module differs.
pub(super) fn buggy_requirements(frozen: &FrozenModule, buggy: &ModuleRelease) -> Vec<InputFile> {
    let known = &frozen.fixed.requirements;
    let is_new = |wheel: &&InputFile| !known.iter().any(|known| wheels::is_of(known, wheels::project(wheel)));
    known.iter().chain(buggy.requirements.iter().filter(is_new)).cloned().collect()
}

/// The root of the placebo of a `version`. It has other code for the module, and for each source that is not the same in
/// the `other` version.
pub(super) fn placebo(cache: &Cache, frozen: &FrozenModule, version: &Path, other: Option<&Path>) -> Result<PathBuf> {
    let key = files::fingerprint(&("placebo", version, other));
    cache.entry("python", &key, |root| {
        let mut changed = other.map(|other| files::differing(version, other)).transpose()?.unwrap_or_default();
        changed.retain(|name, _| name.extension().is_some_and(|end| end == "py"));
        changed.insert(frozen.file.clone().into(), PathBuf::new());
        files::link_tree(version, root)?;
        let sources: Vec<_> = changed.keys().map(|name| root.join(name).into()).collect();
        let said = own_code::run_reader(cache, &frozen.python, "placebo", &[], &sources)?;
        ensure!(said.success, "no placebo can be made of {}\n{}", frozen.module, said.output);
        Ok(())
    })
}
