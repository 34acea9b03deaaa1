//! What `joust-test` prints. It is brief, since a model pays for each word.

use serde::{Deserialize, Serialize};

use crate::assess::{LineCoverage, SingleRun};
use crate::language::LanguageFacts;

/// Of errors, and of failures.
const MAX_LISTED: usize = 10;
const MAX_CHARACTERS: usize = 600;

#[derive(Serialize, Deserialize)]
pub struct TestSummary {
    pub text: String,
    /// Whether there are tests, and all compile and pass.
    pub has_passed: bool,
}

impl TestSummary {
    pub(super) fn failure(text: String) -> Self {
        Self { text, has_passed: false }
    }

    /// `lines` is the coverage of the tests that pass.
    pub(super) fn of(language: &LanguageFacts, run: &SingleRun, lines: Option<&[LineCoverage]>) -> Self {
        let SingleRun { compiled, passed, skipped, broken } = run;
        let errors = compiled.uncompilable.iter().flat_map(|it| it.errors.iter().map(|error| (&it.file, error)));
        let mut text = listed(errors.map(|(file, error)| format!("{file} does not compile: {error}")));
        text.extend(listed(broken.iter().map(|it| format!("{} {}: {}", it.test, it.why, it.message))));
        text.extend(listed(compiled.test_warnings.iter().chain(&compiled.library_warnings).cloned()));
        let [_, remedy] = language.without_tests;
        text.push(match compiled.total.max(compiled.tests.len() as u64) {
            0 if compiled.uncompilable.is_empty() => {
                format!("No test is found. Put the tests in temp/testcases, and {remedy}.")
            }
            total if *skipped > 0 => format!("{passed} of {total} tests pass, and {skipped} are skipped."),
            total => format!("{passed} of {total} tests pass."),
        });
        text.extend(lines.map(coverage).into_iter().flatten());
        Self { text: text.join("\n"), has_passed: *passed > 0 && broken.is_empty() && compiled.uncompilable.is_empty() }
    }
}

fn listed(mut all: impl Iterator<Item = String>) -> Vec<String> {
    let short = |text: String| text.trim_end().chars().take(MAX_CHARACTERS).collect::<String>().replace('\n', "\n  ");
    let first: Vec<String> = all.by_ref().take(MAX_LISTED).map(short).collect();
    first
        .into_iter()
        .chain(Some(all.count()).filter(|rest| *rest > 0).map(|rest| format!("... and {rest} more")))
        .collect()
}

fn coverage(lines: &[LineCoverage]) -> [String; 2] {
    let gaps = lines.chunk_by(|a, b| a.covered == b.covered).filter(|run| !run[0].covered).map(|run| match run {
        [first, .., last] => format!("{}-{}", first.line, last.line),
        _ => run[0].line.to_string(),
    });
    let partly = lines.iter().filter(|it| it.covered && it.branches_covered < it.branches);
    let partly = partly.map(|it| format!("{} ({} of {})", it.line, it.branches_covered, it.branches));
    let sum = |count: fn(&LineCoverage) -> u64| lines.iter().map(count).sum::<u64>();
    let named = |label: &str, all: Vec<String>| {
        if all.is_empty() { String::new() } else { format!(" {label} {}", all.join(", ")) }
    };
    [
        format!(
            "Lines: {} of {} covered.{}",
            sum(|it| it.covered.into()),
            lines.len(),
            named("Missed:", gaps.collect())
        ),
        format!(
            "Branches: {} of {} covered.{}",
            sum(|it| it.branches_covered),
            sum(|it| it.branches),
            named("Partly covered lines:", partly.collect())
        ),
    ]
}

#[test]
fn missed_lines_come_as_ranges_and_long_lists_are_cut() {
    let line = |(line, covered, branches, branches_covered)| LineCoverage {
        file: String::new(),
        line,
        covered,
        branches,
        branches_covered,
        branches_taken: Vec::new(),
        last_line: None,
    };
    let lines = [(1, false, 0, 0), (2, true, 2, 1), (4, false, 2, 0), (7, false, 0, 0), (8, true, 2, 2)].map(line);
    assert_eq!(
        coverage(&lines),
        ["Lines: 2 of 5 covered. Missed: 1, 4-7", "Branches: 3 of 6 covered. Partly covered lines: 2 (1 of 2)"]
    );
    assert_eq!(listed((0..13).map(|it| format!("{it}\nx")))[9..], ["9\n  x", "... and 3 more"]);
}
