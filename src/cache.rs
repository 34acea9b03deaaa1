//! The user's cache: things made once, files by checksum, and scratch space.

use std::env;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::files::{self, Links};

/// A jar, or a folder as a zip file, known by its contents.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// The file name under which sandboxes see it.
    pub name: String,
    pub sha256: String,
}

impl Input {
    /// Its name among files that are stored by checksum.
    pub fn file_name(&self) -> String {
        format!("{}.zip", self.sha256)
    }
}

pub struct Cache {
    root: PathBuf,
    /// This process's scratch space. It is locked, which tells it from what a killed joust left behind.
    scratch: TempDir,
    _alive: File,
}

impl Cache {
    pub fn open() -> Result<Self> {
        let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let root = set("JOUST_CACHE")
            .or_else(|| Some(set("XDG_CACHE_HOME")?.join("joust")))
            .or_else(|| Some(env::home_dir()?.join(".cache/joust")))
            .context("there is no home folder for the cache; set JOUST_CACHE to a folder")?;
        Self::at(&root).with_context(|| {
            format!("cannot use the cache at {}; set JOUST_CACHE to a writable folder", root.display())
        })
    }

    fn at(root: &Path) -> Result<Self> {
        for folder in ["inputs", "unpacked", "scratch", "locks"] {
            fs::create_dir_all(root.join(folder))?;
            fs::set_permissions(root.join(folder), Permissions::from_mode(0o755))?;
        }
        let root = root.canonicalize()?;
        let _sweeping = lock(&root.join("locks/scratch"))?;
        for entry in fs::read_dir(root.join("scratch"))? {
            let folder = entry?.path();
            if File::open(&folder).is_ok_and(|handle| handle.try_lock().is_ok()) {
                // Another user's leftovers are theirs to remove.
                let _ = files::remove(&folder);
            }
        }
        let scratch =
            tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir_in(root.join("scratch"))?;
        let alive = File::open(scratch.path())?;
        alive.lock()?;
        Ok(Self { root, scratch, _alive: alive })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A folder that is removed when dropped.
    pub fn scratch(&self) -> Result<TempDir> {
        let folder = TempDir::new_in(&self.scratch).with_context(|| files::cannot("write in", self.scratch.path()))?;
        files::open_up(folder.path())?;
        Ok(folder)
    }

    /// The folder for `key`, which `make` fills if no joust has yet. It appears whole or not at all.
    pub fn entry(&self, kind: &str, key: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let path = self.root.join(kind).join(key);
        if !path.exists() {
            let _making = lock(&self.root.join(format!("locks/{kind}-{key}")))?;
            if !path.exists() {
                let draft = self.scratch()?;
                make(draft.path())?;
                files::open_up(draft.path())?;
                fs::create_dir_all(self.root.join(kind))?;
                fs::rename(draft.path(), &path)?;
            }
        }
        Ok(path)
    }

    /// The two folders that hold every input, packed and unpacked.
    pub fn input_folders(&self) -> [PathBuf; 2] {
        [self.root.join("inputs"), self.root.join("unpacked")]
    }

    pub fn path(&self, input: &Input) -> PathBuf {
        self.root.join("inputs").join(input.file_name())
    }

    pub fn unpacked(&self, input: &Input) -> Result<PathBuf> {
        self.entry("unpacked", &input.sha256, |folder| {
            files::unpack(&self.path(input), folder).with_context(|| format!("cannot unpack {}", input.name))
        })
    }

    pub fn add_file(&self, name: &str, file: &Path) -> Result<Input> {
        let input = Input { name: name.to_owned(), sha256: files::checksum(file)? };
        if !self.path(&input).exists() {
            files::replace(&self.path(&input), |copy| {
                io::copy(&mut File::open(file)?, copy)?;
                copy.set_permissions(Permissions::from_mode(0o644))
            })?;
        }
        Ok(input)
    }

    pub fn add_folder(&self, name: &str, folder: &Path, links: Links, keep: impl Fn(&Path) -> bool) -> Result<Input> {
        let scratch = self.scratch()?;
        let archive = scratch.path().join("packed");
        files::pack(folder, &archive, links, keep).with_context(|| files::cannot("read", folder))?;
        self.add_file(name, &archive)
    }

    /// Makes sure of an input, taking it from `file` if need be.
    pub fn adopt(&self, input: &Input, file: &Path) -> Result<()> {
        if !self.path(input).exists() {
            let found = self.add_file(&input.name, file)?.sha256;
            ensure!(found == input.sha256, "{} has the SHA-256 {found}, not {}", file.display(), input.sha256);
        }
        Ok(())
    }
}

fn lock(path: &Path) -> io::Result<File> {
    let file = File::create(path)?;
    file.lock()?;
    Ok(file)
}
