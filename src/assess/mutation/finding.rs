//! What an engine can find out about one mutant.

use std::ops::Range;

#[derive(Debug, PartialEq)]
pub enum MutantFinding {
    Survives {
        reached: bool,
    },
    /// By one test, or by all tests of a class whose fixture failed.
    Killed {
        by: Range<usize>,
        timed_out: bool,
    },
}

/// What a loop has been proven to do.
#[derive(Clone, Copy, PartialEq)]
pub enum Runaway {
    Endless,
    FillsHeap,
}

/// Why a fast engine leaves a mutant to the reference engine.
#[derive(Clone, Debug, PartialEq)]
pub struct FallbackReason {
    pub reason: String,
    /// False if the cause is in what the mutant does, as it is for a few mutants of most classes.
    pub is_caused_by_suite: bool,
    /// The tests that failed or overran with the mutant, and passed without it.
    pub seen_failing: Option<Range<usize>>,
    /// Whether those tests may be in an endless loop.
    pub may_be_endless: bool,
}

impl FallbackReason {
    pub fn of_suite(reason: &str) -> Self {
        Self { reason: reason.to_owned(), is_caused_by_suite: true, seen_failing: None, may_be_endless: false }
    }

    pub fn of_mutant(reason: &str, seen_failing: Option<Range<usize>>) -> Self {
        Self { is_caused_by_suite: false, seen_failing, ..Self::of_suite(reason) }
    }
}
