//! Turns a tool's `CLASSPATH` reply into entries that hold on any machine.

use std::fs;
use std::path::{Component, Path, PathBuf};

use runtool_protocol::Benchmark;

use crate::assess::Entry;
use crate::process::is_visible;

/// `home` is the tool's folder as the tool saw it, and `folder` is where the harness reads it.
pub fn resolve(
    reply: &[String],
    home: &str,
    benchmark: &Benchmark,
    folder: &Path,
    warnings: &mut Vec<String>,
) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut unusable = Vec::new();
    for written in reply.iter().flat_map(|line| line.split(':')).map(str::trim).filter(|entry| !entry.is_empty()) {
        let path = normal(&Path::new(home).join(written));
        let found = match path.strip_prefix(home) {
            _ if written.contains(char::is_control) => Vec::new(),
            Ok(relative) => expand(folder, relative).into_iter().map(Entry::Tool).collect(),
            // The subject is on the tests' class path anyway.
            Err(_) if benchmark.classpath.iter().any(|entry| path == Path::new(entry)) => continue,
            Err(_) if is_visible(&path) => expand(Path::new("/"), &path).into_iter().map(Entry::System).collect(),
            Err(_) => Vec::new(),
        };
        if found.is_empty() {
            unusable.push(written);
        }
        entries.extend(found);
    }
    if let Some(first) = unusable.first() {
        warnings.push(format!(
            "{} class path entr(ies) were left out, such as {first:?}; each must exist in the tool's folder or under /usr",
            unusable.len()
        ));
    }
    entries
}

/// The path if it is there, or for `folder/*`, the jars in that folder, as the `java` command has it.
fn expand(root: &Path, path: &Path) -> Vec<String> {
    let mut found = Vec::new();
    match path.parent().filter(|_| path.ends_with("*")) {
        Some(parent) => {
            let names = fs::read_dir(root.join(parent))
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| parent.join(entry.file_name()));
            found.extend(names.filter(|name| name.extension().is_some_and(|end| end.eq_ignore_ascii_case("jar"))));
        }
        None => found.extend(root.join(path).symlink_metadata().is_ok().then(|| path.to_owned())),
    }
    found.sort();
    let usable = |name: &&str| !name.contains(|c: char| c == ':' || c.is_control());
    found.iter().filter_map(|name| name.to_str()).filter(usable).map(str::to_owned).collect()
}

fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            normal.pop();
        } else {
            normal.push(part);
        }
    }
    normal
}

#[test]
fn entries_become_relative_to_the_tool_and_none_leads_out() {
    let folder = tempfile::tempdir().unwrap();
    ["lib/a.jar", "lib/b.jar", "lib/notes"]
        .iter()
        .for_each(|file| crate::files::write(&folder.path().join(file), "").unwrap());
    let benchmark = Benchmark { sources: "/s".into(), classes: "/c".into(), classpath: vec!["/c".into()], tasks: 1 };
    let reply = ["./lib/a.jar:/c", "/home/t/lib/*", ".", "../../etc", "gone.jar", "/usr/../etc"].map(String::from);
    let mut warnings = Vec::new();
    let entries = resolve(&reply, "/home/t", &benchmark, folder.path(), &mut warnings);
    assert_eq!(entries, ["lib/a.jar", "lib/a.jar", "lib/b.jar", ""].map(|path| Entry::Tool(path.into())));
    assert!(warnings[0].starts_with("3 class path entr(ies) were left out, such as \"../../etc\""));
}
