//! Version ranges. Maven takes the newest release in a range, which changes from month to month and soon needs a newer
//! JDK. joust takes the oldest.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use roxmltree::{Document, Node};

/// A group id and an artifact id.
pub type LibraryId = (String, String);

/// For each library among these jars that one of them asks for by a range, the oldest release that all such ranges hold.
/// The jars lie in Maven's local repository, which has their POMs and the lists of releases.
pub fn oldest_releases(jars: &[PathBuf]) -> BTreeMap<LibraryId, String> {
    let mut asked: BTreeMap<LibraryId, Vec<String>> = BTreeMap::new();
    for (library, range) in jars.iter().filter_map(|jar| jar.parent()).flat_map(ranges_in) {
        asked.entry(library).or_default().push(range);
    }
    let oldest = |(library, ranges): (LibraryId, Vec<String>)| {
        let own = Path::new(&library.0.replace('.', "/")).join(&library.1);
        let folder = jars.iter().filter_map(|jar| jar.ancestors().nth(2)).find(|folder| folder.ends_with(&own))?;
        let fitting = releases(folder).into_iter().filter(|release| ranges.iter().all(|range| holds(range, release)));
        Some((library, fitting.min_by_key(|release| (numbers(release), release.clone()))?))
    };
    asked.into_iter().filter_map(oldest).collect()
}

pub fn child_text<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.children().find(|child| child.has_tag_name(name))?.text().map(str::trim)
}

/// The texts of the files in a folder whose names pass a test.
fn texts(folder: &Path, wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries.filter(|entry| wanted(&entry.file_name().to_string_lossy()));
    files.filter_map(|file| Some(String::from_utf8_lossy(&fs::read(file.path()).ok()?).into_owned())).collect()
}

fn ranges_in(release: &Path) -> Vec<(LibraryId, String)> {
    let range = |node: Node| {
        let text = |name| child_text(node, name).map(str::to_owned);
        let is_passed_on = node.has_tag_name("dependency") && child_text(node, "scope") != Some("test");
        let range = text("version").filter(|version| is_passed_on && version.starts_with(['[', '(']))?;
        Some(((text("groupId")?, text("artifactId")?), range))
    };
    let poms = texts(release, |name| name.ends_with(".pom"));
    let documents = poms.iter().filter_map(|text| Document::parse(text).ok());
    documents.flat_map(|pom| pom.descendants().filter_map(range).collect::<Vec<_>>()).collect()
}

fn releases(library: &Path) -> Vec<String> {
    let lists = texts(library, |name| name.starts_with("maven-metadata") && name.ends_with(".xml"));
    let versions = |list: Document| -> Vec<String> {
        let listed = list.descendants().filter(|node| node.has_tag_name("version")).filter_map(|node| node.text());
        listed.filter(|version| !version.ends_with("SNAPSHOT")).map(str::to_owned).collect()
    };
    lists.iter().filter_map(|text| Document::parse(text).ok()).flat_map(versions).collect()
}

/// The leading numbers without their last zeros, and then whether no `-rc1` or the like follows. They compare as versions do.
fn numbers(version: &str) -> (Vec<u64>, bool) {
    let parts = || version.trim().split(['.', '-']);
    let mut numbers: Vec<u64> = parts().map_while(|part| part.parse().ok()).collect();
    let rest = parts().nth(numbers.len()).unwrap_or_default().to_lowercase();
    while numbers.last() == Some(&0) {
        numbers.pop();
    }
    (numbers, !["a", "b", "m", "rc", "cr"].iter().any(|early| rest.starts_with(early)))
}

/// A range is as `[1.0,2.0)`, `[1.5]` or `(,1.0],[1.2,)`.
fn holds(range: &str, release: &str) -> bool {
    let version = numbers(release);
    range.split_inclusive([']', ')']).map(|part| part.trim_start_matches([',', ' '])).any(|part| {
        let inner = part.trim_matches(['[', '(', ']', ')']);
        let (low, high) = inner.split_once(',').unwrap_or((inner, inner));
        let above = low.trim().is_empty() || version > numbers(low) || part.starts_with('[') && version == numbers(low);
        let below =
            high.trim().is_empty() || version < numbers(high) || part.ends_with(']') && version == numbers(high);
        above && below
    })
}

#[test]
fn a_range_holds_what_maven_says() {
    for (range, inside, outside) in [
        ("[3.3.0,4.0.0)", &["3.3", "3.12.0", "3.9.100.v2017"][..], &["3.2.9", "4.0", "3.3.0-RC1"][..]),
        ("(1.0, 2]", &["1.0.1", "2.0.0"], &["1", "2.0.1"]),
        ("[1.5]", &["1.5"], &["1.4", "1.6"]),
        ("(,1.0],[1.2,)", &["0.1", "1.0", "1.2", "99"], &["1.1"]),
    ] {
        assert!(inside.iter().all(|release| holds(range, release)), "{range}");
        assert!(!outside.iter().any(|release| holds(range, release)), "{range}");
    }
}
