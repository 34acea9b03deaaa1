//! The checklists of `joust check`, `joust doctor` and `joust subjects check`.

use crate::tasks::subjects::check::CheckedSubject;
use crate::util::checklist::{CheckItem, CheckResult};
use crate::util::text::escape_line;

pub fn checklist(items: &[CheckItem]) -> String {
    let line = |CheckItem { title, result, .. }: &CheckItem| match result {
        CheckResult::Passed { note } if note.is_empty() => format!("ok    {title}"),
        CheckResult::Passed { note } => format!("ok    {title}: {}", escape_line(note)),
        CheckResult::Warning { .. } => format!("WARN  {title}{}", explanation(result)),
        CheckResult::Failed { .. } => format!("FAIL  {title}{}", explanation(result)),
        CheckResult::Skipped => format!("skip  {title}"),
    };
    items.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// One line for each subject, and more for what is wrong with it.
pub fn checked_subjects(subjects: &[CheckedSubject]) -> String {
    let width = subjects.iter().map(|it| it.subject.as_str().len()).max().unwrap_or(0);
    let line = |CheckedSubject { subject, passed, checks, .. }: &CheckedSubject| {
        let results = || checks.iter().map(|check| &check.result);
        let notes = results()
            .filter_map(|it| if let CheckResult::Passed { note } = it { Some(escape_line(note)) } else { None });
        let explanations: String = results().map(explanation).collect();
        let label = match (passed, explanations.is_empty()) {
            (false, _) => "FAIL",
            (true, false) => "WARN",
            (true, true) => "ok",
        };
        format!("{label:6}{subject:width$}  {}", notes.collect::<Vec<_>>().join("; ")).trim_end().to_owned()
            + &explanations
    };
    subjects.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// The cause and the remedy, on lines of their own.
fn explanation(result: &CheckResult) -> String {
    let (CheckResult::Warning { cause, remedy } | CheckResult::Failed { cause, remedy }) = result else {
        return String::new();
    };
    format!("{cause}\nRemedy: {remedy}").lines().map(|line| format!("\n      {}", escape_line(line))).collect()
}
