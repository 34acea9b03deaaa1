//! Surveys and compares releases on the package index, and folders of sources.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use subjects::{ModuleVersion, Requirement};

use super::frozen::ModuleRelease;
use super::import::import_version;
use crate::cache::Cache;
use crate::language::builds::{ClassFingerprint, ClassFingerprints};
use crate::language::python::interpreter::Python;
use crate::language::python::{own_code, wheels};
use crate::language::{Builds, Comparison, Origin, SubjectTemplate, Survey, SurveyedUnit};
use crate::sandbox::Host;
use crate::util::exit::{BadInput, refuse};
use crate::util::files;

/// A version, as a subject file has it.
#[derive(Clone, Default, Serialize)]
pub struct ModuleVersionYaml {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pypi: Option<Requirement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sources: Option<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<Requirement>,
}

#[derive(Deserialize)]
struct ModuleSurvey {
    name: String,
    /// Whether it is no test, and no part of its name begins with an underscore.
    is_public: bool,
    /// Of its most complex function.
    complexity: u32,
}

struct LocatedRelease<'a> {
    cache: &'a Cache,
    python: Python,
    from: &'a str,
    version: ModuleVersionYaml,
    release: ModuleRelease,
}

pub fn survey(host: &Host, origin: &Origin) -> Result<Survey> {
    let located = LocatedRelease::of(host, origin)?;
    let modules: Vec<ModuleSurvey> = located.read("survey")?;
    if modules.is_empty() {
        return Err(located.without_sources().into());
    }
    let template = template(&[("fixed", located.version)])?;
    let unit = |ModuleSurvey { name, is_public, complexity }| SurveyedUnit {
        name,
        is_candidate: is_public,
        is_nested: false,
        complexity,
        template: Rc::clone(&template),
    };
    Ok(Survey { units: modules.into_iter().map(unit).collect(), criteria: "modules are public and have a function" })
}

pub fn compare(host: &Host, [old, new]: [&Origin; 2]) -> Result<Comparison> {
    let (old, mut new) = (LocatedRelease::of(host, old)?, LocatedRelease::of(host, new)?);
    let builds = Builds { old: old.fingerprints()?, new: new.fingerprints()? };
    // Of a wheel that is a subject's buggy version, only the module under test is used. Here all of it must be.
    if new.version.pypi.take().is_some() {
        new.version.sources = Some(host.cache.unpacked(&new.release.files)?);
        new.version.requirements = new.release.requirements.iter().filter_map(wheels::release).collect();
    }
    Ok(Comparison { builds, template: template(&[("fixed", old.version), ("buggy", new.version)])? })
}

fn template(versions: &[(&str, ModuleVersionYaml)]) -> Result<Rc<SubjectTemplate>> {
    let keys: BTreeMap<_, _> = versions.iter().map(|(key, version)| (key, version)).collect();
    SubjectTemplate::new("module", &keys, Vec::new())
}

impl<'a> LocatedRelease<'a> {
    fn of(host: &'a Host, Origin { from, requirements, runtime, .. }: &'a Origin) -> Result<Self> {
        let (python, requirements) = (Python::choose(runtime.python.as_ref())?, requirements.clone());
        let sources = Some(files::real(Path::new(from))).filter(|folder| folder.is_dir());
        let wanted = match sources.clone() {
            Some(sources) => ModuleVersion::Sources { sources, requirements: requirements.clone() },
            None => {
                let release = from.parse().map_err(BadInput)?;
                ModuleVersion::PyPi { release, requirements: requirements.clone(), sha256: None }
            }
        };
        let release = import_version(host, &python, &wanted, &[])?;
        let pypi = wheels::release(&release.files).filter(|_| sources.is_none());
        Ok(Self {
            cache: &host.cache,
            python,
            from,
            version: ModuleVersionYaml { pypi, sources, requirements },
            release,
        })
    }

    fn read<T: DeserializeOwned>(&self, reader: &str) -> Result<T> {
        let root = self.cache.unpacked(&self.release.files)?;
        let said = own_code::run_reader(self.cache, &self.python, reader, &[], &[root.into()])?;
        ensure!(said.success, "the modules of {} cannot be listed\n{}", self.from, said.output);
        Ok(serde_json::from_str(said.output.lines().last().unwrap_or_default())?)
    }

    fn fingerprints(&self) -> Result<ClassFingerprints> {
        let mut found = ClassFingerprints::new();
        for (name, module) in self.read::<BTreeMap<String, Option<ClassFingerprint>>>("fingerprints")? {
            let Some(module) = module else {
                let (from, version) = (self.from, &self.python.version);
                refuse!("Python {version} cannot parse {name} of {from}; mend it, or choose another --python");
            };
            found.insert(name, module);
        }
        if found.is_empty() { Err(self.without_sources().into()) } else { Ok(found) }
    }

    fn without_sources(&self) -> BadInput {
        BadInput(format!("{} holds no Python source; name the folder that holds its top package", self.from))
    }
}
