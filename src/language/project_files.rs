//! Chooses the files of a project that its code or its tests may read.
//!
//! Results are published, and a project's folder may hold anything. So a file is taken only if the code names it or a
//! folder above it, and never if git ignores it.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tracing::warn;
use walkdir::{DirEntry, WalkDir};

use crate::sandbox::ask_helper;
use crate::util::files;
use crate::util::secrets::is_withheld;

/// Each file by its path from a folder, with the path at which it is.
pub type Listing = BTreeMap<PathBuf, PathBuf>;

/// A longer piece of text is no file's name.
const MAX_NAME: usize = 255;

#[derive(Clone)]
pub struct ProjectFiles {
    root: PathBuf,
    ignored: HashSet<PathBuf>,
    /// All that stands between quotes or slashes in the code.
    names: HashSet<String>,
}

impl ProjectFiles {
    pub fn new(root: &Path) -> Self {
        let (root, options) = (files::real(root), ["ls-files", "-z", "-oi", "--exclude-standard", "--directory"]);
        let folder = root.to_string_lossy();
        let ask = || ask_helper(&which::which("git")?, &[&["-C", &folder], &options[..]].concat(), &[]);
        let listed = ask().unwrap_or_else(|said| {
            if root.ancestors().any(|above| above.join(".git").exists()) {
                warn!(
                    "git cannot say what it ignores in {folder}, so such files may be stored with the subjects: {said}"
                );
            }
            String::new()
        });
        Self {
            ignored: listed.split_terminator('\0').map(|name| root.join(name)).collect(),
            root,
            names: HashSet::new(),
        }
    }

    /// Without asking git. A folder of subjects may well lie where git ignores some of it.
    pub fn whole(root: &Path) -> Self {
        Self { root: files::real(root), ignored: HashSet::new(), names: HashSet::new() }
    }

    /// Of a folder that a subject file names: a user's own clone, or a copy that is to be taken whole.
    pub fn of_subject(root: &Path) -> Self {
        if root.join(".git").exists() { Self::new(root) } else { Self::whole(root) }
    }

    pub fn note_names_in(&mut self, code: &str) {
        let pieces = code.split(['"', '\'', '/', '\\', '=', ':', '\n', '\r']).map(str::trim);
        self.names.extend(pieces.filter(|piece| piece.len() <= MAX_NAME).map(str::to_owned));
    }

    pub fn note_names_in_files<'a>(&mut self, sources: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        for file in sources {
            self.note_names_in(&String::from_utf8_lossy(&files::read(file)?));
        }
        Ok(())
    }

    pub fn is_named(&self, path: &Path) -> bool {
        path.file_name().and_then(|name| name.to_str()).is_some_and(|name| self.names.contains(name))
    }

    /// Whether a path leads to a part of the project that may be stored, through any links.
    pub fn may_store(&self, path: &Path) -> bool {
        let real = files::real(path);
        let Ok(inner) = real.strip_prefix(&self.root) else { return false };
        !inner.iter().any(|part| part == ".git")
            && !real.ancestors().any(|above| self.ignored.contains(above))
            && !is_withheld(&self.root, inner)
    }

    /// Of `data`, takes out what a fix touches, unless the code names it: it may be the input that shows the fault.
    pub fn take_test_data(&self, data: &mut Listing, of_fix: &[&Path]) -> Listing {
        let is_named = |file: &Path| file.iter().next().is_some_and(|top| self.is_named(top.as_ref()));
        of_fix.iter().filter(|file| !is_named(file)).filter_map(|file| data.remove_entry(*file)).collect()
    }

    /// The files of which `is_wanted` accepts the path, and that of each folder above.
    pub fn list(&self, is_wanted: impl Fn(&Path) -> bool) -> Result<Listing> {
        let is_taken = |entry: &DirEntry| {
            let path = entry.path();
            let is_clutter = [".git", "__pycache__"].iter().any(|name| path.ends_with(name));
            let is_foreign = entry.path_is_symlink() && !self.may_store(path);
            !is_clutter
                && !is_foreign
                && !self.ignored.contains(path)
                && !path.join("pyvenv.cfg").exists()
                && is_wanted(path)
        };
        let mut found = Listing::new();
        for entry in WalkDir::new(&self.root).follow_links(true).min_depth(1).into_iter().filter_entry(is_taken) {
            let entry = match entry {
                // A link that leads nowhere, or in a circle.
                Err(error) if error.path().is_some_and(Path::is_symlink) => continue,
                entry => entry.with_context(|| files::cannot("read", &self.root))?,
            };
            let relative = entry.path().strip_prefix(&self.root)?;
            if entry.file_type().is_file() && !is_withheld(&self.root, relative) {
                found.insert(relative.to_owned(), entry.into_path());
            }
        }
        Ok(found)
    }
}

#[test]
fn only_what_is_named_is_taken_and_nothing_ignored_secret_or_foreign() {
    let folder = tempfile::tempdir().unwrap();
    let root = files::real(folder.path()).join("project");
    for name in ["samples/a/b.txt", "samples/.env", "samples/made.log", "notes.txt", "../outside"] {
        files::write(&root.join(name), "").unwrap();
    }
    files::write(&root.join(".gitignore"), "*.log").unwrap();
    for (number, target) in ["../../outside", ".env", "made.log", "../.git/config"].iter().enumerate() {
        std::os::unix::fs::symlink(target, root.join(format!("samples/link-{number}"))).unwrap();
    }
    ask_helper(&which::which("git").unwrap(), &["init", "--quiet", &root.to_string_lossy()], &[]).unwrap();
    let mut project = ProjectFiles::new(&root);
    project.note_names_in("open('./samples/' + name) # see notes.txt");
    let taken = project.list(|path| path.parent() != Some(&root) || project.is_named(path)).unwrap();
    assert_eq!(Vec::from_iter(taken.into_keys()), [PathBuf::from("samples/a/b.txt")]);
}

#[test]
fn what_a_fix_touches_is_the_tests_own_unless_the_code_names_it() {
    let mut code = ProjectFiles::whole(Path::new("/shop"));
    code.note_names_in("open('pages/' + name)");
    let mut data: Listing = ["cases/old", "cases/new", "pages/new"].map(|it| (it.into(), it.into())).into();
    let taken = code.take_test_data(&mut data, &["cases/new", "pages/new"].map(Path::new));
    assert_eq!((Vec::from_iter(taken.into_keys()), data.len()), (vec![PathBuf::from("cases/new")], 2));
}

#[test]
fn a_subjects_folder_loses_what_git_ignores_only_if_it_is_the_clone_itself() {
    let folder = tempfile::tempdir().unwrap();
    let root = files::real(folder.path());
    for (name, text) in [(".gitignore", "*.log"), ("copy/a.log", ""), ("copy/test_a.py", "")] {
        files::write(&root.join(name), text).unwrap();
    }
    ask_helper(&which::which("git").unwrap(), &["init", "--quiet", &root.to_string_lossy()], &[]).unwrap();
    let taken = |root: &Path| Vec::from_iter(ProjectFiles::of_subject(root).list(|_| true).unwrap().into_keys());
    assert_eq!(taken(&root), [".gitignore", "copy/test_a.py"].map(PathBuf::from));
    assert_eq!(taken(&root.join("copy")), ["a.log", "test_a.py"].map(PathBuf::from));
}
