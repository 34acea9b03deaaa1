//! What the files of a suite hold: sources, and a model's answers.

use std::fs;
use std::path::Path;

use anyhow::Result;
use regex_lite::Regex;

use super::interface::Language;
use super::submission::SuiteSize;
use crate::util::files::{self, Links};

impl dyn Language + '_ {
    /// Whether it is a source of tests, or a model's answer with a test.
    pub fn holds_tests(&self, file: &Path) -> bool {
        let is_text =
            file.extension().is_some_and(|end| ["md", "markdown", "txt"].iter().any(|it| end.eq_ignore_ascii_case(it)));
        let sign = || Regex::new(self.sign_of_test).expect("the pattern is valid");
        // Without its zero bytes, the sign shows in an answer that cannot be read too, so that salvage can name it.
        let has_test = |bytes: Vec<u8>| sign().is_match(&String::from_utf8_lossy(&bytes).replace('\0', ""));
        self.is_test_file(file) || (is_text || self.is_source(file)) && fs::read(file).is_ok_and(has_test)
    }

    /// Whether any file in it does. A link is not followed.
    pub fn tree_holds_tests(&self, root: &Path) -> bool {
        let mut entries = files::walk(root, Links::Keep).flatten();
        entries.any(|(_, entry)| entry.file_type().is_file() && self.holds_tests(entry.path()))
    }

    pub fn has_only_answers(&self, suite: &Path) -> bool {
        !files::walk(suite, Links::Keep).flatten().any(|(file, _)| self.is_source(&file))
            && self.tree_holds_tests(suite)
    }

    /// Of all sources in a folder, which need not exist.
    pub fn size_of_suite(&self, suite: &Path) -> Result<SuiteSize> {
        let mut sum = SuiteSize::default();
        for item in files::walk(suite, Links::Keep).filter(|_| suite.exists()) {
            let (file, entry) = item?;
            if entry.file_type().is_file() && self.is_source(&file) {
                let own = self.suite_size(&String::from_utf8_lossy(&files::read(entry.path())?));
                sum.lines += own.lines;
                sum.assertions += own.assertions;
                sum.ignore_annotations += own.ignore_annotations;
            }
        }
        Ok(sum)
    }
}
