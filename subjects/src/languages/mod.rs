//! The languages of subjects, and how each describes a project.

mod java;
mod java_project;
mod python;

use std::fmt;
use std::ops::Deref;
use std::str::FromStr;

pub(crate) use java_project::check_class_name;
pub use java_project::{Dependencies, JavaProject, Lock, ProjectTests, TestSelection, Version, check_jvm_args};
pub(crate) use python::{BUNDLED_MODULES, bundled as bundled_modules};
pub use python::{ModuleTests, ModuleVersion, PythonChoice, PythonProject};

use crate::yaml::{Document, Error};
use crate::{ProjectDescription, Subject};

/// The language of a subject, and of the tests for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubjectLanguage {
    /// A class, with JUnit tests.
    Java,
    /// A module, with tests for pytest.
    Python,
}

/// The part of a subject that depends on its language.
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "a round has subjects of one language")]
pub enum Project {
    /// Of a class.
    Java(JavaProject),
    /// Of a module.
    Python(PythonProject),
}

impl SubjectLanguage {
    /// Every language.
    pub const ALL: &[Self] = &[Self::Java, Self::Python];
}

impl Subject {
    /// Reads the text of a subject file. The key that names the code under test tells its language.
    pub fn parse(document: &Document) -> Result<Self, Error> {
        if document.has_key("module") { python::subject(document) } else { java::subject(document) }
    }

    /// That of its project.
    pub fn language(&self) -> SubjectLanguage {
        match self.project {
            Project::Java(_) => SubjectLanguage::Java,
            Project::Python(_) => SubjectLanguage::Python,
        }
    }

    /// Its project, if it is a class.
    pub fn java(&self) -> Option<&JavaProject> {
        if let Project::Java(project) = &self.project { Some(project) } else { None }
    }

    /// Its project, if it is a module.
    pub fn python(&self) -> Option<&PythonProject> {
        if let Project::Python(project) = &self.project { Some(project) } else { None }
    }

    /// Puts arguments before its own, which a JVM then prefers. False if there are some, and it runs in no JVM.
    pub fn add_jvm_args(&mut self, arguments: Vec<String>) -> bool {
        let Project::Java(project) = &mut self.project else { return arguments.is_empty() };
        project.jvm_args.splice(..0, arguments);
        true
    }
}

impl Deref for Project {
    type Target = dyn ProjectDescription;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Java(it) => it,
            Self::Python(it) => it,
        }
    }
}

crate::deserialize_by_parsing!(SubjectLanguage);

impl FromStr for SubjectLanguage {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let names: Vec<String> = Self::ALL.iter().map(|it| it.to_string().to_lowercase()).collect();
        let found = names.iter().position(|name| name.eq_ignore_ascii_case(text.trim())).map(|index| Self::ALL[index]);
        found.ok_or_else(|| format!("there is no language {text:?}; choose {}", names.join(" or ")))
    }
}

impl fmt::Display for SubjectLanguage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}
