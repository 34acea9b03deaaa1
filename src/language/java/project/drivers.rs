//! Finds the test classes that a build runs only through a suite driver.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::util::files;

/// What JUnit 4 and 5 list a driver's members with. A `suite()` method runs its members itself.
const DRIVER_WORDS: [&str; 2] = ["SuiteClasses", "SelectClasses"];

/// Of `sources`, by their paths from the root of the packages, those that are run and those that a driver among them
/// names.
pub(super) fn with_members(
    sources: BTreeMap<PathBuf, PathBuf>,
    is_run: impl Fn(&Path) -> bool,
) -> Result<BTreeMap<PathBuf, PathBuf>> {
    let (mut unread, mut others): (Vec<_>, Vec<_>) = sources.into_iter().partition(|(relative, _)| is_run(relative));
    let mut kept = BTreeMap::new();
    while let Some((relative, file)) = unread.pop() {
        let text = String::from_utf8_lossy(&files::read(&file)?).into_owned();
        let words: HashSet<&str> = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').collect();
        if DRIVER_WORDS.iter().any(|word| words.contains(word)) {
            let is_named = |other: &Path| words.contains(&*other.file_stem().unwrap_or_default().to_string_lossy());
            unread.extend(others.extract_if(.., |(other, _)| is_named(other)));
        }
        kept.insert(relative, file);
    }
    Ok(kept)
}

#[test]
fn a_driver_brings_its_members_and_theirs_but_a_test_not_its_helpers() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("All", "@SuiteClasses({p.Inner.class})"),
        ("Inner", "@SelectClasses(Member.class)"),
        ("Member", "Helper.run()"),
        ("Helper", ""),
        ("Unlisted", ""),
    ] {
        files::write(&folder.path().join(format!("{name}.java")), text).unwrap();
    }
    let kept = with_members(files::listing(&[folder.path()]).unwrap(), |file| file == Path::new("All.java")).unwrap();
    assert_eq!(Vec::from_iter(kept.into_keys()), ["All.java", "Inner.java", "Member.java"].map(PathBuf::from));
}
