//! A subject that has been checked, and can be measured on this machine.

use std::path::PathBuf;

use anyhow::Result;
use subjects::{JdkChoice, Name, PythonChoice, Subject, SubjectLanguage};

use super::stored::StoredSubject;
use crate::assess::{Assessment, Engine, Mutant, Submission};
use crate::java::subject::{PreparedSubject, SubjectClasses};
use crate::java::{self, CompilerJvm};
use crate::python;
use crate::python::subject::{FrozenModule, PreparedModule};
use crate::sandbox::{Host, SandboxSpec};
use crate::util::exit::{locate_refusal, refuse};

/// The choice of a round or a command, which a subject's own overrides.
#[derive(Clone, Default)]
pub struct RuntimeChoice {
    pub jdk: Option<JdkChoice>,
    pub python: Option<PythonChoice>,
}

/// One of the two is there.
#[derive(Default)]
pub struct RuntimeVersion {
    pub jdk: Option<String>,
    pub python: Option<String>,
}

pub enum InLanguage<'a> {
    Java(&'a PreparedSubject),
    Python(&'a PreparedModule),
}

/// The fixed version, as a program in a sandbox sees it.
pub struct SubjectView {
    pub sources: String,
    /// For Python, the folders of `sys.path`.
    pub classpath: Vec<String>,
    pub environment: Vec<(String, String)>,
}

pub trait ReadySubject: Send + Sync {
    fn in_language(&self) -> InLanguage<'_>;

    fn id(&self) -> &Name {
        match self.in_language() {
            InLanguage::Java(it) => &it.frozen.id,
            InLanguage::Python(it) => &it.frozen.id,
        }
    }

    /// The name of the class or the module under test.
    fn class(&self) -> &str {
        match self.in_language() {
            InLanguage::Java(it) => &it.frozen.class,
            InLanguage::Python(it) => &it.frozen.module,
        }
    }

    fn stored(&self) -> StoredSubject {
        match self.in_language() {
            InLanguage::Java(it) => StoredSubject::Java(it.frozen.clone()),
            InLanguage::Python(it) => StoredSubject::Python(it.frozen.clone()),
        }
    }

    /// Refuses a module, since `what` serves only Java.
    fn java(&self, what: &str) -> Result<&PreparedSubject> {
        match self.in_language() {
            InLanguage::Java(it) => Ok(it),
            InLanguage::Python(_) => refuse!("{what} serves only Java, and {} is a Python module", self.id()),
        }
    }

    fn mutants(&self) -> Vec<&Mutant> {
        match self.in_language() {
            InLanguage::Java(it) => it.mutants.list.iter().map(|it| &it.mutant).collect(),
            InLanguage::Python(it) => it.mutants.list.iter().map(|it| &it.mutant).collect(),
        }
    }

    fn runtime(&self) -> RuntimeVersion {
        match self.in_language() {
            InLanguage::Java(it) => RuntimeVersion { jdk: Some(it.frozen.jdk.version.clone()), python: None },
            InLanguage::Python(it) => RuntimeVersion { jdk: None, python: Some(it.frozen.python.version.clone()) },
        }
    }

    /// The entries of the cache that the nodes of a cluster should not have to make.
    fn cache_entries(&self) -> Vec<PathBuf> {
        match self.in_language() {
            InLanguage::Java(it) => {
                let placebo = Some(&it.placebo_changes).filter(|placebo| !placebo.starts_with(&it.mutants.folder));
                [&it.mutants.folder].into_iter().chain(placebo).cloned().collect()
            }
            InLanguage::Python(it) => it.cache_entries.clone(),
        }
    }

    /// Shows the fixed version, with its JDK or its Python. `empty` stands in for sources that it lacks.
    fn show(&self, host: &Host, spec: &mut SandboxSpec, empty: &std::path::Path) -> Result<SubjectView> {
        match self.in_language() {
            InLanguage::Java(it) => {
                let sources = it.frozen.sources.as_ref().map(|sources| host.cache.unpacked(sources)).transpose()?;
                Ok(SubjectView {
                    sources: spec.mount_read_only(sources.as_deref().unwrap_or(empty), "/subject/sources"),
                    classpath: it.mount(host, spec, SubjectClasses::Fixed)?,
                    environment: it.environment(&it.frozen.jdk.mount(spec)),
                })
            }
            InLanguage::Python(it) => {
                let (environment, folders) = it.mount(&host.cache, spec, &it.fixed, &[])?;
                Ok(SubjectView { sources: folders[0].clone(), classpath: folders.into(), environment })
            }
        }
    }

    /// See [`assess`](crate::assess::assess) for `mutation`. `compiler` starts only if it is needed.
    fn assess(
        &self,
        compiler: &CompilerJvm,
        submission: &Submission,
        mutation: Option<Engine>,
        salvage: bool,
    ) -> Result<Assessment> {
        match self.in_language() {
            InLanguage::Python(it) if !salvage => python::assess_submission(compiler.host, it, submission, mutation),
            _ => java::assess_submission(compiler, self.java("salvage")?, submission, mutation, salvage),
        }
    }
}

impl ReadySubject for PreparedSubject {
    fn in_language(&self) -> InLanguage<'_> {
        InLanguage::Java(self)
    }
}

impl ReadySubject for PreparedModule {
    fn in_language(&self) -> InLanguage<'_> {
        InLanguage::Python(self)
    }
}

impl StoredSubject {
    /// For one that may have been frozen on another machine.
    pub fn ready(&self, host: &Host) -> Result<Box<dyn ReadySubject>> {
        match self {
            Self::Java(frozen) => Ok(Box::new(PreparedSubject::new(host, frozen.clone())?)),
            Self::Python(frozen) => {
                ready_module(host, FrozenModule { python: frozen.python.for_plan()?, ..frozen.clone() })
            }
        }
    }
}

fn ready_module(host: &Host, frozen: FrozenModule) -> Result<Box<dyn ReadySubject>> {
    let prepared = PreparedModule::new(&host.cache, frozen)?;
    python::check_imports(host, &prepared)?;
    Ok(Box::new(prepared))
}

/// Imports and checks one subject.
pub fn prepare(host: &Host, subject: &Subject, runtime: &RuntimeChoice) -> Result<Box<dyn ReadySubject>> {
    if subject.language() != SubjectLanguage::Python {
        return Ok(Box::new(java::subject::prepare(host, subject, runtime.jdk.as_ref())?));
    }
    let frozen = python::subject::import(&host.cache, subject, runtime.python.as_ref())?;
    ready_module(host, frozen).map_err(|error| locate_refusal(error, |problem| subject.error("module", problem)))
}

/// Like [`prepare`], but refuses a subject without mutants, on which no tool could earn the points for them.
pub fn prepare_for_scoring(host: &Host, subject: &Subject, runtime: &RuntimeChoice) -> Result<Box<dyn ReadySubject>> {
    if subject.language() != SubjectLanguage::Python {
        return Ok(Box::new(java::subject::prepare_for_scoring(host, subject, runtime.jdk.as_ref())?));
    }
    let prepared = prepare(host, subject, runtime)?;
    if prepared.mutants().is_empty() {
        let problem =
            format!("cosmic-ray finds nothing to mutate in {}; choose a module with some logic", subject.class);
        return Err(subject.error("module", problem).into());
    }
    Ok(prepared)
}
