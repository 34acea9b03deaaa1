//! Takes the part of a unified diff that concerns a tree of sources. A real fix changes tests and docs too.

use std::path::{Path, PathBuf};

/// What a diff says of one file.
struct FileDiff<'a> {
    path: PathBuf,
    lines: Vec<&'a [u8]>,
}

/// Returns that part, and the files of the rest. A diff in which no Java source is recognised stays whole.
pub fn part_for(sources: &Path, diff: &[u8]) -> (Vec<u8>, Vec<PathBuf>) {
    let sections = sections(diff);
    let is_java = |path: &Path| path.extension().is_some_and(|end| end == "java");
    // How many of a path's folders lie above the sources' root.
    let depth = |path: &Path| (0..path.iter().count()).find(|&above| sources.join(below(path, above)).is_file());
    let known = sections.iter().filter(|it| is_java(&it.path)).filter_map(|it| Some((&it.path, depth(&it.path)?)));
    let is_test = |(path, above): &(&PathBuf, usize)| path.iter().take(*above).any(|it| it == "test" || it == "tests");
    let Some((example, above)) = known.min_by_key(is_test) else { return (diff.to_vec(), Vec::new()) };

    // The first folder may be git's `a` or `b`.
    let root = |path: &Path| path.iter().take(above).skip(1).collect::<PathBuf>();
    let belongs = |path: &Path| {
        let (is_inside, exists) = (path.iter().count() > above, sources.join(below(path, above)).is_file());
        let is_resource = exists && root(path) == root(example).with_file_name("resources");
        is_inside && (root(path) == root(example) && (exists || is_java(path)) || is_resource)
    };
    let (kept, rest): (Vec<&FileDiff>, Vec<&FileDiff>) = sections.iter().partition(|section| belongs(&section.path));
    (kept.iter().flat_map(|section| section.lines.concat()).collect(), rest.iter().map(|it| it.path.clone()).collect())
}

fn below(path: &Path, above: usize) -> PathBuf {
    path.iter().skip(above).collect()
}

/// Each has its two names and its hunks. What stands between files, such as a commit's message, is dropped.
fn sections(diff: &[u8]) -> Vec<FileDiff<'_>> {
    let lines: Vec<&[u8]> = diff.split_inclusive(|&byte| byte == b'\n').collect();
    let mut sections: Vec<FileDiff> = Vec::new();
    let (mut old, mut new) = (0_usize, 0_usize);
    for (index, &line) in lines.iter().enumerate() {
        if old + new > 0 || line.starts_with(b"\\") {
            old = old.saturating_sub(usize::from(!line.starts_with(b"+") && !line.starts_with(b"\\")));
            new = new.saturating_sub(usize::from(!line.starts_with(b"-") && !line.starts_with(b"\\")));
        } else if let Some(lengths) = hunk_lengths(line) {
            (old, new) = lengths;
        } else if let Some(after) =
            lines.get(index + 1).filter(|it| line.starts_with(b"--- ") && it.starts_with(b"+++ "))
        {
            let path = [after, line].map(file_name).into_iter().find(|name| name != Path::new("/dev/null"));
            sections.push(FileDiff { path: path.unwrap_or_default(), lines: vec![line, after] });
            continue;
        } else {
            continue;
        }
        if let Some(section) = sections.last_mut() {
            section.lines.push(line);
        }
    }
    sections
}

fn file_name(line: &[u8]) -> PathBuf {
    String::from_utf8_lossy(&line[4..]).split('\t').next().unwrap_or_default().trim().trim_matches('"').into()
}

/// Of `@@ -1,5 +1,6 @@`, the 5 and the 6.
fn hunk_lengths(line: &[u8]) -> Option<(usize, usize)> {
    let text = String::from_utf8_lossy(line.strip_prefix(b"@@ -")?);
    let mut lengths = text.split(' ').map(|range| range.split_once(',').map_or(Some(1), |(_, it)| it.parse().ok()));
    lengths.next()?.zip(lengths.next()?)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::util::files;

    fn change(path: &str) -> String {
        format!("--- a/{path}\n+++ b/{path}\n@@ -1,2 +1,2 @@\n same\n--- looks like a name\n+++ and so does this\n")
    }

    #[test]
    fn tests_and_docs_are_left_out_even_where_they_have_a_sources_name() {
        let sources = tempfile::tempdir().unwrap();
        ["p/A.java", "p/text.txt"].iter().for_each(|file| files::write(&sources.path().join(file), "").unwrap());
        let kept = ["src/main/java/p/A.java", "src/main/java/p/New.java", "src/main/resources/p/text.txt"];
        let rest = ["src/test/java/p/A.java", "src/test/java/p/ATest.java", "README.md", "src/changes/changes.xml"];
        let diff: String = rest.iter().chain(&kept).map(|path| format!("diff --git a b\n{}", change(path))).collect();
        let (part, left_out) = part_for(sources.path(), diff.as_bytes());
        assert_eq!(String::from_utf8(part).unwrap(), kept.map(change).concat());
        assert_eq!(left_out, rest.map(|path| Path::new("b").join(path)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_line_of_a_hunk_is_taken_for_a_name(lines in prop::collection::vec("[-+ ](-- a|\\+\\+ b|@ -1 \\+1 @@|x)", 1..9)) {
            let count = |other| lines.iter().filter(|line| !line.starts_with(other)).count();
            let one = format!("--- a\n+++ b\n@@ -1,{} +1,{} @@\n{}\n", count('+'), count('-'), lines.join("\n"));
            let twice = one.repeat(2);
            let found: Vec<Vec<u8>> = sections(twice.as_bytes()).iter().map(|it| it.lines.concat()).collect();
            prop_assert_eq!(found, [one.as_bytes(), one.as_bytes()]);
        }
    }
}
