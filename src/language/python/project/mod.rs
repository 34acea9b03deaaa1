//! Makes what the subjects of a Python project have in common, from its build or from that of a commit.

mod build;
mod parts;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;
use subjects::{Requirement, is_reserved_variable};

use super::subject::{self, ModuleVersionYaml};
use crate::language::project_files::Listing;
use crate::language::{
    BuildOptions, ChangedPart, Comparison, FixCheckout, Origin, RuntimeChoice, SubjectFolderDraft, SubjectTemplate,
    Survey,
};
use crate::sandbox::Host;
use crate::util::files;
use crate::util::secrets::looks_like_key;
use build::PythonBuild;
use parts::ProjectParts;

#[derive(Serialize)]
struct ModuleYaml {
    fixed: ModuleVersionYaml,
    #[serde(skip_serializing_if = "Option::is_none")]
    buggy: Option<ModuleVersionYaml>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<ModuleTestsYaml>,
    python: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    timezone: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    env: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    workdir: Option<PathBuf>,
}

#[derive(Serialize)]
struct ModuleTestsYaml {
    project: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    packages: Option<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    requirements: Vec<Requirement>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    not_carried_over: Vec<String>,
}

impl ModuleYaml {
    /// Copies the project into a folder of subjects.
    fn of(draft: &SubjectFolderDraft, built: &PythonBuild, parts: &ProjectParts) -> Result<Self> {
        let keep = |name, listing: &Listing| {
            (!listing.is_empty()).then(|| draft.keep_files(name, listing.clone())).transpose()
        };
        let (mut env, mut not_carried_over) = (built.env.clone(), built.not_carried_over.clone());
        let timezone = env.remove("TZ");
        let (withheld, env): (BTreeMap<_, _>, _) =
            env.into_iter().partition(|(name, value)| is_reserved_variable(name) || looks_like_key(name, value));
        not_carried_over.extend(withheld.keys().map(|name| format!("tox's variable {name}")));
        let packages = Some(parts.packages.clone()).filter(|folder| !folder.as_os_str().is_empty());
        let requirements = built.for_tests.clone();
        Ok(Self {
            fixed: ModuleVersionYaml {
                pypi: None,
                sources: Some(draft.keep_files("sources", parts.sources.clone())?),
                requirements: built.requirements.clone(),
            },
            buggy: None,
            tests: keep("project", &parts.of_tests)?.map(|project| ModuleTestsYaml {
                project,
                packages,
                requirements,
                not_carried_over,
            }),
            python: built.python.release_name(),
            timezone,
            env,
            workdir: keep("workdir", &parts.data)?,
        })
    }

    fn template(&self) -> Result<Rc<SubjectTemplate>> {
        let sources = [&self.fixed].into_iter().chain(&self.buggy).flat_map(|version| &version.sources);
        let paths = sources.chain(self.tests.iter().map(|tests| &tests.project)).chain(&self.workdir);
        SubjectTemplate::new("module", self, paths.cloned().collect())
    }
}

fn origin(draft: &SubjectFolderDraft, version: &ModuleVersionYaml, options: &BuildOptions) -> Origin {
    Origin {
        from: draft.path(&version.sources.clone().unwrap_or_default()).display().to_string(),
        sources: None,
        classpath: Vec::new(),
        requirements: Vec::new(),
        runtime: RuntimeChoice { jdk: None, python: options.python.clone() },
    }
}

pub fn survey(host: &Host, draft: &SubjectFolderDraft, folder: &Path, options: &BuildOptions) -> Result<Survey> {
    let built = PythonBuild::of(host, folder, &folder.display().to_string(), options)?;
    let common = ModuleYaml::of(draft, &built, &ProjectParts::of(&host.cache, &built, options, &[])?)?;
    let (mut survey, template) = (subject::survey(host, &origin(draft, &common.fixed, options))?, common.template()?);
    survey.units.iter_mut().for_each(|unit| unit.template = Rc::clone(&template));
    Ok(survey)
}

/// The buggy version has the parent's text of each file that the commit touches. So the parent is not built, and the
/// number of its release does not pass for a part of the fault.
pub fn build_fix(
    host: &Host,
    draft: &SubjectFolderDraft,
    fix: &FixCheckout,
    options: &BuildOptions,
) -> Result<ChangedPart> {
    let built = PythonBuild::of(host, &fix.folder, &(fix.check_out)(false)?, options)?;
    let changed: Vec<&Path> = fix.changed.iter().filter_map(|file| file.strip_prefix(&fix.folder).ok()).collect();
    let parts = ProjectParts::of(&host.cache, &built, options, &changed)?;
    let mut common = ModuleYaml::of(draft, &built, &parts)?;
    let changed_tests = changed.iter().filter(|file| parts.is_of_tests(file)).map(|file| file.to_path_buf()).collect();

    (fix.check_out)(true)?;
    let mut before = parts.sources.clone();
    for file in changed {
        let Ok(inner) = file.strip_prefix(&parts.packages) else { continue };
        let is_deleted_module = file.extension().is_some_and(|end| end == "py") && !built.folder().join(file).exists();
        let is_in_package =
            || inner.parent().is_some_and(|folder| parts.sources.contains_key(&folder.join("__init__.py")));
        let old = fix.folder.join(file);
        if old.is_file()
            && files::real(&old).starts_with(files::real(&fix.folder))
            && (parts.sources.contains_key(inner) || is_deleted_module && is_in_package())
        {
            before.insert(inner.to_owned(), old);
        } else if !old.exists() {
            before.remove(inner);
        }
    }
    let buggy = ModuleVersionYaml { sources: Some(draft.keep_files("buggy-sources", before)?), ..Default::default() };
    let versions = [&buggy, &common.fixed].map(|version| origin(draft, version, options));
    let builds = subject::compare(host, versions.each_ref())?.builds;
    common.buggy = Some(buggy);
    Ok(ChangedPart { comparison: Comparison { builds, template: common.template()? }, changed_tests })
}
