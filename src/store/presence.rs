//! Who is working in a results folder. Each joust has a folder under `work/`, whose name says who it is.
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

use super::Shard;
use crate::files;
use crate::process::{Identity, interrupt};

pub(super) const WORK: &str = "work";
/// A joust on another machine is taken for dead when it has not touched its folder for this long.
const SILENCE: Duration = Duration::from_secs(120);
const HEARTBEAT: Duration = Duration::from_secs(10);
/// Made once, so that it is missing if another joust has cleared the folder away.
const MARKER: &str = "here";

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// May do anything.
    Alone,
    Shard(Shard),
    /// Submits and follows Slurm's jobs.
    Follower,
    /// One of those jobs.
    Task,
}

impl Role {
    fn word(self) -> String {
        match self {
            Self::Alone => "alone".into(),
            Self::Shard(shard) => shard.to_string().replace('/', "of"),
            Self::Follower => "follower".into(),
            Self::Task => "task".into(),
        }
    }

    fn from_word(word: &str) -> Option<Self> {
        let shard = word.replace("of", "/").parse().ok().map(Self::Shard);
        shard.or([Self::Alone, Self::Follower, Self::Task].into_iter().find(|role| role.word() == word))
    }

    fn tolerates(self, other: Self) -> bool {
        match (self, other) {
            (Self::Task, _) | (Self::Follower, Self::Task) => true,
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

struct Other {
    folder: PathBuf,
    who: Identity,
    role: Role,
    alive: bool,
}

/// `now` is the time by the clock that stamps the files.
fn everyone(root: &Path, now: SystemTime) -> Vec<Other> {
    let read = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let (role, who) = name.split_once('.')?;
        let who: Identity = who.parse().ok()?;
        let silence = now.duration_since(entry.metadata().ok()?.modified().ok()?).unwrap_or_default();
        let alive = role != "gone" && who.is_running().unwrap_or(silence < SILENCE);
        Some(Other {
            folder: entry.path(),
            role: Role::from_word(role).or((role == "gone").then_some(Role::Task))?,
            who,
            alive,
        })
    };
    fs::read_dir(root.join(WORK)).into_iter().flatten().flatten().filter_map(read).collect()
}

pub fn activities(root: &Path) -> Vec<Activity> {
    let living = everyone(root, SystemTime::now()).into_iter().filter(|other| other.alive);
    let entries = living.flat_map(|other| fs::read_dir(other.folder).into_iter().flatten().flatten());
    let notes = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("lane-"));
    notes.filter_map(|entry| files::read_json(&entry.path()).ok()).collect()
}

pub struct Presence {
    root: PathBuf,
    folder: PathBuf,
    /// Dropping it ends the heartbeat.
    _beating: mpsc::Sender<()>,
}

impl Presence {
    /// Refuses if another joust is at work that this one would disturb.
    pub fn enter(root: &Path, role: Role) -> Result<Self> {
        // Two that come at once both step back, and one of them then comes first.
        for _ in 0..8 {
            let presence = Self::announce(root, role).with_context(|| files::cannot("write in", root))?;
            if presence.require_room(role).is_ok() {
                return Ok(presence);
            }
            drop(presence);
            thread::sleep(Duration::from_millis(fastrand::u64(5..100)));
        }
        let presence = Self::announce(root, role)?;
        presence.require_room(role).map(|()| presence)
    }

    fn announce(root: &Path, role: Role) -> Result<Self> {
        let folder = root.join(WORK).join(format!("{}.{}", role.word(), Identity::own()));
        // Another joust may remove the empty `work` at any moment.
        (0..3).find_map(|_| fs::create_dir_all(&folder).ok()).map_or_else(|| fs::create_dir_all(&folder), Ok)?;
        interrupt::remove_then(&folder);
        let (beating, stopped) = mpsc::channel();
        let presence = Self { root: root.to_owned(), folder: folder.clone(), _beating: beating };
        fs::write(folder.join(MARKER), "")?;
        thread::spawn(move || {
            let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
            while stopped.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                // If this keeps failing, `folder` will say so.
                let _ =
                    utimensat(CWD, &folder, &Timestamps { last_access: now, last_modification: now }, AtFlags::empty());
            }
        });
        Ok(presence)
    }

    /// Also clears away what dead jousts have left.
    pub fn require_room(&self, role: Role) -> Result<()> {
        for other in everyone(&self.root, self.folder.metadata()?.modified()?) {
            if !other.alive {
                // Whoever wins the rename removes it. Its owner, if only asleep, can then publish nothing from it.
                let grave = other.folder.with_file_name(format!("gone.{}", other.who));
                let _ = fs::rename(&other.folder, &grave).and_then(|()| files::remove(&grave));
            } else if other.folder != self.folder && !role.tolerates(other.role) {
                let remedy = if other.role == Role::Task {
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

    /// For drafts and temporary files.
    pub fn folder(&self) -> Result<&Path> {
        ensure!(self.folder.join(MARKER).exists(), "another joust has taken this one for dead; run it again");
        Ok(&self.folder)
    }

    /// Says what this thread does. It only serves `joust status`, so a failure is passed over.
    pub fn tell(&self, activity: Option<&Activity>) {
        let file = self.folder.join(format!("lane-{}.json", rustix::thread::gettid().as_raw_nonzero()));
        let _ =
            activity.map_or_else(|| fs::remove_file(&file), |activity| fs::write(&file, serde_json::to_vec(activity)?));
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        // What stays is cleared by the next joust. The second fails while others are at work.
        let _ = files::remove(&self.folder).and_then(|()| fs::remove_dir(self.root.join(WORK)));
    }
}
