//! A subject's task: what its tools see, and how their suites are assessed. Other code asks this, and tests no flag.

use std::path::PathBuf;

use anyhow::Result;
use scoring::Task;
use serde::{Deserialize, Serialize};

use super::StoredSubject;
use crate::cache::{Cache, InputFile};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "snake_case")]
pub enum SubjectTask {
    #[default]
    Regression,
    Reveal {
        /// What tools see in the subject's place. Its one version is the buggy one.
        before_fix: Box<StoredSubject>,
        /// The report of the fault, unless there is none or it is withheld.
        issue: Option<String>,
        has_mutants: bool,
    },
    Extend(ExistingTests),
}

/// A project's own tests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExistingTests {
    /// What tools can read of them.
    pub sources: InputFile,
    /// The layers with which `builtin: developers` enters those that reach the subject. The first has their helpers.
    pub layers: Vec<InputFile>,
    /// Among the sources: the test file that is most about the subject.
    pub closest: Option<PathBuf>,
}

impl SubjectTask {
    pub fn kind(&self) -> Task {
        match self {
            Self::Regression => Task::Regression,
            Self::Reveal { .. } => Task::Reveal,
            Self::Extend(_) => Task::Extend,
        }
    }

    pub fn is_regression(&self) -> bool {
        matches!(self, Self::Regression)
    }

    /// Whether mutants are run.
    pub fn has_mutants(&self) -> bool {
        !matches!(self, Self::Reveal { has_mutants: false, .. })
    }

    /// The subject that tools see, if it is not the one that is assessed.
    pub fn before_fix(&self) -> Option<&StoredSubject> {
        if let Self::Reveal { before_fix, .. } = self { Some(before_fix) } else { None }
    }

    pub fn issue(&self) -> Option<&str> {
        if let Self::Reveal { issue, .. } = self { issue.as_deref() } else { None }
    }

    /// The tests that tools see, and that their suites run among.
    pub fn existing_tests(&self) -> Option<&ExistingTests> {
        if let Self::Extend(tests) = self { Some(tests) } else { None }
    }

    pub fn inputs(&self) -> Vec<&InputFile> {
        match self {
            Self::Regression => Vec::new(),
            Self::Reveal { before_fix, .. } => before_fix.inputs(),
            Self::Extend(tests) => tests.layers.iter().chain([&tests.sources]).collect(),
        }
    }
}

impl ExistingTests {
    /// The folder of their helpers, resources and libraries.
    pub fn helpers(&self, cache: &Cache) -> Result<PathBuf> {
        cache.unpacked(self.layers.first().unwrap_or(&self.sources))
    }
}
