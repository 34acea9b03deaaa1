//! Narrows a pair of releases to one fix, by the numbers of its lines.

use serde::Deserialize;

/// Where a fix has changed the source under test, as the heading of a diff's hunk says it: the first line in the fixed
/// release and the number of lines, and then the same for the buggy release.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct FixHunk(usize, usize, usize, usize);

/// The fixed source with the buggy one's lines in each hunk. They come in order. `None` if one does not fit.
pub fn undo_fix(fixed: &str, buggy: &str, hunks: &[FixHunk]) -> Option<String> {
    let (mut lines, old): (Vec<&str>, Vec<&str>) = (fixed.lines().collect(), buggy.lines().collect());
    for &FixHunk(first, count, old_first, old_count) in hunks.iter().rev() {
        let (start, old_start) = (first.checked_sub(1)?, old_first.checked_sub(1)?);
        lines.get(start..start + count)?;
        lines.splice(start..start + count, old.get(old_start..old_start + old_count)?.iter().copied());
    }
    Some(lines.join("\n") + "\n")
}

#[test]
fn only_the_lines_of_the_fix_are_taken_from_the_buggy_release() {
    let undo = |hunks: &[FixHunk]| undo_fix("new\r\nright\nguard\nend", "old\nwrong\ngone\nend", hunks);
    assert_eq!(
        undo(&[FixHunk(2, 1, 2, 1), FixHunk(3, 1, 3, 0), FixHunk(4, 0, 3, 1)]).unwrap(),
        "new\nwrong\ngone\nend\n"
    );
    assert_eq!(
        [FixHunk(4, 2, 1, 1), FixHunk(1, 1, 5, 1), FixHunk(0, 1, 1, 1)].map(|it| undo(&[it])),
        [None, None, None]
    );
}
