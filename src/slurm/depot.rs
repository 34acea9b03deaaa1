//! `slurm/` in a results folder: all that the jobs need beside the round itself.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::client::Jobs;
use crate::cache;
use crate::files::{self, Existing};
use crate::java::{self, maven};
use crate::process::Isolation;
use crate::round::Halves;
use crate::site::Site;
use crate::store::Store;
use crate::subject::Prepared;

const CLUSTERS: &str = "clusters";

/// What the tasks of one job array do.
#[derive(Serialize, Deserialize)]
pub struct Array {
    pub halves: Halves,
    pub isolation: Isolation,
    /// For each task, the folders of its trials.
    pub batches: Vec<Vec<String>>,
}

pub struct Depot {
    pub folder: PathBuf,
}

impl Depot {
    pub fn of(results: &Path) -> Self {
        Self { folder: files::real(results).join("slurm") }
    }

    /// The round's jobs, if there have been any. A copy of the folder has another name, and so jobs of its own.
    pub fn jobs(&self) -> Option<Jobs> {
        let name = format!("joust-{}", &files::fingerprint(&self.folder.to_string_lossy())[..12]);
        let noted = fs::read_dir(self.folder.join(CLUSTERS)).into_iter().flatten().flatten();
        let others = noted.filter_map(|entry| entry.file_name().into_string().ok()).map(Some);
        self.folder.exists().then(|| Jobs { name, clusters: others.chain([None]).collect() })
    }

    /// Notes that a cluster which Slurm has named has some of the jobs.
    pub fn note_cluster(&self, name: &str) -> Result<()> {
        files::write(&self.folder.join(CLUSTERS).join(name), "")
    }

    /// From which a node's cache is filled.
    pub fn seed(&self) -> PathBuf {
        self.folder.join("prepared")
    }

    /// Lays out the jars, the mutants and this very joust. Returns the name of the last.
    pub fn stock(&self, site: &Site, store: &Store, subjects: &[Prepared]) -> Result<String> {
        fs::create_dir_all(self.folder.join("logs"))?;
        files::remove(&self.folder.join("cancelled"))?;
        let jars = maven::pinned(&site.cache, &java::measuring_jars())?;
        let entries = jars.iter().map(|jar| site.cache.path(jar)).chain(
            subjects.iter().flat_map(|it| [it.mutants.folder.clone(), cache::checksums_file(&it.mutants.folder)]),
        );
        for entry in entries {
            let target = self.seed().join(entry.strip_prefix(site.cache.root())?);
            if target.exists() {
                continue;
            }
            if entry.is_dir() {
                let draft = store.draft()?;
                files::copy_tree(&entry, draft.path())?;
                fs::create_dir_all(target.parent().unwrap_or(&self.folder))?;
                fs::rename(draft.path(), &target)?;
            } else {
                store.put(&target, &files::read(&entry)?, Existing::Keep)?;
            }
        }
        let program = fs::read("/proc/self/exe")?;
        let name = format!("prepared/joust-{}", &files::digest(&program)[..12]);
        store.put(&self.folder.join(&name), &program, Existing::Keep)?;
        fs::set_permissions(self.folder.join(&name), Permissions::from_mode(0o755))?;
        Ok(name)
    }

    /// Returns its name.
    pub fn add(&self, store: &Store, array: &Array) -> Result<String> {
        let name = format!("{:016x}", fastrand::u64(..));
        store.put(&self.folder.join(format!("arrays/{name}.json")), &serde_json::to_vec(array)?, Existing::Replace)?;
        Ok(name)
    }

    pub fn array(&self, name: &str) -> Result<Array> {
        files::read_json(&self.folder.join(format!("arrays/{name}.json")))
    }

    /// Keeps a joust that is following the jobs from submitting them again.
    pub fn mark_cancelled(&self) -> Result<()> {
        files::write(&self.folder.join("cancelled"), "")
    }

    pub fn is_cancelled(&self) -> bool {
        self.folder.join("cancelled").exists()
    }

    /// Only the logs stay. NFS keeps a file that some node still has open, and the next round takes it as it is.
    pub fn clear(&self) {
        let _ = files::remove(&self.folder.join("arrays")).and_then(|()| files::remove(&self.seed()));
    }
}
