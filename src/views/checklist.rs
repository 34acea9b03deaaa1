//! A list of checks, each of which names its remedy when it fails.

use serde::Serialize;

use crate::console::inline;

#[derive(Clone, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Verdict {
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

impl Verdict {
    pub fn passed(note: &str) -> Self {
        Self::Passed { note: note.into() }
    }

    pub fn warning(cause: &str, remedy: &str) -> Self {
        Self::Warning { cause: cause.into(), remedy: remedy.into() }
    }

    pub fn failed(cause: &str, remedy: &str) -> Self {
        Self::Failed { cause: cause.into(), remedy: remedy.into() }
    }

    /// From one of joust's errors, which give their remedy after a semicolon or on a further line.
    pub fn failed_by(error: &str) -> Self {
        let (cause, remedy) =
            error.rsplit_once('\n').or_else(|| error.split_once("; ")).unwrap_or((error, "mend that, and try again"));
        Self::failed(cause, remedy)
    }

    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed { .. })
    }
}

#[derive(Serialize)]
pub struct Item {
    pub id: &'static str,
    pub title: &'static str,
    #[serde(flatten)]
    pub verdict: Verdict,
}

pub fn failures(items: &[Item]) -> usize {
    items.iter().filter(|item| item.verdict.is_failure()).count()
}

pub fn text(items: &[Item]) -> String {
    let indented = |text: &str| text.lines().map(|line| format!("\n      {}", inline(line))).collect::<String>();
    let line = |Item { title, verdict, .. }: &Item| match verdict {
        Verdict::Passed { note } if note.is_empty() => format!("ok    {title}"),
        Verdict::Passed { note } => format!("ok    {title}: {}", inline(note)),
        Verdict::Warning { cause, remedy } => {
            format!("WARN  {title}{}", indented(&format!("{cause}\nRemedy: {remedy}")))
        }
        Verdict::Failed { cause, remedy } => {
            format!("FAIL  {title}{}", indented(&format!("{cause}\nRemedy: {remedy}")))
        }
        Verdict::Skipped => format!("skip  {title}"),
    };
    items.iter().map(line).collect::<Vec<_>>().join("\n")
}
