//! Refuses a round in which a tool could read a buggy version, a subject's own tests, the results or another tool.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use subjects::{NamedPath, PathRole, Subject};

use super::definition::Round;
use crate::sandbox::is_visible;
use crate::util::exit::refuse;
use crate::util::files::{self, Links, real};

/// Through which part of a round a folder is seen.
#[derive(Clone, Copy)]
enum Viewer<'a> {
    /// The index of its entry, and the key there.
    Tool(usize, &'static str),
    Subject(&'a Subject),
}

impl Round {
    /// The secrets are the results folder, the buggy versions, the subjects' own tests and the other tools.
    pub fn check_secrets(&self, out: Option<&Path>) -> Result<()> {
        let mut secrets: Vec<(&Path, String)> = out.iter().map(|out| (*out, "the results folder".to_owned())).collect();
        for subject in &self.subjects {
            let paths = subject.paths();
            // Paths that the fixed version has too are skipped. Another check refuses identical versions.
            let is_fixed = |path| paths.iter().any(|it| it.role == PathRole::Fixed && it.path == path);
            secrets.extend(paths.iter().filter_map(|NamedPath { key, path, role, .. }| match role {
                PathRole::Buggy if !is_fixed(*path) => Some((*path, format!("the buggy version of {}", subject.id))),
                PathRole::Tests => Some((*path, format!("`{key}` of {}", subject.id))),
                _ => None,
            }));
        }
        if let Some((path, what)) = secrets.iter().find(|(path, _)| is_visible(&real(path))) {
            refuse!("{what}, {}, lies under /usr, which every tool can read; move it", path.display());
        }
        let tools = self.entries().filter_map(|(_, it)| Some((it.folder.as_deref()?, format!("the tool {}", it.name))));
        // A tool sees its own folder, so for a tool only the folders above count.
        let all = secrets.into_iter().map(|it| (it, 0)).chain(tools.map(|it| (it, 1)));

        let seen = self.seen_folders();
        for ((path, what), skipped) in all {
            match real(path).ancestors().skip(skipped).find_map(|folder| seen.get(folder)) {
                Some(Viewer::Tool(index, key)) => {
                    let problem =
                        format!("{what} lies inside this tool's folder, where the tool would see it; move one of them");
                    return Err(self.document.error(&format!("tools[{index}].{key}"), problem).into());
                }
                Some(Viewer::Subject(subject)) => {
                    let problem = format!(
                        "{what}, {}, lies inside this version, where every tool would see it; move it, or put the \
                         sources in a folder of their own",
                        path.display()
                    );
                    return Err(subject.error("fixed", problem).into());
                }
                None => {}
            }
        }
        Ok(())
    }

    fn seen_folders(&self) -> HashMap<PathBuf, Viewer<'_>> {
        let mut seen = HashMap::new();
        for (index, tool) in self.entries() {
            let folder = tool.folder.iter().map(|path| (path, "path"));
            let others = tool
                .mounts
                .values()
                .map(|it| (it, "mounts"))
                .chain(tool.settings.classpath().iter().map(|it| (it, "classpath")));
            seen.extend(folder.chain(others).map(|(path, key)| (real(path), Viewer::Tool(index, key))));
        }
        let mut walked = HashSet::new();
        for subject in &self.subjects {
            let roots = subject
                .paths()
                .into_iter()
                .filter(|it| matches!(it.role, PathRole::Fixed | PathRole::FixedLibrary))
                .map(|it| it.path);
            for root in roots.filter(|root| walked.insert(*root)) {
                // A subject's links are followed when it is frozen.
                let links = files::walk(root, Links::Follow).flatten().filter(|(_, entry)| entry.path_is_symlink());
                let targets = links.map(|(_, entry)| real(entry.path())).chain([real(root)]);
                seen.extend(targets.map(|path| (path, Viewer::Subject(subject))));
            }
        }
        seen
    }
}
