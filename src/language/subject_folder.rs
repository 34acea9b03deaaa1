//! A folder of subject files that has its own copy of all that they name, so that it outlives their project.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use subjects::Subject;
use tempfile::TempDir;
use walkdir::DirEntryExt;

use super::subject_file::SubjectFile;
use crate::cache::Cache;
use crate::util::exit::refuse;
use crate::util::files::{self, Existing, Links};
use crate::util::interrupt;

/// Holds each copy as `<checksum>/<name>`, so that subjects share what is the same.
const COPIES: &str = "files";

/// Such a folder while it is being made. Nothing reaches the user's folder before [`Self::publish`].
pub struct SubjectFolderDraft(TempDir);

impl SubjectFolderDraft {
    pub fn new(cache: &Cache) -> Result<Self> {
        Ok(Self(cache.scratch()?))
    }

    /// Where a path of a subject file is for now.
    pub fn path(&self, relative: &Path) -> PathBuf {
        self.0.path().join(relative)
    }

    /// Keeps the file or folder that `make` writes to the path it is given. Returns its path for a subject file.
    pub fn keep(&self, name: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let made = TempDir::new_in(&self.0)?;
        make(&made.path().join(name))?;
        let place = Path::new(COPIES).join(&files::fingerprint(&(name, files::checksums(made.path())?))[..12]);
        if !self.path(&place).exists() {
            fs::create_dir_all(self.path(Path::new(COPIES)))?;
            files::open_up(made.path())?;
            fs::rename(made.path(), self.path(&place))?;
        }
        Ok(place.join(name))
    }

    /// Keeps files, each given by its path in the new folder and the path at which it is now.
    pub fn keep_files(&self, name: &str, listing: impl IntoIterator<Item = (PathBuf, PathBuf)>) -> Result<PathBuf> {
        self.keep(name, |folder| {
            fs::create_dir(folder)?;
            listing.into_iter().try_for_each(|(relative, file)| files::copy(&file, &folder.join(relative)))
        })
    }

    /// Writes a subject file, and reads it as a round would. `origin` is as for [`SubjectFile::write`].
    pub fn add(&self, subject: &SubjectFile, origin: &str) -> Result<Subject> {
        Ok(subjects::read(&subject.write(self.0.path(), origin)?)?.remove(0))
    }

    /// As [`SubjectFolder::publish`].
    pub fn publish(&self, subjects: &[SubjectFile], out: &Path) -> Result<Vec<PathBuf>> {
        SubjectFolder::open(out)?.publish(self, subjects)
    }
}

/// The user's. Files with the same contents are hard links to one, so the versions of a project take little room.
pub struct SubjectFolder {
    root: PathBuf,
    /// Each file there, by its checksum and mode.
    stored: HashMap<(String, u32), PathBuf>,
}

impl SubjectFolder {
    /// It need not exist yet.
    pub fn open(root: &Path) -> Result<Self> {
        let (mut stored, mut seen, copies) = (HashMap::new(), HashSet::new(), root.join(COPIES));
        for item in files::walk(&copies, Links::Keep).filter(|_| copies.exists()) {
            let (_, entry) = item?;
            if entry.file_type().is_file() && seen.insert(entry.ino()) {
                stored.insert(contents_of(entry.path())?, entry.into_path());
            }
        }
        Ok(Self { root: root.to_owned(), stored })
    }

    /// Takes subjects that were added to a draft, and returns their files. Each appears whole, after all that it names.
    pub fn publish(&mut self, draft: &SubjectFolderDraft, subjects: &[SubjectFile]) -> Result<Vec<PathBuf>> {
        let out = &self.root;
        let names: Vec<PathBuf> = subjects.iter().map(|subject| subject.name().into()).collect();
        for name in names.iter().filter(|name| out.join(name).exists()) {
            if files::read(&out.join(name))? != files::read(&draft.path(name))? {
                refuse!(
                    "{} is there already, and differs; remove it, or give --out another folder",
                    out.join(name).display()
                );
            }
        }
        fs::create_dir_all(out.join(COPIES)).with_context(|| files::cannot("create", out))?;
        let arriving = TempDir::new_in(out).with_context(|| files::cannot("write in", out))?;
        interrupt::remove_on_interrupt(arriving.path());
        let copies: BTreeSet<&Path> =
            subjects.iter().flat_map(SubjectFile::paths).filter_map(|it| it.parent()).collect();
        for copy in copies.into_iter().filter(|copy| !out.join(copy).exists()) {
            let mut new = Vec::new();
            files::overlay(&draft.path(copy), &arriving.path().join(copy), |source, target, relative| {
                let contents = contents_of(source).map_err(io::Error::other)?;
                // Some file systems have no hard links, and all limit their number.
                if self.stored.get(&contents).is_none_or(|same| fs::hard_link(same, target).is_err()) {
                    new.push((contents, out.join(copy).join(relative)));
                    fs::copy(source, target)?;
                }
                Ok(())
            })?;
            self.stored.extend(new);
            fs::rename(arriving.path().join(copy), out.join(copy)).with_context(|| files::cannot("write in", out))?;
        }
        for name in &names {
            let fill = |file: &mut File| io::copy(&mut File::open(draft.path(name))?, file).map(drop);
            files::place(arriving.path(), &out.join(name), Existing::Keep, fill)?;
        }
        Ok(names.iter().map(|name| out.join(name)).collect())
    }
}

fn contents_of(file: &Path) -> Result<(String, u32)> {
    Ok((files::checksum(file)?, files::plain_mode(&file.metadata()?)))
}
