//! Fetches and freezes what a subject's description names.

use std::path::Path;

use anyhow::{Context, Result};
use subjects::{ModuleTests, ModuleVersion, PythonChoice, Subject, Trigger};

use super::frozen::{FrozenModule, ModuleRelease, OwnTestNeeds};
use super::metadata::{self, pack_sources};
use crate::cache::Cache;
use crate::language::SubjectWorld;
use crate::language::fix_lines::buggy_source;
use crate::language::python::interpreter::Python;
use crate::language::python::own_code::{measuring_releases, mutator_releases};
use crate::language::python::resolver::resolve;
use crate::language::python::wheels;
use crate::sandbox::Host;
use crate::util::exit::{locate_refusal, refuse};
use crate::util::files;

/// `python` is the round's choice, which the subject's own overrides.
pub fn import(host: &Host, subject: &Subject, python: Option<&PythonChoice>) -> Result<FrozenModule> {
    let cache = &host.cache;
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
    let mut fixed = import_version(host, &python, &project.fixed, &secrets).map_err(at("fixed"))?;
    if let ModuleVersion::Sources { sources, .. } = &project.fixed
        && let Some(own) = metadata::wheel(host, &python, sources)?
    {
        // A plug-in of the project's depends on some release of it, which would show tools another version.
        fixed.requirements.retain(|other| !wheels::is_of(other, wheels::project(&own)));
        fixed.requirements.push(own);
    }
    let needs = |tests: &ModuleTests| {
        let requirements = resolve(host, &python, &tests.requirements, &[]).map_err(at("tests.requirements"))?;
        anyhow::Ok(OwnTestNeeds { packages: tests.packages.clone(), requirements })
    };
    let buggy = project.buggy.as_ref().map(|version| import_version(host, &python, version, &[]));
    let (mut buggy, file) =
        (buggy.transpose().map_err(at("buggy"))?, source_file(cache, &fixed, &subject.class).map_err(at("module"))?);
    if let Some(buggy) = buggy.as_mut().filter(|_| !subject.fix_lines.is_empty()) {
        buggy.files = buggy_source(cache, subject, &file, [&fixed.files, &buggy.files])?;
    }
    Ok(FrozenModule {
        id: subject.id.clone(),
        module: subject.class.clone(),
        file,
        buggy,
        fixed,
        timezone,
        toolchain: wheels::fetch(cache, &python, &measuring_releases())?,
        mutator: wheels::fetch(cache, &python, &mutator_releases())?,
        own_tests: project.tests.as_ref().map(needs).transpose()?,
        world: SubjectWorld::freeze(cache, subject)?,
        python,
    })
}

/// The folders `left_out` are not taken, if they lie among the sources.
pub fn import_version(
    host: &Host,
    python: &Python,
    version: &ModuleVersion,
    left_out: &[&Path],
) -> Result<ModuleRelease> {
    match version {
        ModuleVersion::Sources { sources, requirements, .. } => {
            let root = files::real(sources);
            let left_out: Vec<_> = left_out.iter().map(|folder| files::real(folder)).filter(|it| *it != root).collect();
            Ok(ModuleRelease {
                pypi: None,
                files: pack_sources(&host.cache, &root, &left_out)?,
                requirements: resolve(host, python, requirements, &[])?,
            })
        }
        ModuleVersion::PyPi { release, requirements, sha256, .. } => {
            let wanted = [std::slice::from_ref(release), requirements].concat();
            let mut requirements = resolve(host, python, &wanted, &[])?;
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
