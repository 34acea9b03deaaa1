//! Class path entries such as `lib/*`.

use std::fs;
use std::path::{Path, PathBuf};

use wildmatch::WildMatch;

/// Fills in the wildcards, and refuses an entry that is not there.
pub fn existing_classpath(entries: Vec<PathBuf>) -> Result<Vec<PathBuf>, String> {
    let entries = expand_classpath(entries)?;
    match entries.iter().find(|entry| !entry.exists()) {
        Some(missing) => Err(format!("{} is not there; name jars or folders that exist", missing.display())),
        None => Ok(entries),
    }
}

/// Replaces each entry whose last part has a `*` by the jars that fit it, in the order of their names.
fn expand_classpath(entries: impl IntoIterator<Item = PathBuf>) -> Result<Vec<PathBuf>, String> {
    let mut expanded = Vec::new();
    for entry in entries {
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        if !name.contains('*') || entry.exists() {
            expanded.push(entry);
            continue;
        }
        let folder = entry.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let (pattern, jar) = (WildMatch::new(&name), WildMatch::new_case_insensitive("*.jar"));
        // A Mac leaves `._name.jar` beside each jar.
        let fits = |name: &str| pattern.matches(name) && jar.matches(name) && !name.starts_with('.');
        let listed = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut jars: Vec<PathBuf> =
            listed.filter(|file| fits(&file.file_name().to_string_lossy())).map(|file| file.path()).collect();
        if jars.is_empty() {
            return Err(format!("no jar fits {}; name a folder that holds some", entry.display()));
        }
        jars.sort();
        expanded.extend(jars);
    }
    Ok(expanded)
}

#[test]
fn a_star_stands_for_jars_only() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["b.JAR", "a.jar", "._a.jar", "notes.txt"] {
        fs::write(folder.path().join(name), "").unwrap();
    }
    let expand = |name| expand_classpath([folder.path().join(name)]);
    assert_eq!(expand("*").unwrap(), ["a.jar", "b.JAR"].map(|name| folder.path().join(name)));
    assert_eq!((expand("a*.jar"), expand("gone")), (expand("a.jar"), Ok(vec![folder.path().join("gone")])));
    assert!(expand("*.txt").unwrap_err().starts_with("no jar fits"));
}
