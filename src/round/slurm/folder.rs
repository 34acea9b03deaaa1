//! `slurm/` in a results folder: all that the jobs need beside the round itself.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::client::RoundJobs;
use crate::cache;
use crate::results::store::{Store, layout};
use crate::round::executor::{Phases, PreparedRound};
use crate::sandbox::Isolation;
use crate::util::files::{self, Existing};

/// What the tasks of one job array do.
#[derive(Serialize, Deserialize)]
pub struct JobArray {
    pub phases: Phases,
    pub isolation: Isolation,
    /// The folder of `--replay-models`.
    pub replayed: Option<PathBuf>,
    /// For each task, the folders of its trials.
    pub batches: Vec<Vec<String>>,
}

pub struct SlurmFolder {
    pub folder: PathBuf,
}

impl SlurmFolder {
    pub fn of(results: &Path) -> Self {
        Self { folder: files::real(results).join(layout::slurm::FOLDER) }
    }

    /// The round's jobs, if there have been any. A copy of the folder has another name, and so jobs of its own.
    pub fn jobs(&self) -> Option<RoundJobs> {
        let name = format!("joust-{}", &files::fingerprint(&self.folder.to_string_lossy())[..12]);
        let noted = fs::read_dir(self.folder.join(layout::slurm::CLUSTERS)).into_iter().flatten().flatten();
        let others = noted.filter_map(|entry| entry.file_name().into_string().ok()).map(Some);
        self.folder.exists().then(|| RoundJobs { name, clusters: others.chain([None]).collect() })
    }

    /// Notes that a cluster which Slurm has named has some of the jobs.
    pub fn note_cluster(&self, name: &str) -> Result<()> {
        files::write(&self.folder.join(layout::slurm::CLUSTERS).join(name), "")
    }

    pub fn logs(&self) -> PathBuf {
        self.folder.join(layout::slurm::LOGS)
    }

    fn array_file(&self, name: &str) -> PathBuf {
        self.folder.join(layout::slurm::ARRAYS).join(format!("{name}.json"))
    }

    /// The folder from which a node's cache is filled.
    pub fn seed(&self) -> PathBuf {
        self.folder.join(layout::slurm::PREPARED)
    }

    /// Copies in the jars or installed wheels, the mutants, the agents and this joust's own binary. Returns the binary's path within the folder.
    pub fn fill(&self, PreparedRound { host, store, subjects }: PreparedRound, phases: Phases) -> Result<String> {
        // A node reads the second, which may stay empty.
        [self.logs(), self.seed().join("inputs")].iter().try_for_each(fs::create_dir_all)?;
        files::remove(&self.folder.join(layout::slurm::CANCELLED))?;
        let tools: Vec<_> = store.plan.tools.iter().map(|tool| &tool.parts).collect();
        let agents = store.plan.tools.iter().flat_map(|tool| &tool.agent).filter(|_| phases.generate);
        let mut entries = agents.map(|agent| agent.folder(&host.cache)).collect::<Result<Vec<_>>>()?;
        for subject in subjects.all(host)? {
            entries.extend(subject.cache_entries(&host.cache, &tools)?);
            if let Some(seen) = subject.seen_by_tools(host)? {
                entries.extend(seen.cache_entries(&host.cache, &tools)?);
            }
        }
        let checksums = Vec::from_iter(entries.iter().filter(|it| it.is_dir()).map(|it| cache::checksums_file(it)));
        for entry in entries.into_iter().chain(checksums) {
            let target = self.seed().join(entry.strip_prefix(host.cache.root())?);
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
        let name = format!("{}/joust-{}", layout::slurm::PREPARED, &files::digest(&program)[..12]);
        store.put(&self.folder.join(&name), &program, Existing::Keep)?;
        fs::set_permissions(self.folder.join(&name), Permissions::from_mode(0o755))?;
        Ok(name)
    }

    /// Returns its name.
    pub fn add(&self, store: &Store, array: &JobArray) -> Result<String> {
        let name = format!("{:016x}", fastrand::u64(..));
        store.put(&self.array_file(&name), &serde_json::to_vec(array)?, Existing::Replace)?;
        Ok(name)
    }

    pub fn array(&self, name: &str) -> Result<JobArray> {
        files::read_json(&self.array_file(name))
    }

    /// Keeps a joust that is following the jobs from submitting them again.
    pub fn mark_cancelled(&self) -> Result<()> {
        files::write(&self.folder.join(layout::slurm::CANCELLED), "")
    }

    pub fn is_cancelled(&self) -> bool {
        self.folder.join(layout::slurm::CANCELLED).exists()
    }

    /// Only the logs stay. NFS keeps a file that some node still has open, and the next round takes it as it is.
    pub fn clear(&self) {
        let _ = files::remove(&self.folder.join(layout::slurm::ARRAYS)).and_then(|()| files::remove(&self.seed()));
    }
}
