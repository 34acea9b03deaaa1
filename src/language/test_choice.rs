//! Chooses among a project's own tests.

use std::path::PathBuf;

use anyhow::Result;
use subjects::Subject;

use super::Workbench;
use super::interface::{ReadySubject, TestSources};
use super::names::{class_of_file, fits, simple_name};

/// In a pattern, it stands for the simple name of the class or the module under test.
const PLACEHOLDER: &str = "{class}";

#[derive(Clone, Copy)]
pub enum TestChoice<'a> {
    /// Those whose code leads to the subject.
    Reaching,
    /// Those whose names fit one of these patterns.
    Fitting(&'a [String]),
    /// Those that reach the subject, and are among these files or may use one.
    AffectedBy(&'a [PathBuf]),
}

impl dyn ReadySubject + '_ {
    /// `subject` is what this was made from.
    pub fn choose_tests(&self, bench: &Workbench, subject: &Subject, choice: TestChoice) -> Result<TestSources> {
        match choice {
            TestChoice::Fitting(patterns) => {
                let outermost = simple_name(self.class()).split('$').next().unwrap_or_default();
                let patterns: Vec<String> = patterns.iter().map(|it| it.replace(PLACEHOLDER, outermost)).collect();
                let mut sources = self.project_tests(bench, subject)?;
                sources.retain(|file, _| patterns.iter().any(|pattern| fits(pattern, &class_of_file(file))));
                Ok(sources)
            }
            // Any test may read a resource.
            TestChoice::AffectedBy(changed) if changed.iter().all(|file| self.language().is_source(file)) => {
                self.reaching_tests(bench, subject, Some(changed))
            }
            _ => self.reaching_tests(bench, subject, None),
        }
    }
}
