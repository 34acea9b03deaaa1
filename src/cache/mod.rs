//! The user's cache: things made once, files by checksum, and scratch space.
//!
//! Each joust checks an entry or an input against its checksums before it first uses it.

mod usage;

use std::collections::{BTreeMap, HashSet};
use std::env;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tracing::warn;

pub use usage::CacheUsage;

use crate::util::exit::Problem;
use crate::util::files::{self, Existing, Links};
use crate::util::identity::ProcessIdentity;
use crate::util::interrupt;

const INPUTS: &str = "inputs";
const PROGRAM: &str = "program";
/// The folders that hold entries.
const KINDS: [&str; 14] = [
    "agents", "archives", "checked", "compiled", INPUTS, "java", "maven", "mutants", "native", PROGRAM, "pypi",
    "python", "unpacked", "versions",
];

/// A jar, or a folder as a zip file, known by its contents.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputFile {
    /// The file name under which sandboxes see it.
    pub name: String,
    pub sha256: String,
}

impl InputFile {
    /// Its name among files that are stored by checksum.
    pub fn file_name(&self) -> String {
        format!("{}.zip", self.sha256)
    }
}

pub struct Cache {
    root: PathBuf,
    /// This process's scratch space. Its name tells it from what a killed joust left behind.
    scratch: TempDir,
    /// Holds entries that were made elsewhere.
    seed: Option<PathBuf>,
    /// The entries and inputs that this process has checked or made.
    intact: Mutex<HashSet<PathBuf>>,
}

impl Cache {
    pub fn open() -> Result<Self> {
        let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let root = set("JOUST_CACHE")
            .or_else(|| Some(set("XDG_CACHE_HOME")?.join("joust")))
            .or_else(|| Some(env::home_dir()?.join(".cache/joust")))
            .context(Problem::new("there is no home folder for the cache", "set JOUST_CACHE to a folder"))?;
        Self::at(&root).map_err(|error| {
            let cause = format!("cannot use the cache at {}: {error:#}", root.display());
            Problem::new(cause, "set JOUST_CACHE to a writable folder").into()
        })
    }

    /// For a node of a cluster: on its own disk, and filled from `seed` in place of the network.
    pub fn on_node(seed: PathBuf) -> Result<Self> {
        let user = rustix::process::geteuid().as_raw();
        let root = env::var_os("JOUST_NODE_CACHE").map_or(env::temp_dir().join(format!("joust-{user}")), PathBuf::from);
        let own = || {
            fs::DirBuilder::new().recursive(true).mode(0o700).create(&root)?;
            ensure!(root.symlink_metadata()?.uid() == user, "it is another user's");
            Self::at(&root)
        };
        let cache = own().with_context(|| {
            format!("cannot use {}; set JOUST_NODE_CACHE to a folder on the node's disk", root.display())
        })?;
        for entry in fs::read_dir(seed.join("inputs"))? {
            cache.add_file("", &entry?.path())?;
        }
        Ok(Self { seed: Some(seed), ..cache })
    }

