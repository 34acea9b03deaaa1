//! The size of a suite, from the text of its sources.

use regex_lite::Regex;

use crate::language::SuiteSize;

/// Of one file. A line of a docstring counts as code.
pub fn suite_size(source: &str) -> SuiteSize {
    let code: Vec<&str> =
        source.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let count = |pattern| {
        let pattern = Regex::new(pattern).expect("the pattern is valid");
        code.iter().map(|line| pattern.find_iter(line).count() as u64).sum()
    };
    SuiteSize {
        lines: code.len() as u64,
        assertions: count(r"(?:^|[:;] *)assert\b|\.assert\w*\(|\b(?:pytest\.(?:raises|warns|fail)|self\.fail)\("),
        ignore_annotations: count(r"^@(?:pytest\.mark|unittest)\.skip\b"),
    }
}

#[test]
fn assertions_are_statements_and_calls() {
    let source = "# assert a\n\n@pytest.mark.skip\n@pytest.mark.skipif(a)\ndef test_assert(self):\n    assert asserted\n\
                  with pytest.raises(E): self.assertEqual(a, b)\n";
    assert_eq!(suite_size(source), SuiteSize { lines: 5, assertions: 3, ignore_annotations: 1 });
}
