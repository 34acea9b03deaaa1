//! Fetches and freezes what a subject's description names.

use std::path::Path;

use anyhow::{Context, Result};
use subjects::{ModuleVersion, PythonChoice, Subject, Trigger};

use super::frozen::{FrozenModule, ModuleRelease};
use crate::cache::Cache;
use crate::language::python::interpreter::Python;
use crate::language::python::own_code::{measuring_releases, mutator_releases};
use crate::language::python::wheels::{self, WithDependencies};
use crate::util::exit::{locate_refusal, refuse};
use crate::util::files::{self, Links};

/// `python` is the round's choice, which the subject's own overrides.
pub fn import(cache: &Cache, subject: &Subject, python: Option<&PythonChoice>) -> Result<FrozenModule> {
    let project = subject.python().context("the subject is no module")?;
    let at = |key: &'static str| move |error| locate_refusal(error, |problem| subject.error(key, problem));
    let python = Python::choose(project.python.as_ref().or(python)).map_err(at("python"))?;
    let timezone = subject.timezone.clone().unwrap_or("UTC".into());
    if timezone != "UTC" && !Path::new("/usr/share/zoneinfo").join(&timezone).is_file() {
        return Err(subject
            .error("timezone", format!("there is no zone {timezone:?}; write one such as Europe/Paris"))
            .into());
    }
    // Tools see the fixed version's folder, which may hold what they must not.
    let mut secrets = Vec::new();
    if let Some(ModuleVersion::Sources { sources, .. }) = &project.buggy {
        secrets.push(sources.as_path());
    }
    if let Some(Trigger::Folder(folder)) = &subject.trigger {
        secrets.push(folder);
    }
    let fixed = import_version(cache, &python, &project.fixed, &secrets).map_err(at("fixed"))?;
    let buggy = project.buggy.as_ref().map(|version| import_version(cache, &python, version, &[]));
    Ok(FrozenModule {
        id: subject.id.clone(),
        module: subject.class.clone(),
        file: source_file(cache, &fixed, &subject.class).map_err(at("module"))?,
        buggy: buggy.transpose().map_err(at("buggy"))?,
        fixed,
        timezone,
        toolchain: wheels::fetch(cache, &python, &measuring_releases(), WithDependencies::No)?,
        mutator: wheels::fetch(cache, &python, &mutator_releases(), WithDependencies::No)?,
        python,
    })
}

/// The folders `left_out` are not taken, if they lie among the sources.
pub fn import_version(
    cache: &Cache,
    python: &Python,
    version: &ModuleVersion,
    left_out: &[&Path],
) -> Result<ModuleRelease> {
    match version {
        ModuleVersion::Sources { sources, requirements, .. } => {
            let root = files::real(sources);
            let left_out: Vec<_> = left_out.iter().map(|folder| files::real(folder)).filter(|it| *it != root).collect();
            let is_part = |file: &Path| {
                let is_clutter = |part: &Path| {
                    let name = part.file_name().unwrap_or_default().to_string_lossy();
                    name.starts_with('.') || name == "__pycache__" || root.join(part).join("pyvenv.cfg").exists()
                };
                let mut folders = file.ancestors().filter(|part| !part.as_os_str().is_empty());
                !folders.any(|part| is_clutter(part) || left_out.contains(&root.join(part)))
            };
            Ok(ModuleRelease {
                pypi: None,
                files: cache.add_folder("sources.zip", &root, Links::Follow, is_part)?,
                requirements: wheels::fetch(cache, python, requirements, WithDependencies::Yes)?,
            })
        }
        ModuleVersion::PyPi { release, requirements, sha256, .. } => {
            let wanted = [std::slice::from_ref(release), requirements].concat();
            let mut requirements = wheels::fetch(cache, python, &wanted, WithDependencies::Yes)?;
            let Some(own) = requirements.iter().position(|wheel| wheels::is_of(wheel, release.project())) else {
                refuse!("pip has fetched no wheel of {release}; check its name");
            };
            let files = requirements.remove(own);
            if sha256.as_ref().is_some_and(|expected| *expected != files.sha256) {
                refuse!("{} is not the wheel that joust knows; check pip's index", files.name);
            }
            Ok(ModuleRelease { pypi: Some(release.to_string()), files, requirements })
        }
    }
}

fn source_file(cache: &Cache, release: &ModuleRelease, module: &str) -> Result<String> {
    let (archive, path) = (files::open_zip(&cache.path(&release.files))?, module.replace('.', "/"));
    let possible = [format!("{path}/__init__.py"), format!("{path}.py")];
    if let Some(file) = possible.iter().find(|file| archive.index_for_name(file).is_some()) {
        return Ok(file.clone());
    }
    let deeper =
        archive.file_names().find_map(|name| possible.iter().find_map(|file| name.strip_suffix(&format!("/{file}"))));
    match deeper {
        Some(folder) if release.pypi.is_none() => refuse!("{module} is under {folder}; add that to `sources`"),
        _ => refuse!("the fixed version has no {path}.py; check the name. A module must have its source, in one file"),
    }
}
