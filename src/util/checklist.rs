//! A list of checks, each of which names its remedy when it fails.

use serde::Serialize;

use crate::util::exit::Problem;

#[derive(Clone, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum CheckResult {
    Passed {
        note: String,
    },
    /// Worth mending, but no failure.
    Warning {
        cause: String,
        remedy: String,
    },
    Failed {
        cause: String,
        remedy: String,
    },
    /// An earlier failure leaves nothing to check.
    Skipped,
}

impl CheckResult {
    pub fn passed(note: &str) -> Self {
        Self::Passed { note: note.into() }
    }

    pub fn warning(cause: &str, remedy: &str) -> Self {
        Self::Warning { cause: cause.into(), remedy: remedy.into() }
    }

    pub fn failed(cause: &str, remedy: &str) -> Self {
        Self::Failed { cause: cause.into(), remedy: remedy.into() }
    }

    pub fn failed_by(error: &anyhow::Error) -> Self {
        match error.downcast_ref::<Problem>() {
            Some(problem) => Self::failed(&problem.cause, &problem.remedy),
            None => Self::failed(&format!("{error:#}"), "mend that, and try again"),
        }
    }

    /// Of a check that gives a note.
    pub fn of(outcome: anyhow::Result<String>) -> Self {
        outcome.map_or_else(|error| Self::failed_by(&error), |note| Self::Passed { note })
    }

    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed { .. })
    }
}

#[derive(Serialize)]
pub struct CheckItem {
    pub id: &'static str,
    pub title: &'static str,
    #[serde(flatten)]
    pub result: CheckResult,
}

impl CheckItem {
    /// Each has its id, its title and its result.
    pub fn list(checks: impl IntoIterator<Item = (&'static str, &'static str, CheckResult)>) -> Vec<Self> {
        checks.into_iter().map(|(id, title, result)| Self { id, title, result }).collect()
    }
}

pub fn failures(items: &[CheckItem]) -> usize {
    items.iter().filter(|item| item.result.is_failure()).count()
}
