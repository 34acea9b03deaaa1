//! Picks Python modules from a release on the package index, or from a folder of sources.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use subjects::{Requirement, Subject, Version};

use super::sample::{DrawnClass, SampleOptions};
use crate::java::CompilerJvm;
use crate::language::RuntimeChoice;
use crate::python::Python;
use crate::python::subject::{import_version, survey};
use crate::sandbox::Host;
use crate::util::exit::{BadInput, refuse};
use crate::util::{files, text};

pub struct ModulePickOptions {
    /// A requirement, or a folder.
    pub from: String,
    /// What a folder's modules need.
    pub requirements: Vec<Requirement>,
    pub runtime: RuntimeChoice,
    pub sample: SampleOptions,
}

#[derive(Serialize)]
struct ModuleYaml<'a> {
    id: &'a str,
    module: &'a str,
    fixed: &'a ModuleVersionYaml<'a>,
}

#[derive(Serialize)]
struct ModuleVersionYaml<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pypi: Option<Requirement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sources: Option<PathBuf>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    requirements: &'a [Requirement],
}

/// Writes a subject file into `out` for each module that is picked, and passes its path to `on_written`.
pub fn pick_modules(
    host: &Host,
    options: &ModulePickOptions,
    out: &Path,
    on_written: impl Fn(&Path) -> Result<()>,
) -> Result<()> {
    let ModulePickOptions { from, requirements, runtime, sample } = options;
    let python = Python::choose(runtime.python.as_ref())?;
    let sources = Some(files::real(Path::new(from))).filter(|folder| folder.is_dir());
    let version = |release: &str| match &sources {
        Some(folder) => Ok(Version::python_sources(folder.clone(), requirements.clone())),
        None => release.parse().map(|release| Version::pypi(release, requirements.clone())).map_err(BadInput),
    };
    let release = import_version(&host.cache, &python, &version(from)?, &[])?;
    // A wheel's name begins with its project and its version.
    let pinned = release.files.name.split('-').take(2).collect::<Vec<_>>().join("==");
    let fixed = ModuleVersionYaml {
        pypi: pinned.parse().ok().filter(|_| sources.is_none()),
        sources: sources.clone(),
        requirements,
    };

    let all = survey(&host.cache, &python, &release)?;
    if all.is_empty() {
        refuse!("{from} holds no Python source; name the folder that holds its top package");
    }
    let named: Vec<(&str, bool)> =
        all.iter().map(|it| (it.name.as_str(), it.is_public && it.complexity >= sample.min_complexity)).collect();
    let compiler = CompilerJvm::new(host)?;
    sample.draw_named(&named, "modules are public and have a function", |DrawnClass { index, id, origin }| {
        let module = &all[index].name;
        sample.try_out(&compiler, &Subject::without_file(&id, module, version(&pinned)?, from)?, runtime)?;
        let (file, yaml) =
            (out.join(format!("{id}.yaml")), serde_yaml::to_string(&ModuleYaml { id: &id, module, fixed: &fixed })?);
        files::write(&file, format!("# {}\n{yaml}", text::escape_line(origin)))?;
        on_written(&file)
    })
}
