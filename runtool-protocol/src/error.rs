//! What can go wrong in a dialogue.

use std::fmt;

/// A place in the dialogue. Positions count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// The harness describes the subject.
    Greeting,
    /// The tool prepares, up to its first `READY`.
    Preparation,
    /// The line after `CLASSPATH`.
    ClasspathCount,
    /// One of the tool's own class path entries.
    ClasspathEntry(usize),
    /// The harness sends a budget and a class.
    Request(usize),
    /// The tool works on a class.
    Generation(usize),
    /// Every class is done.
    Finished,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Greeting => write!(f, "in the greeting"),
            Self::Preparation => write!(f, "during preparation"),
            Self::ClasspathCount => write!(f, "after CLASSPATH"),
            Self::ClasspathEntry(n) => write!(f, "at the tool's class path entry {n}"),
            Self::Request(n) => write!(f, "in the request for class {n}"),
            Self::Generation(n) => write!(f, "during generation for class {n}"),
            Self::Finished => write!(f, "after the last class"),
        }
    }
}

/// What arrived in place of the expected message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Came {
    /// A line of text.
    Line(String),
    /// The other side closed its output.
    End,
    /// Nothing, within the time allowed.
    Silence,
    /// The stream failed, for this reason.
    Failure(String),
}

impl fmt::Display for Came {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 120;
        match self {
            // Debug formatting escapes control characters, so the other side's text stays text.
            Self::Line(line) if line.chars().count() <= SHOWN => write!(f, "{line:?}"),
            Self::Line(line) => write!(f, "{:?}...", line.chars().take(SHOWN).collect::<String>()),
            Self::End => write!(f, "the end of the output"),
            Self::Silence => write!(f, "nothing in the time allowed"),
            Self::Failure(reason) => write!(f, "a stream error ({reason})"),
        }
    }
}

/// A breach of the protocol: the step, what was expected there, and what came.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{step}: expected {expected}, but got {came}")]
#[non_exhaustive]
pub struct Error {
    /// Where the dialogue stood.
    pub step: Step,
    /// The message that was due, in words.
    pub expected: String,
    /// What came instead.
    pub came: Came,
}

impl Error {
    pub(crate) fn new(step: Step, expected: impl Into<String>, came: Came) -> Self {
        Self { step, expected: expected.into(), came }
    }
}
