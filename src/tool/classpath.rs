//! Turns a tool's `CLASSPATH` reply into entries that hold on any machine.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::language::ClasspathEntry;
use crate::sandbox::is_visible;

/// Where a tool's entries can lie.
pub struct ClasspathRoots<'a> {
    /// The tool's folder as the tool saw it.
    pub home: &'a str,
    /// Where the harness reads it.
    pub folder: &'a Path,
    /// The subject's class path.
    pub subject: &'a [String],
    /// On the host, and inside.
    pub mounts: &'a [(PathBuf, String)],
}

impl ClasspathRoots<'_> {
    /// Also returns the entries that lie nowhere.
    pub fn resolve(&self, reply: &[String]) -> (Vec<ClasspathEntry>, Vec<String>) {
        let (mut entries, mut unusable) = (Vec::new(), Vec::new());
        for written in reply.iter().flat_map(|line| line.split(':')).map(str::trim).filter(|entry| !entry.is_empty()) {
            let path = normal(&Path::new(self.home).join(written));
            let mounted = self.mounts.iter().find_map(|(host, at)| Some((host, at, path.strip_prefix(at).ok()?)));
            let found = match (path.strip_prefix(self.home), mounted) {
                _ if written.contains(char::is_control) => Vec::new(),
                (Ok(relative), _) => expand(self.folder, relative).into_iter().map(ClasspathEntry::Tool).collect(),
                // The subject is on the tests' class path anyway.
                _ if self.subject.iter().any(|entry| path == Path::new(entry)) => continue,
                (_, Some((_, at, rest))) if rest == Path::new("") => vec![ClasspathEntry::System(at.clone())],
                (_, Some((host, at, rest))) => {
                    expand(host, rest).iter().map(|rest| ClasspathEntry::System(format!("{at}/{rest}"))).collect()
                }
                _ if is_visible(&path) => {
                    expand(Path::new("/"), &path).into_iter().map(ClasspathEntry::System).collect()
                }
                _ => Vec::new(),
            };
            if found.is_empty() {
                unusable.push(written.to_owned());
            }
            entries.extend(found);
        }
        (entries, unusable)
    }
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
        .for_each(|file| crate::util::files::write(&folder.path().join(file), "").unwrap());
    let places = ClasspathRoots { home: "/home/t", folder: folder.path(), subject: &["/c".into()], mounts: &[] };
    let reply = ["./lib/a.jar:/c", "/home/t/lib/*", ".", "../../etc", "gone.jar", "/usr/../etc"].map(String::from);
    let (entries, unusable) = places.resolve(&reply);
    assert_eq!(entries, ["lib/a.jar", "lib/a.jar", "lib/b.jar", ""].map(|path| ClasspathEntry::Tool(path.into())));
    assert_eq!(unusable, ["../../etc", "gone.jar", "/usr/../etc"]);
}
