//! What a results folder keeps of a subject.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use subjects::{Name, SubjectLanguage};

use crate::cache::InputFile;
use crate::java::subject::FrozenSubject;
use crate::python::subject::FrozenModule;
use crate::util::files;

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredSubject {
    Java(FrozenSubject),
    Python(FrozenModule),
}

impl StoredSubject {
    pub fn id(&self) -> &Name {
        match self {
            Self::Java(it) => &it.id,
            Self::Python(it) => &it.id,
        }
    }

    /// The name of the class or the module under test.
    pub fn class(&self) -> &str {
        match self {
            Self::Java(it) => &it.class,
            Self::Python(it) => &it.module,
        }
    }

    pub fn language(&self) -> SubjectLanguage {
        match self {
            Self::Java(_) => SubjectLanguage::Java,
            Self::Python(_) => SubjectLanguage::Python,
        }
    }

    /// The fixed version: its release, if it is one, and the checksum of its own files.
    pub fn origin(&self) -> (Option<&str>, &str) {
        match self {
            Self::Java(it) => (it.fixed.maven.as_deref(), &it.fixed.classes.sha256),
            Self::Python(it) => (it.fixed.pypi.as_deref(), &it.fixed.files.sha256),
        }
    }

    pub fn has_buggy_version(&self) -> bool {
        match self {
            Self::Java(it) => it.buggy.is_some(),
            Self::Python(it) => it.buggy.is_some(),
        }
    }

    /// The same for two subjects that have the same code in both versions.
    pub fn code_checksum(&self) -> String {
        match self {
            Self::Java(it) => files::fingerprint(&(&it.class, &it.fixed, &it.buggy)),
            Self::Python(it) => files::fingerprint(&(&it.module, &it.fixed, &it.buggy)),
        }
    }

    pub fn inputs(&self) -> Vec<&InputFile> {
        match self {
            Self::Java(it) => it.inputs().collect(),
            Self::Python(it) => it.inputs().collect(),
        }
    }

    /// The path of its source, from the root of the packages.
    pub fn source_file(&self) -> String {
        match self {
            Self::Java(it) => it.source_file(),
            Self::Python(it) => it.file.clone(),
        }
    }

    /// The text of that file, if it is there. `input` says where an input is.
    pub fn source(&self, input: impl Fn(&InputFile) -> PathBuf) -> Result<Option<String>> {
        match self {
            Self::Java(it) => it.source(input),
            Self::Python(it) => it.source(input),
        }
    }
}
