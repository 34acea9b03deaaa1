//! Counts a suite's tests and classes from what the compiler saw.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Deserialize;

use super::outcome::{Test, Uncompilable};
use super::resources::{self, Root};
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
    /// The methods that are marked as tests and that JUnit passes over, each with the reason.
    warnings: Vec<String>,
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
            warnings: Vec::new(),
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
    pub warnings: Vec<String>,
    /// Of the sources of its tests.
    pub roots: BTreeSet<Root>,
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
                suite.warnings.extend(file.warnings);
                suite.roots.extend(file.tests.keys().map(|class| resources::root_of(Path::new(&file.path), class)));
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
