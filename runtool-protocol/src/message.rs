//! The messages, and their form as lines.

use crate::{Came, Error, Step};

pub(crate) const BENCHMARK: &str = "BENCHMARK";
pub(crate) const CLASSPATH: &str = "CLASSPATH";
pub(crate) const READY: &str = "READY";

/// The most class path entries that either side may announce.
pub const MAX_ENTRIES: usize = 10_000;

/// The harness's greeting: where the subject is, and how many classes will be asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Benchmark {
    /// The folder of source files.
    pub sources: String,
    /// The folder of class files.
    pub classes: String,
    /// The subject's class path.
    pub classpath: Vec<String>,
    /// The number of [`Task`]s to come.
    pub tasks: usize,
}

/// A request for tests.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Task {
    /// The time budget in seconds.
    pub budget: u64,
    /// The binary name of the class under test.
    pub class: String,
}

/// A received line without its line end and trailing blanks.
pub(crate) fn trim(line: &str) -> &str {
    line.trim_end_matches(['\n', '\r', ' ', '\t'])
}

/// Joins values into lines, refusing any that would not arrive as it is.
pub(crate) fn lines<'a>(step: Step, values: impl IntoIterator<Item = &'a str>) -> Result<String, Error> {
    let mut text = String::new();
    for value in values {
        if value.is_empty() || value.contains(['\n', '\r']) || trim(value) != value {
            let expected = "a value to send that is one line, with no blank at its end";
            return Err(Error::new(step, expected, Came::Line(value.to_owned())));
        }
        text.push_str(value);
        text.push('\n');
    }
    Ok(text)
}

pub(crate) fn entry_count(step: Step, line: &str) -> Result<usize, Error> {
    let count = line.trim_start().parse().ok().filter(|&count| count <= MAX_ENTRIES);
    count.ok_or_else(|| Error::new(step, expected_entry_count(), Came::Line(line.to_owned())))
}

pub(crate) fn expected_entry_count() -> String {
    format!("the number of class path entries (0 to {MAX_ENTRIES})")
}
