//! Counts a suite's tests and classes from what the compiler saw.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::outcome::{Test, Uncompilable};
use crate::files::{self, Links};

/// For each class that is not for one of JUnit 4's runners, how the Java side is to run it.
pub type Styles = BTreeMap<String, String>;

#[derive(Deserialize)]
pub struct SourceFile {
    path: String,
    /// The test methods of each class.
    tests: BTreeMap<String, Vec<String>>,
    styles: Styles,
    parses: bool,
    errors: Vec<String>,
}

impl SourceFile {
    /// Every source of a suite on which the compiler gave no answer.
    pub fn all_failing(suite: &Path, error: &str) -> Vec<Self> {
        let paths = files::walk(suite, Links::Keep).flatten().map(|(path, _)| path.display().to_string());
        let failing = |path| Self {
            path,
            tests: BTreeMap::new(),
            styles: Styles::new(),
            parses: false,
            errors: vec![error.into()],
        };
        paths.filter(|path| path.ends_with(".java")).map(failing).collect()
    }
}

#[derive(Default)]
pub struct Suite {
    /// The tests that compiled, sorted.
    pub tests: Vec<Test>,
    pub styles: Styles,
    /// Test classes, compilable or not.
    pub classes: u64,
    /// Tests, compilable or not.
    pub total: u64,
    pub uncompilable: Vec<Uncompilable>,
}

impl From<Vec<SourceFile>> for Suite {
    fn from(files: Vec<SourceFile>) -> Self {
        let mut suite = Self::default();
        for file in files {
            let count: usize = file.tests.values().map(Vec::len).sum();
            // What a file that cannot be parsed was meant to be is unknown, so it counts against the tool.
            let test_class = count > 0 || !file.parses;
            suite.classes += u64::from(test_class);
            suite.total += count as u64;
            if file.errors.is_empty() {
                suite.styles.extend(file.styles);
                for (class, methods) in file.tests {
                    suite.tests.extend(methods.into_iter().map(|method| Test { class: class.clone(), method }));
                }
            } else {
                suite.uncompilable.push(Uncompilable { file: file.path, test_class, errors: file.errors });
            }
        }
        suite.tests.sort();
        suite
    }
}
