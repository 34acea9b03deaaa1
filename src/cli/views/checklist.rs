//! The checklists of `joust check` and `joust doctor`.

use crate::tasks::checklist::{CheckItem, CheckResult};
use crate::util::text::escape_line;

pub fn checklist(items: &[CheckItem]) -> String {
    let indented = |text: &str| text.lines().map(|line| format!("\n      {}", escape_line(line))).collect::<String>();
    let line = |CheckItem { title, result, .. }: &CheckItem| match result {
        CheckResult::Passed { note } if note.is_empty() => format!("ok    {title}"),
        CheckResult::Passed { note } => format!("ok    {title}: {}", escape_line(note)),
        CheckResult::Warning { cause, remedy } => {
            format!("WARN  {title}{}", indented(&format!("{cause}\nRemedy: {remedy}")))
        }
        CheckResult::Failed { cause, remedy } => {
            format!("FAIL  {title}{}", indented(&format!("{cause}\nRemedy: {remedy}")))
        }
        CheckResult::Skipped => format!("skip  {title}"),
    };
    items.iter().map(line).collect::<Vec<_>>().join("\n")
}
