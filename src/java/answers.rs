//! Tells which files of a suite hold tests: sources, and a model's answers.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::util::files::{self, Links};

static TEST_ANNOTATION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"@[\w.]*Test").unwrap());

pub fn is_source(file: &Path) -> bool {
    file.extension().is_some_and(|end| end == "java")
}

/// Whether it is a source, or a model's answer with a test.
pub fn holds_tests(file: &Path) -> bool {
    let is_text =
        file.extension().is_some_and(|end| ["md", "markdown", "txt"].iter().any(|it| end.eq_ignore_ascii_case(it)));
    // Without its zero bytes, an annotation is the same in UTF-16.
    let has_test = |bytes: Vec<u8>| TEST_ANNOTATION.is_match(&String::from_utf8_lossy(&bytes).replace('\0', ""));
    is_source(file) || is_text && fs::read(file).is_ok_and(has_test)
}

/// Whether any file in it does. A link is not followed.
pub fn tree_holds_tests(root: &Path) -> bool {
    files::walk(root, Links::Keep).flatten().any(|(_, entry)| entry.file_type().is_file() && holds_tests(entry.path()))
}

pub fn has_only_answers(suite: &Path) -> bool {
    !files::walk(suite, Links::Keep).flatten().any(|(file, _)| is_source(&file)) && tree_holds_tests(suite)
}
