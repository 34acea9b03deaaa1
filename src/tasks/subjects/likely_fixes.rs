//! Tells from a commit's title and files alone whether it may be a fix with a test. Building one takes minutes.

use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::repository::LoggedCommit;
use crate::language::LanguageFacts;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// In a lower-case title.
static FIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(fix|bug|regression|crash|wrong|incorrect|broken|fail|throw|npe|prevent|avoid|correct|handle|reject|don.t|do not|should)",
    )
});
/// At its start, after any issue's number, or the name of a part of the project.
static OTHER_WORK: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = "add|adds|added|adding|support|implement\\w*|introduce\\w*|new|allow\\w*|expose|enable|deprecat\\w*|drop|\
                 refactor\\w*|rename\\w*|move\\w*|simplif\\w*|clean\\w*|optimi\\w*|speed|revert|bump|release|migrate";
    pattern(&format!(r"^(\W*\w*[-#]?\d+\W+|\S+:\s+|\[[^]]*\]\s*)?({verbs})\b"))
});
/// Conventional Commits say what they are.
static OTHER_TYPE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(feat|feature|refactor|perf|style|docs?|chore|build|ci|tests?)(\(.*\))?!?:"));
static TEST_FILE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(^|/)(tests?|testing|test_[^/]*|[^/]*_tests?\.\w+|conftest\.\w+|[^/]*Tests?\.\w+)(/|$)")
});

fn is_test(file: &Path) -> bool {
    TEST_FILE.is_match(&file.to_string_lossy())
}

/// Why a commit is not worth building, in words that follow a number of commits. `max_lines` is for its code.
pub(super) fn objection(commit: &LoggedCommit, language: &LanguageFacts, max_lines: u64) -> Option<String> {
    let (tests, others): (Vec<_>, Vec<_>) = commit.changes.iter().partition(|change| is_test(&change.file));
    let code: Vec<_> = others.into_iter().filter(|change| language.is_source(&change.file)).collect();
    let title = commit.title.to_lowercase();
    Some(if code.is_empty() {
        format!("change no {} code", language.name)
    } else if tests.is_empty() {
        "come with no test".into()
    } else if OTHER_TYPE.is_match(&title) || OTHER_WORK.is_match(&title) && !FIX.is_match(&title) {
        "are features or refactorings, by their titles".into()
    } else if !code.iter().all(|change| change.is_modified) {
        "add, move or remove a source file".into()
    } else if code.iter().map(|change| change.lines).sum::<u64>() > max_lines {
        format!("change more than {max_lines} lines of code")
    } else {
        return None;
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language;
    use crate::tasks::subjects::repository::FileChange;

    /// A file has as many changed lines as its name is long. A new one has a `+`.
    fn verdict(title: &str, files: &str) -> String {
        let change =
            |file: &str| FileChange { file: file.into(), lines: file.len() as u64, is_modified: !file.contains('+') };
        let (day, changes) = ("2026-01-01".parse().unwrap(), files.split(' ').map(change).collect());
        let commit = LoggedCommit { hash: String::new(), day, title: title.into(), changes };
        objection(&commit, language::of(language::USUAL), 20).unwrap_or_default()
    }

    #[test]
    fn a_likely_fix_changes_a_little_code_and_a_test() {
        for (files, expected) in [
            ("src/A.java src/test/+B.java", ""),
            ("src/Contest.java src/test/resources/case.txt", ""),
            ("pom.xml src/ATest.java", "change no Java code"),
            ("src/A.java", "come with no test"),
            ("src/+A.java src/ATest.java", "add, move or remove a source file"),
            ("src/A.java src/Other.java src/ATest.java", "change more than 20 lines of code"),
        ] {
            assert_eq!(verdict("Round down", files), expected, "{files}");
        }
    }

    #[test]
    fn a_title_can_show_other_work() {
        let is_other = |title: &&str| !verdict(title, "A.java ATest.java").is_empty();
        let other =
            ["Add pad()", "[SHOP-12] Support cents", "feat(till): fix prices", "till: simplify", "#7 Rename it"];
        let fixes = ["Add a check to avoid a crash", "fix: add the tax", "SHOP-3: Address is cut short", "Round down"];
        assert!(other.iter().all(is_other) && !fixes.iter().any(is_other));
    }
}
