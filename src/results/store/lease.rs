//! Leases say who is writing in a results folder. A lease is a folder under `work/`, whose name identifies the joust.
//!
//! This keeps two jousts from doing the same work. No result rests on it: of two attempts at a trial, the first
//! to be renamed into place counts. There are no file locks, which NFS may not have.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW, utimensat};
use serde::{Deserialize, Serialize};

use super::layout::WORK;
use super::shard::Shard;
use crate::util::identity::ProcessIdentity;
use crate::util::{files, interrupt};

/// A joust on another machine counts as dead when it has not touched its folder for this long.
const SILENCE: Duration = Duration::from_secs(120);
const CREATE_TRIES: usize = 4;
const HEARTBEAT: Duration = Duration::from_secs(10);
/// Made once, so that it is missing if another joust has cleared the folder away.
const MARKER: &str = "here";

#[derive(Clone, Copy, PartialEq)]
pub enum WriterRole {
    /// May do anything.
    Exclusive,
    Shard(Shard),
    /// Submits and follows Slurm's jobs.
    SlurmSubmitter,
    /// One of those jobs.
    SlurmTask,
}

impl WriterRole {
    fn word(self) -> String {
        match self {
            Self::Exclusive => "alone".into(),
            Self::Shard(shard) => shard.to_string().replace('/', "of"),
            Self::SlurmSubmitter => "follower".into(),
            Self::SlurmTask => "task".into(),
        }
    }

    fn from_word(word: &str) -> Option<Self> {
        let shard = word.replace("of", "/").parse().ok().map(Self::Shard);
        shard.or([Self::Exclusive, Self::SlurmSubmitter, Self::SlurmTask].into_iter().find(|role| role.word() == word))
    }

    fn tolerates(self, other: Self) -> bool {
        match (self, other) {
            (Self::SlurmTask, _) | (Self::SlurmSubmitter, Self::SlurmTask) => true,
            (Self::Shard(own), Self::Shard(other)) => own.count == other.count && own != other,
            _ => false,
        }
    }
}

/// What one lane is doing.
#[derive(Serialize, Deserialize)]
pub struct Activity {
    pub trial: String,
    pub phase: String,
    pub host: String,
    pub since: String,
}

struct LeaseHolder {
    folder: PathBuf,
    who: ProcessIdentity,
    role: WriterRole,
    alive: bool,
}

/// `now` is the time by the clock that stamps the files.
fn lease_holders(root: &Path, now: SystemTime) -> Vec<LeaseHolder> {
    let read = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let (role, who) = name.split_once('.')?;
        let who: ProcessIdentity = who.parse().ok()?;
        let silence = now.duration_since(entry.metadata().ok()?.modified().ok()?).unwrap_or_default();
        let alive = role != "gone" && who.is_running().unwrap_or(silence < SILENCE);
        Some(LeaseHolder {
            folder: entry.path(),
            role: WriterRole::from_word(role).or((role == "gone").then_some(WriterRole::SlurmTask))?,
            who,
            alive,
        })
    };
    fs::read_dir(root.join(WORK)).into_iter().flatten().flatten().filter_map(read).collect()
}

pub fn activities(root: &Path) -> Vec<Activity> {
    let living = lease_holders(root, SystemTime::now()).into_iter().filter(|other| other.alive);
    let entries = living.flat_map(|other| fs::read_dir(other.folder).into_iter().flatten().flatten());
    let notes = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("lane-"));
    notes.filter_map(|entry| files::read_json(&entry.path()).ok()).collect()
}

pub struct WriterLease {
    root: PathBuf,
    folder: PathBuf,
    /// Dropping it ends the heartbeat.
    _heartbeat: mpsc::Sender<()>,
}

impl WriterLease {
    /// Refuses if another joust is at work that this one would disturb.
    pub fn enter(root: &Path, role: WriterRole) -> Result<Self> {
        // Two jousts that start together each see the other and withdraw. After a random pause, one of them is first.
        for _ in 0..8 {
            let lease = Self::announce(root, role).with_context(|| files::cannot("write in", root))?;
            if lease.remove_dead_and_check_others(role).is_ok() {
                return Ok(lease);
            }
            drop(lease);
            thread::sleep(Duration::from_millis(fastrand::u64(5..100)));
        }
        let lease = Self::announce(root, role)?;
        lease.remove_dead_and_check_others(role).map(|()| lease)
    }

    fn announce(root: &Path, role: WriterRole) -> Result<Self> {
        let folder = root.join(WORK).join(format!("{}.{}", role.word(), ProcessIdentity::own()));
        // Another joust may remove the empty `work` at any moment.
        for tries_left in (0..CREATE_TRIES).rev() {
            match fs::create_dir_all(&folder) {
                Err(_) if tries_left > 0 => continue,
                outcome => outcome?,
            }
            break;
        }
        interrupt::remove_on_interrupt(&folder);
        let (beating, stopped) = mpsc::channel();
        let lease = Self { root: root.to_owned(), folder: folder.clone(), _heartbeat: beating };
        fs::write(folder.join(MARKER), "")?;
        thread::spawn(move || {
            let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
            while stopped.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                // If this keeps failing, `folder` will say so.
                let _ =
                    utimensat(CWD, &folder, &Timestamps { last_access: now, last_modification: now }, AtFlags::empty());
            }
        });
        Ok(lease)
    }

    /// Removes the leases of jousts that have died, and fails if a running one conflicts with this role.
    pub fn remove_dead_and_check_others(&self, role: WriterRole) -> Result<()> {
        for other in lease_holders(&self.root, self.folder.metadata()?.modified()?) {
            if !other.alive {
                // Only one joust can rename it, and that one removes it. If its owner was only paused, it can then publish nothing.
                let renamed = other.folder.with_file_name(format!("gone.{}", other.who));
                let _ = fs::rename(&other.folder, &renamed).and_then(|()| files::remove(&renamed));
            } else if other.folder != self.folder && !role.tolerates(other.role) {
                let remedy = if other.role == WriterRole::SlurmTask {
                    "follow it with --slurm, or use `joust cancel`"
                } else if other.who.is_running().is_none() {
                    "wait for it, or stop it. If it has died, as in a reboot, it counts as gone after two minutes"
                } else {
                    "wait for it, or stop it"
                };
                bail!(
                    "another joust is working in {} (process {} on {}); {remedy}",
                    self.root.display(),
                    other.who.pid,
                    other.who.host
                );
            }
        }
        Ok(())
    }

    pub fn ensure_still_held(&self) -> Result<()> {
        ensure!(self.folder.join(MARKER).exists(), "another joust has taken this one for dead; run it again");
        Ok(())
    }

    /// For drafts and temporary files.
    pub fn folder(&self) -> Result<&Path> {
        self.ensure_still_held()?;
        Ok(&self.folder)
    }

    /// Says what this thread does. It only serves `joust status`, so a failure is ignored.
    pub fn report_activity(&self, activity: Option<&Activity>) {
        let file = self.folder.join(format!("lane-{}.json", rustix::thread::gettid().as_raw_nonzero()));
        let _ = match activity.and_then(|activity| serde_json::to_vec(activity).ok()) {
            Some(bytes) => fs::write(&file, bytes),
            None => fs::remove_file(&file),
        };
    }
}

impl Drop for WriterLease {
    fn drop(&mut self) {
        // What stays is cleared by the next joust. The second fails while others are at work.
        let _ = files::remove(&self.folder).and_then(|()| fs::remove_dir(self.root.join(WORK)));
    }
}