    fn at(root: &Path) -> Result<Self> {
        for folder in ["inputs", "unpacked", "scratch", "locks"] {
            fs::create_dir_all(root.join(folder))?;
            fs::set_permissions(root.join(folder), Permissions::from_mode(0o755))?;
        }
        let root = root.canonicalize()?;
        for (folder, owner) in scratch_folders(&root)? {
            if owner.is_running() == Some(false) {
                // Another user's leftovers are theirs to remove.
                let _ = files::remove(&folder);
            }
        }
        let mut builder = tempfile::Builder::new();
        let name = ProcessIdentity::own().to_string();
        let scratch = builder
            .permissions(Permissions::from_mode(0o700))
            .prefix(&name)
            .rand_bytes(0)
            .tempdir_in(root.join("scratch"))?;
        interrupt::remove_on_interrupt(scratch.path());
        Ok(Self { root, scratch, seed: None, intact: Mutex::default() })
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

    /// The folder for `key`, which `make` fills if no joust has yet, or if it is damaged. It appears whole or not at all.
    pub fn entry(&self, kind: &str, key: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        debug_assert!(KINDS.contains(&kind));
        let path = self.root.join(kind).join(key);
        if self.is_intact(&path, || matches_checksums(&path)) {
            return Ok(path);
        }
        let _making = lock(&self.root.join(format!("locks/{kind}-{key}")))?;
        if self.is_intact(&path, || matches_checksums(&path)) {
            return Ok(path);
        }
        if path.exists() && checksums_file(&path).exists() {
            warn!("{} is damaged, so it is made again", path.display());
        }
        let draft = self.scratch()?;
        match self.seed.as_ref().map(|seed| seed.join(kind).join(key)).filter(|made| matches_checksums(made)) {
            Some(made) => files::copy_tree(&made, draft.path())?,
            None => make(draft.path())?,
        }
        files::open_up(draft.path())?;
        let checksums = serde_json::to_vec(&files::checksums(draft.path())?)?;
        self.discard(&path)?;
        fs::create_dir_all(self.root.join(kind))?;
        fs::rename(draft.path(), &path)?;
        files::place(self.scratch.path(), &checksums_file(&path), Existing::Replace, |file| {
            file.write_all(&checksums)
        })?;
        self.remember_intact(&path);
        Ok(path)
    }

    /// A large file, of which only the latest is kept. This process gets a link of its own, which no other removes.
    pub fn program(&self, key: &str, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<PathBuf> {
        let (folder, own) = (self.root.join(PROGRAM), self.scratch.path().join(PROGRAM));
        let _making = lock(&self.root.join("locks").join(PROGRAM))?;
        if !own.exists() && fs::hard_link(folder.join(key), &own).is_err() {
            files::place(self.scratch.path(), &own, Existing::Replace, fill)?;
            // On a disk without links, or in another user's cache, each process makes its own.
            let _ = files::remove(&folder).and(fs::create_dir(&folder)).and(fs::hard_link(&own, folder.join(key)));
        }
        Ok(own)
    }

    /// Has an entry made again when it is next asked for.
    pub fn discard(&self, entry: &Path) -> Result<()> {
        if let Ok(mut intact) = self.intact.lock() {
            intact.remove(entry);
        }
        // In this order, an entry that is half removed is not taken for intact.
        files::remove(&checksums_file(entry))
            .and_then(|()| files::remove(entry))
            .with_context(|| files::cannot("remove", entry))
    }

    /// Whether the cache has this input, undamaged.
    pub fn has(&self, input: &InputFile) -> bool {
        let path = self.path(input);
        self.is_intact(&path, || {
            note_use(&path);
            files::checksum(&path).is_ok_and(|found| found == input.sha256)
        })
    }

    /// Once `check` has succeeded for a path, this process does not repeat it.
    fn is_intact(&self, path: &Path, check: impl FnOnce() -> bool) -> bool {
        if self.intact.lock().is_ok_and(|intact| intact.contains(path)) {
            return true;
        }
        let is_intact = check();
        if is_intact {
            self.remember_intact(path);
        }
        is_intact
    }

    fn remember_intact(&self, path: &Path) {
        if let Ok(mut intact) = self.intact.lock() {
            intact.insert(path.to_owned());
        }
    }

    /// The two folders that hold every input, packed and unpacked.
    pub fn input_folders(&self) -> [PathBuf; 2] {
        [self.root.join("inputs"), self.root.join("unpacked")]
    }

    pub fn path(&self, input: &InputFile) -> PathBuf {
        self.root.join("inputs").join(input.file_name())
    }

    pub fn unpacked(&self, input: &InputFile) -> Result<PathBuf> {
        self.entry("unpacked", &input.sha256, |folder| {
            files::unpack(&self.path(input), folder).with_context(|| format!("cannot unpack {}", input.name))
        })
    }

    pub fn add_file(&self, name: &str, file: &Path) -> Result<InputFile> {
        let input = InputFile { name: name.to_owned(), sha256: files::checksum(file)? };
        if !self.has(&input) {
            files::place(self.scratch.path(), &self.path(&input), Existing::Replace, |copy| {
                io::copy(&mut File::open(file)?, copy)?;
                copy.set_permissions(Permissions::from_mode(0o644))
            })?;
        }
        Ok(input)
    }

    /// Packs the files of a [listing](files::listing), as one input.
    pub fn add_listing(&self, name: &str, listing: &BTreeMap<PathBuf, PathBuf>) -> Result<InputFile> {
        let folder = self.scratch()?;
        files::copy_listing(listing, folder.path())?;
        self.add_folder(name, folder.path(), Links::Keep, |_| true)
    }

    pub fn add_folder(
        &self,
        name: &str,
        folder: &Path,
        links: Links,
        keep: impl Fn(&Path) -> bool,
    ) -> Result<InputFile> {
        let scratch = self.scratch()?;
        let archive = scratch.path().join("packed");
        files::pack(folder, &archive, links, keep).with_context(|| files::cannot("read", folder))?;
        self.add_file(name, &archive)
    }

    /// Copies an input from `file`, unless the cache has it. Fails if the file has another checksum.
    pub fn adopt(&self, input: &InputFile, file: &Path) -> Result<()> {
        if !self.has(input) {
            let found = self.add_file(&input.name, file)?.sha256;
            ensure!(found == input.sha256, "{} has the SHA-256 {found}, not {}", file.display(), input.sha256);
        }
        Ok(())
    }
}

/// Lies beside an entry, and has the checksum of each of its files.
pub fn checksums_file(entry: &Path) -> PathBuf {
    let mut path = entry.as_os_str().to_owned();
    path.push(".sha256");
    path.into()
}

fn matches_checksums(entry: &Path) -> bool {
    let listed = files::read_json::<BTreeMap<String, String>>(&checksums_file(entry));
    note_use(&checksums_file(entry));
    entry.is_dir() && listed.is_ok_and(|listed| files::checksums(entry).is_ok_and(|found| found == listed))
}

/// Records the time of use, which pruning goes by. This fails for another user's file, and does no harm then.
fn note_use(file: &Path) {
    let _ = File::open(file).and_then(|file| file.set_modified(SystemTime::now()));
}

/// Each with the process that made it.
fn scratch_folders(root: &Path) -> Result<Vec<(PathBuf, ProcessIdentity)>> {
    let entries = fs::read_dir(root.join("scratch"))?.flatten();
    Ok(entries.filter_map(|entry| Some((entry.path(), entry.file_name().to_str()?.parse().ok()?))).collect())
}

fn lock(path: &Path) -> io::Result<File> {
    let file = File::create(path)?;
    file.lock()?;
    Ok(file)
}
